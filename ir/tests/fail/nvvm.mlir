func.func @f(%i: i32) {
  %r = nvvm.shfl.sync up %i, %i, %i, %i {return_value_and_is_valid} : i32 -> i32 // invalid: struct<(i32, i1)>
  return
}
// -----
func.func @f(%i: i32, %p: i1) {
  %r = nvvm.vote.sync ballot %i, %p -> i1 // invalid: (i32) as its result
  return
}
// -----
func.func @f(%i: i32) {
  %r = nvvm.redux.sync fmin %i, %i : i32 -> i32 // invalid: has no `fmin` for `i32`
  return
}
// -----
func.func @f(%i: i32) {
  nvvm.barrier number_of_threads = %i // invalid: needs an `id`
  return
}
// -----
func.func @f(%s: !llvm.ptr<3>, %g: !llvm.ptr<1>) {
  nvvm.cp.async.shared.global %s, %g, 8, cache = cg : !llvm.ptr<3>, !llvm.ptr<1> // invalid: 16 with `cg`
  return
}
// -----
func.func @f(%f: f32) {
  %r = nvvm.convert.float.to.tf32 %f // invalid: rounds by
  return
}
// -----
func.func @f(%s: !llvm.ptr<3>) {
  %r = nvvm.ldmatrix %s {num = 3 : i32, layout = #nvvm.mma_layout<col>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> i32 // invalid: 1, 2 or 4 matrices
  return
}
// -----
func.func @f() {
  nvvm.wgmma.fence.aligned // unsupported: nvvm.wgmma.fence.aligned
  return
}
