// pipeline: --convert-index-to-llvm --reconcile-unrealized-casts
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out: memref<1xindex>) kernel {
      %c3 = arith.constant 3 : index
      %c0 = arith.constant 0 : index
      %c-9223372036854775808 = arith.constant -9223372036854775808 : index
      %ceildivs = index.ceildivs %c-9223372036854775808, %c3
      memref.store %ceildivs, %out[%c0] : memref<1xindex>
      gpu.return
    }
  }
  func.func @main(%out: memref<1xindex>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<1xindex>)
    return
  }
}
