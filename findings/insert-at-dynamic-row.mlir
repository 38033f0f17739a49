// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out_patched: memref<1x1x1xi32>) kernel {
      %c2 = arith.constant 2 : index
      %c0 = arith.constant 0 : index
      %splat0 = arith.constant dense<0> : vector<2x2xi32>
      %splat0_1 = arith.constant dense<0> : vector<2xi32>
      %shifted = arith.addi %c0, %c2 : index
      %patched = vector.insert %splat0_1, %splat0[%shifted] : vector<2xi32> into vector<2x2xi32>
      vector.store %patched, %out_patched[%c0, %c0, %c0] : memref<1x1x1xi32>, vector<2x2xi32>
      gpu.return
    }
  }
  func.func @main() {
    return
  }
}
