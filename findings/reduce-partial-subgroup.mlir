// pipeline: --test-gpu-subgroup-reduce-lowering=expand-to-shuffles
// subgroup-size: 32
module {
  func.func @main(%out_chosen: memref<1xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c0_i32 = arith.constant 0 : i32
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c1, %threads_y = %c1, %threads_z = %c1) {
      %reduced = gpu.subgroup_reduce or %c0_i32 : (i32) -> i32
      memref.store %reduced, %out_chosen[%c0] : memref<1xi32>
      gpu.terminator
    }
    return
  }
}
