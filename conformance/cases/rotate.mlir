// case: whole
// rule: semantics.md#collectives
// ops: gpu.rotate
// for: T in ["i32", "f32", "i64", "f16"]
// for: offset in [1, S - 1]
// expect: x[first + (k + offset) % S]
%moved, %valid = gpu.rotate %x, {{ offset }}, {{ S }} : !t
%r = arith.select %valid, %moved, %minus_one : !t

// -----

// case: narrow
// rule: semantics.md#collectives
// ops: gpu.rotate
// needs: S >= 4
// expect: x[first + (k + 1) % (S // 2)] if k < S // 2 else -1
%moved, %valid = gpu.rotate %x, 1, {{ S // 2 }} : !t
%r = arith.select %valid, %moved, %minus_one : !t
