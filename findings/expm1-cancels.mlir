// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%in_1: memref<2xf32>, %out_expm: memref<2xf32>) {
    %0 = arith.constant 9.8348725e-09 : f32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    memref.store %0, %in_1[%c0] : memref<2xf32>
    memref.store %0, %in_1[%c1] : memref<2xf32>
    %x_1 = memref.load %in_1[%c1] : memref<2xf32>
    %expm1 = math.expm1 %x_1 : f32
    memref.store %expm1, %out_expm[%c0] : memref<2xf32>
    return
  }
}
