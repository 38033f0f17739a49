llvm.func @f(%p: !llvm.ptr, %i: i32) {
  %0 = "rocdl.raw.ptr.buffer.load"(%p, %i, %i, %i) : (!llvm.ptr, i32, i32, i32) -> f32 // invalid: ptr<8>
  llvm.return
}
// -----
func.func @f(%i: i32) {
  %0 = amdgpu.dpp %i %i quad_perm([1 : i32, 0 : i32, 4 : i32, 2 : i32]) : i32 // invalid: four lanes below 4
  return
}
// -----
func.func @f(%i: i32) {
  %0 = amdgpu.dpp %i %i row_shr : i32 // invalid: the distance
  return
}
// -----
func.func @f(%i: i32) {
  %0 = amdgpu.permlane_swap %i 8 : i32 // invalid: 16 or 32
  return
}
