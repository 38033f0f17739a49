// Without a kernel, the host's parallel loops become some.
func.func @main(%in: memref<5x70xi32>, %turned: memref<70x5xi32>, %sums: memref<5xi32>, %cube: memref<2x3x2x5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c70 = arith.constant 70 : index
  %start = arith.constant 1000 : i32
  scf.parallel (%row) = (%c0) to (%c5) step (%c1) {
    scf.parallel (%column) = (%c0) to (%c70) step (%c1) {
      %x = memref.load %in[%row, %column] : memref<5x70xi32>
      memref.store %x, %turned[%column, %row] : memref<70x5xi32>
    }
  }
  scf.parallel (%row) = (%c0) to (%c5) step (%c1) {
    %sum = scf.parallel (%column) = (%c0) to (%c70) step (%c1) init (%start) -> i32 {
      %x = memref.load %in[%row, %column] : memref<5x70xi32>
      scf.reduce(%x : i32) {
      ^bb0(%a: i32, %b: i32):
        %both = arith.addi %a, %b : i32
        scf.reduce.return %both : i32
      }
    } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
    memref.store %sum, %sums[%row] : memref<5xi32>
  }
  scf.forall (%i, %j, %k, %l) in (2, 3, 2, 5) {
    %x = memref.load %in[%l, %j] : memref<5x70xi32>
    %y = memref.load %in[%i, %k] : memref<5x70xi32>
    %difference = arith.subi %x, %y : i32
    memref.store %difference, %cube[%i, %j, %k, %l] : memref<2x3x2x5xi32>
  }
  return
}
