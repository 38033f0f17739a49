// case: types
// rule: semantics.md#collectives
// ops: gpu.shuffle
// for: mode in ["xor", "up", "down", "idx"]
// for: T in ["i32", "f32", "i64", "f64", "i16", "f16", "i8"]
// for: offset in [1]
// let: source = {"xor": xor(k, offset), "up": k - offset, "down": k + offset, "idx": offset}[mode]
// expect: x[first + source] if k < S and source in range(S) else -1
// No mode wraps, or reaches into another subgroup.
%offset = arith.constant {{ offset }} : i32
%width = arith.constant {{ S }} : i32
%moved, %valid = gpu.shuffle {{ mode }} %x, %offset, %width : !t
%r = arith.select %valid, %moved, %minus_one : !t

// -----

// case: offsets
// rule: semantics.md#collectives
// ops: gpu.shuffle
// for: mode in ["xor", "up", "down", "idx"]
// for: offset in [0, 3, S - 1]
// let: source = {"xor": xor(k, offset), "up": k - offset, "down": k + offset, "idx": offset}[mode]
// expect: x[first + source] if k < S and source in range(S) else -1
// The flag is false where the source lies outside.
%offset = arith.constant {{ offset }} : i32
%width = arith.constant {{ S }} : i32
%moved, %valid = gpu.shuffle {{ mode }} %x, %offset, %width : !t
%r = arith.select %valid, %moved, %minus_one : !t

// -----

// case: narrow
// rule: semantics.md#collectives
// ops: gpu.shuffle
// for: mode in ["xor", "up", "down", "idx"]
// for: width in [S // 2, S - 3]
// for: offset in [1]
// block: [width]
// needs: width > 1
// let: source = {"xor": xor(k, offset), "up": k - offset, "down": k + offset, "idx": offset}[mode]
// expect: x[first + source] if k < width and source in range(width) else -1
// The block has just the lanes that take part. Any width will do.
%offset = arith.constant {{ offset }} : i32
%width = arith.constant {{ width }} : i32
%moved, %valid = gpu.shuffle {{ mode }} %x, %offset, %width : !t
%r = arith.select %valid, %moved, %minus_one : !t

// -----

// case: lanes-beyond-the-width
// rule: semantics.md#collectives
// ops: gpu.shuffle
// for: mode in ["xor", "up", "down", "idx"]
// for: offset in [1]
// needs: S > 2
// let: source = {"xor": xor(k, offset), "up": k - offset, "down": k + offset, "idx": offset}[mode]
// expect: x[first + source] if k < S // 2 and source in range(S // 2) else -1
// They may be active, and get false.
%offset = arith.constant {{ offset }} : i32
%width = arith.constant {{ S // 2 }} : i32
%moved, %valid = gpu.shuffle {{ mode }} %x, %offset, %width : !t
%r = arith.select %valid, %moved, %minus_one : !t

// -----

// case: offset-by-lane
// rule: semantics.md#collectives
// ops: gpu.shuffle
// expect: x[first + k * 3 % S]
%tripled = arith.muli %k, %i3 : i32
%source = arith.remui %tripled, %S : i32
%moved, %valid = gpu.shuffle idx %x, %source, %S : !t
%r = arith.select %valid, %moved, %minus_one : !t

// -----

// case: vector
// rule: semantics.md#collectives
// ops: gpu.shuffle
// for: T in ["i32", "f16"]
// expect: x[xor(t, 1)]
%pair = vector.from_elements %minus_one, %x : vector<2x!t>
%moved, %valid = gpu.shuffle xor %pair, %i1, %S : vector<2x!t>
%r = vector.extract %moved[1] : !t from vector<2x!t>

// -----

// case: butterfly-in-a-loop
// rule: semantics.md#collectives
// ops: gpu.shuffle
// expect: over("add", range(first, end))
%steps = arith.constant {{ [1, 2, 4, 8, 16, 32, 64] | select("lt", S) | list | length }} : index
%r = scf.for %step = %c0 to %steps step %c1 iter_args(%sum = %x) -> i32 {
  %word = arith.index_cast %step : index to i32
  %offset = arith.shli %i1, %word : i32
  %moved, %valid = gpu.shuffle xor %sum, %offset, %S : i32
  %both = arith.addi %sum, %moved : i32
  scf.yield %both : i32
}

// -----

// case: before-a-branch
// rule: semantics.md#collectives
// ops: gpu.shuffle
// expect: x[t - 1] if k is odd else x[t]
// Only some lanes use the result, but all must take part.
%moved, %valid = gpu.shuffle xor %x, %i1, %S : i32
%bit = arith.andi %k, %i1 : i32
%is_odd = arith.cmpi ne, %bit, %i0 : i32
%r = scf.if %is_odd -> i32 {
  scf.yield %moved : i32
} else {
  scf.yield %x : i32
}
