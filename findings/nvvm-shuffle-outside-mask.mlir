// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out: memref<1x3xi32>) kernel {
      %c2_i32 = arith.constant 2 : i32
      %c1_i32 = arith.constant 1 : i32
      %c0 = arith.constant 0 : index
      %c0_i32 = arith.constant 0 : i32
      %thread_x = gpu.thread_id x
      %moved, %valid = gpu.shuffle down %c0_i32, %c1_i32, %c2_i32 : i32
      memref.store %moved, %out[%c0, %thread_x] : memref<1x3xi32>
      gpu.return
    }
  }
  func.func @main(%out: memref<1x3xi32>) {
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c3, %c1, %c1) args(%out : memref<1x3xi32>)
    return
  }
}
