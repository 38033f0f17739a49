// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%in: memref<3xbf16>, %in_1: memref<3xbf16>, %out_fma: memref<3xbf16>) kernel {
      %0 = arith.constant 1.000000e+00 : bf16
      %thread_x = gpu.thread_id x
      %x = memref.load %in[%thread_x] : memref<3xbf16>
      %x_1 = memref.load %in_1[%thread_x] : memref<3xbf16>
      %fma_2 = math.fma %x, %x_1, %0 : bf16
      memref.store %fma_2, %out_fma[%thread_x] : memref<3xbf16>
      gpu.return
    }
  }
  func.func @main(%in: memref<3xbf16>, %in_1: memref<3xbf16>, %out_fma: memref<3xbf16>) {
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %0 = arith.constant -1.803200e+14 : bf16
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    memref.store %0, %in_1[%c0] : memref<3xbf16>
    memref.store %0, %in_1[%c1] : memref<3xbf16>
    memref.store %0, %in_1[%c2] : memref<3xbf16>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c3, %c1, %c1) args(%in : memref<3xbf16>, %in_1 : memref<3xbf16>, %out_fma : memref<3xbf16>)
    return
  }
}
