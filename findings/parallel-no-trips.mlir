// pipeline: --gpu-map-parallel-loops --convert-parallel-loops-to-gpu
// subgroup-size: 32
module {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i, %i_1) = (%c0, %c0) to (%c0, %c0) step (%c1, %c1) {
    }
    return
  }
}
