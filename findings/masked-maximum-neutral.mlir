// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out: memref<1xf32>) kernel {
      %0 = arith.constant dense<0.000000e+00> : vector<2xf32>
      %1 = arith.constant dense<false> : vector<2xi1>
      %c0 = arith.constant 0 : index
      %reduced = vector.mask %1 {
        %2 = vector.reduction <maximumf>, %0 : vector<2xf32> into f32
        vector.yield %2 : f32
      } : vector<2xi1> -> (f32)
      memref.store %reduced, %out[%c0] : memref<1xf32>
      gpu.return
    }
  }
  func.func @main(%out: memref<1xf32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<1xf32>)
    return
  }
}
