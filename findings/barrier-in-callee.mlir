// pipeline: --gpu-eliminate-barriers
// subgroup-size: 32
module {
  func.func private @helper() {
    gpu.barrier
    return
  }
  func.func @main(%out_chosen: memref<2xi32> {llvm.noalias}, %scratch: memref<2xi32>) {
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c2, %threads_y = %c1, %threads_z = %c1) {
      %own = arith.index_cast %thread_x : index to i32
      %other = arith.subi %c1, %thread_x : index
      memref.store %own, %scratch[%thread_x] : memref<2xi32>
      func.call @helper() : () -> ()
      %received = memref.load %scratch[%other] : memref<2xi32>
      memref.store %received, %out_chosen[%thread_x] : memref<2xi32>
      gpu.terminator
    }
    return
  }
}
