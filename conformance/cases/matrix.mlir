// case: copy
// rule: gpu-extensions.md#mma
// ops: gpu.subgroup_mma_load_matrix gpu.subgroup_mma_store_matrix
// block: [S]
// for: T in ["f16", "f32"]
// for: turned in ["neither", "load", "store"]
// size: 512
// expect: untouched if t >= 256 else x[t // 16 * 32 + t % 16] if turned == "neither" else x[t % 16 * 32 + t // 16]
%tile = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 32 : index{{ ", transpose" if turned == "load" else "" }}} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
gpu.subgroup_mma_store_matrix %tile, %out[%c0] {leadDimension = 16 : index{{ ", transpose" if turned == "store" else "" }}} : !gpu.mma_matrix<16x16x{{ T }}, "COp">, !buffer

// -----

// case: constant
// rule: gpu-extensions.md#mma
// ops: gpu.subgroup_mma_constant_matrix
// block: [S]
// for: T in ["f16", "f32"]
// size: 512
// expect: -1 if t % 32 < 16 else untouched
%tile = gpu.subgroup_mma_constant_matrix %minus_one : !gpu.mma_matrix<16x16x{{ T }}, "COp">
gpu.subgroup_mma_store_matrix %tile, %out[%c0] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16x{{ T }}, "COp">, !buffer

// -----

// case: product
// rule: gpu-extensions.md#mma
// ops: gpu.subgroup_mma_compute
// block: [S]
// for: T in ["f16", "f64"]
// size: 768
// input: t * 7 % 11 - 5
// expect: untouched if t >= 256 else x[512 + t] + dot(range(t // 16 * 16, t // 16 * 16 + 16), range(256 + t % 16, 512, 16))
%second = arith.constant 256 : index
%third = arith.constant 512 : index
%left = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 16 : index} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "AOp">
%right = gpu.subgroup_mma_load_matrix %in[%second] {leadDimension = 16 : index} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "BOp">
%addend = gpu.subgroup_mma_load_matrix %in[%third] {leadDimension = 16 : index} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
%product = gpu.subgroup_mma_compute %left, %right, %addend : !gpu.mma_matrix<16x16x{{ T }}, "AOp">, !gpu.mma_matrix<16x16x{{ T }}, "BOp"> -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
gpu.subgroup_mma_store_matrix %product, %out[%c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16x{{ T }}, "COp">, !buffer

// -----

// case: elementwise
// rule: gpu-extensions.md#mma
// ops: gpu.subgroup_mma_elementwise
// block: [S]
// for: T in ["f16", "f32"]
// for: kind in ["addf", "subf", "mulf", "maxf", "minf"]
// size: 512
// input: t * 7 % 31 - 15 or 16
// let: pair = [x[t], x[(t + 256) % 512]]
// expect: untouched if t >= 256 else pair[0] - pair[1] if kind == "subf" else {"addf": pair | sum, "mulf": pair[0] * pair[1], "maxf": pair | max, "minf": pair | min}[kind]
%second = arith.constant 256 : index
%left = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 16 : index} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
%right = gpu.subgroup_mma_load_matrix %in[%second] {leadDimension = 16 : index} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
%both = gpu.subgroup_mma_elementwise {{ kind }} %left, %right : (!gpu.mma_matrix<16x16x{{ T }}, "COp">, !gpu.mma_matrix<16x16x{{ T }}, "COp">) -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
gpu.subgroup_mma_store_matrix %both, %out[%c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16x{{ T }}, "COp">, !buffer

// -----

// case: thread-local
// rule: gpu-extensions.md#mma
// ops: gpu.subgroup_mma_extract_thread_local gpu.subgroup_mma_insert_thread_local
// block: [S]
// for: T in ["f32"]
// size: 512
// expect: none if t < 256 + S else untouched if t < 511 else -1
// Which element a lane has is open, so this shows only that the ops run and touch nothing else.
%tile = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 16 : index} : !buffer -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
%own = gpu.subgroup_mma_extract_thread_local %tile[%c0] : !gpu.mma_matrix<16x16x{{ T }}, "COp"> -> !t
%changed = gpu.subgroup_mma_insert_thread_local %x, %tile[%c0] : !t, !gpu.mma_matrix<16x16x{{ T }}, "COp"> -> !gpu.mma_matrix<16x16x{{ T }}, "COp">
gpu.subgroup_mma_store_matrix %changed, %out[%c0] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16x{{ T }}, "COp">, !buffer
%past = arith.constant 256 : index
%at = arith.addi %past, %l : index
memref.store %own, %out[%at] : !buffer
%last = arith.constant 511 : index
memref.store %minus_one, %out[%last] : !buffer
