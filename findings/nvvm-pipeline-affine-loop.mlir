// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%out_seen: memref<1xi32>) {
    %false = arith.constant false
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    affine.for %i_1 = 0 to 5 {
      scf.if %false {
        memref.store %c0_i32, %out_seen[%c0] : memref<1xi32>
      }
    }
    return
  }
}
