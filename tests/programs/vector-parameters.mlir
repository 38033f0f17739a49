// A kernel takes vectors of any rank and element type.
!element = i32 // also i1 i4 f16 f64
!shaped = vector<2x3x!element>

func.func @main(%in: memref<2x3x!element>, %out: memref<4x2x3x!element>, %last: memref<4x!element>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %first = memref.load %in[%c0, %c0] : memref<2x3x!element>
  %other = memref.load %in[%c1, %c2] : memref<2x3x!element>
  %same = vector.broadcast %first : !element to !shaped
  %whole = vector.insert %other, %same[1, 1] : !element into !shaped
  %row = vector.extract %whole[1] : vector<3x!element> from !shaped
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%thread, %ty, %tz) in (%nx = %c4, %ny = %c1, %nz = %c1) {
    scf.for %i = %c0 to %c2 step %c1 {
      %x = vector.extract %whole[%i, 1] : !element from !shaped
      memref.store %x, %out[%thread, %i, %c1] : memref<4x2x3x!element>
    }
    %y = vector.extract %row[1] : !element from vector<3x!element>
    memref.store %y, %last[%thread] : memref<4x!element>
    gpu.terminator
  }
  return
}
