// case: integers
// rule: semantics.md#printing
// ops: gpu.printf
// for: T in ["i32", "i16", "i8"]
// block: [3]
// input: t * 40 + 7
// expect: x[t]
// prints: "thread " ~ l ~ " has " ~ x[t] ~ "%"
gpu.printf "thread %d has %d%%\n", %l_word, %x : i32, !t
memref.store %x, %out[%t] : !buffer

// -----

// case: floats
// rule: semantics.md#printing
// ops: gpu.printf
// for: T in ["f32", "f64", "f16"]
// block: [3]
// expect: x[t]
// prints: x[t] ~ ".00"
gpu.printf "%.2f\n", %x : !t
memref.store %x, %out[%t] : !buffer

// -----

// case: many-values
// rule: semantics.md#printing
// ops: gpu.printf
// block: [2]
// expect: x[t]
// prints: "0 1 2 3 4 8 16 " ~ l ~ " " ~ x[t]
gpu.printf "%d %d %d %d %d %d %d %d %d\n", %i0, %i1, %i2, %i3, %i4, %i8, %i16, %l_word, %x : i32, i32, i32, i32, i32, i32, i32, i32, i32
memref.store %x, %out[%t] : !buffer
