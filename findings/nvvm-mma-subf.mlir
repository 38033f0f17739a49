// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out_tiles: memref<16x32xf16>) kernel {
      %0 = arith.constant 0.000000e+00 : f16
      %c0 = arith.constant 0 : index
      %filled = gpu.subgroup_mma_constant_matrix %0 : !gpu.mma_matrix<16x16xf16, "COp">
      %combined = gpu.subgroup_mma_elementwise subf %filled, %filled : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
      gpu.subgroup_mma_store_matrix %combined, %out_tiles[%c0, %c0] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x32xf16>
      gpu.return
    }
  }
  func.func @main() {
    return
  }
}
