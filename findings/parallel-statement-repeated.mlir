// pipeline: --gpu-map-parallel-loops=mapping-policy=innermost-first --convert-parallel-loops-to-gpu
// subgroup-size: 32
module {
  func.func @main(%cells: memref<1xi32>, %cells_2: memref<1xi32>) {
    %c2 = arith.constant 2 : index
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
      scf.parallel (%i_1) = (%c0) to (%c2) step (%c1) {
        %old = memref.atomic_rmw assign %c0_i32, %cells[%c0] : (i32, memref<1xi32>) -> i32
      }
      %old_3 = memref.atomic_rmw addi %c1_i32, %cells_2[%c0] : (i32, memref<1xi32>) -> i32
    }
    return
  }
}
