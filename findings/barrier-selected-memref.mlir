// pipeline: --gpu-eliminate-barriers
// subgroup-size: 32
module {
  func.func @main(%decoy: memref<2xi32>, %out: memref<2xi32>) {
    %c2 = arith.constant 2 : index
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %scratch = memref.alloc() : memref<2xi32>
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c2, %threads_y = %c1, %threads_z = %c1) {
      memref.store %c0_i32, %scratch[%thread_x] : memref<2xi32>
      gpu.barrier
      %always = arith.cmpi ult, %thread_x, %c1 : index
      %either = arith.select %always, %scratch, %decoy : memref<2xi32>
      %received = memref.load %either[%c1] : memref<2xi32>
      memref.store %received, %out[%thread_x] : memref<2xi32>
      gpu.terminator
    }
    return
  }
}
