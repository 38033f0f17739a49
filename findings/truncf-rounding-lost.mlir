// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%in_2: memref<1xf32>, %out: memref<1xbf16>) kernel {
      %c0 = arith.constant 0 : index
      %x_2 = memref.load %in_2[%c0] : memref<1xf32>
      %narrow_5 = arith.truncf %x_2 downward : f32 to bf16
      memref.store %narrow_5, %out[%c0] : memref<1xbf16>
      gpu.return
    }
  }
  func.func @main(%in_2: memref<1xf32>, %out: memref<1xbf16>) {
    %c0 = arith.constant 0 : index
    %0 = arith.constant 2.4971539e+01 : f32
    %c1 = arith.constant 1 : index
    memref.store %0, %in_2[%c0] : memref<1xf32>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%in_2 : memref<1xf32>, %out : memref<1xbf16>)
    return
  }
}
