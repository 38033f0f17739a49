// case: thread
// rule: semantics.md#threads-and-convergence
// ops: gpu.thread_id
// grid: [2, 3, 2]
// block: [3, 2, 5]
// for: axis in [0, 1, 2]
// expect: thread_id[axis]
%id = gpu.thread_id {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: block
// rule: semantics.md#threads-and-convergence
// ops: gpu.block_id
// grid: [2, 3, 2]
// block: [3, 2, 5]
// for: axis in [0, 1, 2]
// expect: block_id[axis]
%id = gpu.block_id {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: block-size
// rule: semantics.md#threads-and-convergence
// ops: gpu.block_dim
// grid: [2, 3, 2]
// block: [3, 2, 5]
// for: axis in [0, 1, 2]
// expect: block[axis]
%id = gpu.block_dim {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: grid-size
// rule: semantics.md#threads-and-convergence
// ops: gpu.grid_dim
// grid: [2, 3, 2]
// block: [3, 2, 5]
// for: axis in [0, 1, 2]
// expect: grid[axis]
%id = gpu.grid_dim {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: global
// rule: semantics.md#threads-and-convergence
// ops: gpu.global_id
// grid: [2, 3, 2]
// block: [3, 2, 5]
// for: axis in [0, 1, 2]
// expect: block_id[axis] * block[axis] + thread_id[axis]
%id = gpu.global_id {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: cluster
// rule: semantics.md#threads-and-convergence
// ops: gpu.cluster_id
// grid: [4, 6, 2]
// cluster: [2, 3, 1]
// block: [2]
// for: axis in [0, 1, 2]
// expect: block_id[axis] // cluster[axis]
%id = gpu.cluster_id {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: block-in-cluster
// rule: semantics.md#threads-and-convergence
// ops: gpu.cluster_block_id
// grid: [4, 6, 2]
// cluster: [2, 3, 1]
// block: [2]
// for: axis in [0, 1, 2]
// expect: block_id[axis] % cluster[axis]
%id = gpu.cluster_block_id {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: cluster-count
// rule: semantics.md#threads-and-convergence
// ops: gpu.cluster_dim
// grid: [4, 6, 2]
// cluster: [2, 3, 1]
// block: [2]
// for: axis in [0, 1, 2]
// expect: grid[axis] // cluster[axis]
%id = gpu.cluster_dim {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: cluster-size
// rule: semantics.md#threads-and-convergence
// ops: gpu.cluster_dim_blocks
// grid: [4, 6, 2]
// cluster: [2, 3, 1]
// block: [2]
// for: axis in [0, 1, 2]
// expect: cluster[axis]
%id = gpu.cluster_dim_blocks {{ "xyz"[axis] }}
%r = arith.index_cast %id : index to i32

// -----

// case: lane
// rule: semantics.md#threads-and-convergence
// ops: gpu.lane_id
// for: shape in [[S], [2 * S + 1], [3, S // 2 + 1, 2]]
// block: shape
// grid: [2]
// expect: k
%id = gpu.lane_id
%r = arith.index_cast %id : index to i32

// -----

// case: subgroup
// rule: semantics.md#threads-and-convergence
// ops: gpu.subgroup_id
// for: shape in [[S], [2 * S + 1], [3, S // 2 + 1, 2]]
// block: shape
// grid: [2]
// expect: l // S
%id = gpu.subgroup_id : index
%r = arith.index_cast %id : index to i32

// -----

// case: subgroup-count
// rule: semantics.md#threads-and-convergence
// ops: gpu.num_subgroups
// for: shape in [[S], [2 * S + 1], [3, S // 2 + 1, 2]]
// block: shape
// grid: [2]
// expect: (n + S - 1) // S
%id = gpu.num_subgroups : index
%r = arith.index_cast %id : index to i32

// -----

// case: subgroup-size
// rule: semantics.md#threads-and-convergence
// ops: gpu.subgroup_size
// for: shape in [[S], [2 * S + 1], [3, S // 2 + 1, 2]]
// block: shape
// grid: [2]
// expect: S
// A partial subgroup has the same size.
%id = gpu.subgroup_size : index
%r = arith.index_cast %id : index to i32

// -----

// case: tight-upper-bounds
// rule: semantics.md#launches
// ops: gpu.thread_id gpu.block_id gpu.block_dim gpu.grid_dim
// grid: [3]
// block: [5]
// expect: l + b + 5 + 3
// An id stays below its bound, and a size may reach it.
%thread = gpu.thread_id x upper_bound 5
%block = gpu.block_id x upper_bound 3
%threads = gpu.block_dim x upper_bound 5
%blocks = gpu.grid_dim x upper_bound 3
%ids = arith.addi %thread, %block : index
%sizes = arith.addi %threads, %blocks : index
%id = arith.addi %ids, %sizes : index
%r = arith.index_cast %id : index to i32

// -----

// case: last-lane
// rule: semantics.md#launches
// ops: gpu.lane_id
// expect: 1 if k == S - 1 else 0
%lane = gpu.lane_id upper_bound {{ S }}
%last = arith.constant {{ S - 1 }} : index
%is_last = arith.cmpi eq, %lane, %last : index
%r = arith.select %is_last, %i1, %i0 : i32
