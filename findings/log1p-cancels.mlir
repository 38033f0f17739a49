// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%in_1: memref<1xf32> {llvm.noalias}, %out_log1p: memref<1xf32> {llvm.noalias}) {
    %0 = arith.constant 9.183550e-41 : f32
    %c0 = arith.constant 0 : index
    memref.store %0, %in_1[%c0] : memref<1xf32>
    %x_1 = memref.load %in_1[%c0] : memref<1xf32>
    %log1p = math.log1p %x_1 : f32
    memref.store %log1p, %out_log1p[%c0] : memref<1xf32>
    return
  }
}
