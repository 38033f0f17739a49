%0 = "arith.addi"() : () -> i32 // invalid: needs 2 operands, but has 0
// -----
%0 = "gpu.thread_id"() : () -> index // invalid: needs the attribute `dimension`
// -----
%0 = "gpu.thread_id"() <{dimension = 0}> : () -> index // invalid: needs `dimension` to be
// -----
"gpu.barrier"() ({}) : () -> () // invalid: needs 0 regions
// -----
%0 = "memref.alloc"() <{operandSegmentSizes = array<i32: 1, 0>}> : () -> memref<i1> // invalid: cannot split
// -----
%x = arith.constant 1.0 : f32
%0 = arith.addi %x, %x : f32 // invalid: to be a signless integer or index
// -----
%a = arith.constant 1 : i32
%0 = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1 // invalid: needs `predicate` to be
// -----
%a = arith.constant 1 : i32
%0 = arith.extui %a : i32 to i32 // invalid: wider than `i32`
// -----
%a = arith.constant 1 : i32
%0 = arith.sitofp %a : i32 to vector<1xf32> // invalid: types of one shape
// -----
%0 = "arith.constant"() <{value = 1 : i8}> : () -> i32 // invalid: a value of `i8`
// -----
func.func @f() // invalid: must be `private`
// -----
func.func @f() {} // invalid: body cannot be empty
// -----
func.func @f() -> i32 {
  return // invalid: needs (i32) as its function's results, but has ()
}
// -----
func.func @f(%a: i32) {
  call @f() : () -> () // invalid: needs (i32) as the callee's arguments
  return
}
// -----
func.func @f(%c: i1) {
  %0 = scf.if %c -> i1 { // invalid: needs an `else`
    scf.yield %c : i1
  }
  return
}
// -----
func.func @f(%i: index, %x: f32) {
  %0 = scf.for %j = %i to %i step %i iter_args(%a = %x) -> f32 {
    scf.yield %j : index // invalid: needs (f32) as operands
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.if %c { // invalid: to end with `scf.yield`
    func.return
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default {} // invalid: the case 1 twice
  return
}
// -----
%m = memref.alloc() : memref<?xf32> // invalid: needs 1 dynamic size
// -----
%m = memref.alloc() : memref<4xf32>
%0 = memref.load %m[] : memref<4xf32> // invalid: needs 1 subscript
// -----
%m = memref.alloc() : memref<i32>
%a = arith.constant 1 : i32
%0 = memref.atomic_rmw addf %a, %m[] : (i32, memref<i32>) -> i32 // invalid: cannot apply `addf`
// -----
%m = memref.alloc() : memref<i32>
%0 = memref.generic_atomic_rmw %m[] : memref<i32> {
^bb0(%old: i32):
  memref.store %old, %m[] : memref<i32> // invalid: has an effect
  memref.atomic_yield %old : i32
}
// -----
%m = memref.alloc() : memref<4xf32>
%0 = memref.cast %m : memref<4xf32> to memref<5xf32> // invalid: cannot turn
// -----
%m = memref.alloc() : memref<8xf32>
%0 = memref.subview %m[2] [4] [1] : memref<8xf32> to memref<4xf32> // invalid: gives `memref<4xf32, strided<[1], offset: 2>>`
// -----
%m = memref.alloc() : memref<8xf32>
%0 = memref.subview %m[0] [5] [2] : memref<8xf32> to memref<5xf32, strided<[2]>> // invalid: reaches outside
// -----
%m = memref.alloc() : memref<2x2xf32, strided<[4, 1]>>
%0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32> // invalid: the layouts differ
// -----
memref.global @g : memref<4xf32>
%0 = memref.get_global @g : memref<5xf32> // invalid: needs (memref<4xf32>)
// -----
func.func private @g()
%0 = memref.get_global @g : memref<5xf32> // invalid: `@g` is a `func.func`
// -----
%v = arith.constant dense<1> : vector<4xi32>
%0 = vector.extract %v[4] : i32 from vector<4xi32> // invalid: a position outside
// -----
%v = arith.constant dense<1> : vector<4xi32>
%0 = vector.broadcast %v : vector<4xi32> to vector<8xi32> // invalid: cannot stretch
