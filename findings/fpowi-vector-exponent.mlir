// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%out_power: memref<1x1xf32> {llvm.noalias}) {
    %0 = arith.constant dense<0.000000e+00> : vector<1xf32>
    %1 = arith.constant dense<0> : vector<1xi32>
    %c0 = arith.constant 0 : index
    %power = math.fpowi %0, %1 : vector<1xf32>, vector<1xi32>
    vector.store %power, %out_power[%c0, %c0] : memref<1x1xf32>, vector<1xf32>
    return
  }
}
