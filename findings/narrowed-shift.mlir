// pipeline: --arith-int-range-narrowing=int-bitwidths-supported=8,16,32
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out_shifted: memref<1x1xi32>) kernel {
      %c8_i32 = arith.constant 8 : i32
      %c0 = arith.constant 0 : index
      %positions = arith.index_cast %c0 : index to i32
      %shifted = arith.shrsi %positions, %c8_i32 : i32
      memref.store %shifted, %out_shifted[%c0, %c0] : memref<1x1xi32>
      gpu.return
    }
  }
  func.func @main(%out_shifted: memref<1x1xi32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out_shifted : memref<1x1xi32>)
    return
  }
}
