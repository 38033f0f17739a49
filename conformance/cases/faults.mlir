// case: missing-barrier
// rule: semantics.md#memory
// ops: gpu.launch_func
// fault: data-race
%other = arith.xori %l, %c1 : index
memref.store %x, %out[%l] : !buffer // HERE
%y = memref.load %out[%other] : !buffer // HERE

// -----

// case: barrier-between-blocks
// rule: semantics.md#memory
// ops: gpu.barrier
// grid: [2]
// block: [1]
// fault: data-race
%other = arith.subi %c1, %b : index
memref.store %x, %out[%b] : !buffer // HERE
gpu.barrier
%y = memref.load %out[%other] : !buffer // HERE

// -----

// case: copy-without-a-wait
// rule: semantics.md#memory
// ops: gpu.memcpy
// scope: host
// size: 8
// fault: data-race
%copied = gpu.memcpy async %out, %in : !buffer, !buffer // HERE
%y = memref.load %out[%c0] : !buffer // HERE
gpu.wait [%copied]

// -----

// case: one-past-the-end
// rule: semantics.md#memory
// ops: gpu.launch_func
// fault: out-of-bounds
%next = arith.addi %t, %c1 : index
%r = memref.load %in[%next] : !buffer // HERE

// -----

// case: too-little-dynamic-memory
// rule: semantics.md#launches
// ops: gpu.dynamic_shared_memory
// dynamic: 4 * n - 1
// fault: out-of-bounds
%bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
%tile = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<{{ n }}x!t, #gpu.address_space<workgroup>>
memref.store %x, %tile[%l] : memref<{{ n }}x!t, #gpu.address_space<workgroup>> // HERE

// -----

// case: workgroup-memory-starts-empty
// rule: semantics.md#poison-and-uninitialised-values
// ops: gpu.func
// attributions: workgroup(%tile: memref<{{ n }}x!t, #gpu.address_space<workgroup>>)
// fault: uninitialized
%y = memref.load %tile[%l] : memref<{{ n }}x!t, #gpu.address_space<workgroup>>
gpu.printf "%d\n", %y : i32 // HERE

// -----

// case: fill-after-release
// rule: semantics.md#memory
// ops: gpu.dealloc
// scope: host
// size: 8
// fault: use-after-free
%device = gpu.alloc () : !buffer
gpu.dealloc %device : !buffer // HERE
gpu.memset %device, %i0 : !buffer, i32 // HERE

// -----

// case: barrier-in-one-arm
// rule: semantics.md#collectives
// ops: gpu.barrier
// fault: barrier-divergence
%bit = arith.andi %k, %i1 : i32
%is_odd = arith.cmpi ne, %bit, %i0 : i32
scf.if %is_odd {
  gpu.barrier // HERE
}

// -----

// case: shuffle-in-one-arm
// rule: semantics.md#collectives
// ops: gpu.shuffle
// fault: collective-divergence
%bit = arith.andi %k, %i1 : i32
%is_odd = arith.cmpi ne, %bit, %i0 : i32
scf.if %is_odd {
  %moved, %valid = gpu.shuffle xor %x, %i2, %S : i32 // HERE
}

// -----

// case: uniform-reduction-in-one-arm
// rule: semantics.md#collectives
// ops: gpu.subgroup_reduce
// fault: collective-divergence
%bit = arith.andi %k, %i1 : i32
%is_odd = arith.cmpi ne, %bit, %i0 : i32
scf.if %is_odd {
  %sum = gpu.subgroup_reduce add %x uniform : (i32) -> i32 // HERE
}

// -----

// case: rotation-of-a-partial-subgroup
// rule: semantics.md#collectives
// ops: gpu.rotate
// block: [S + 1]
// fault: collective-divergence
%moved, %valid = gpu.rotate %x, 1, {{ S }} : i32 // HERE

// -----

// case: invalid-shuffle-is-printed
// rule: semantics.md#poison-and-uninitialised-values
// ops: gpu.shuffle
// fault: poison
%moved, %valid = gpu.shuffle up %x, %i1, %S : i32
gpu.printf "%d\n", %moved : i32 // HERE

// -----

// case: division-by-the-lane
// rule: semantics.md#poison-and-uninitialised-values
// ops: gpu.launch_func
// fault: division
%r = arith.divui %x, %k : i32 // HERE

// -----

// case: other-size-than-known
// rule: semantics.md#launches
// ops: gpu.func
// block: [3]
// attributes: known_block_size = array<i32: 4, 1, 1>
// fault: launch
%r = arith.addi %x, %x : i32

// -----

// case: id-at-its-bound
// rule: semantics.md#launches
// ops: gpu.thread_id
// block: [3]
// fault: launch
%id = gpu.thread_id x upper_bound 2 // HERE

// -----

// case: grid-of-half-a-cluster
// rule: semantics.md#launches
// ops: gpu.launch_func
// grid: [3]
// cluster: [2]
// fault: launch
%r = arith.addi %x, %x : i32

// -----

// case: failed-assertion
// rule: semantics.md#control-flow
// ops: gpu.launch_func
// fault: crash
%bit = arith.andi %k, %i1 : i32
%is_odd = arith.cmpi ne, %bit, %i0 : i32
cf.assert %is_odd, "an even lane" // HERE
