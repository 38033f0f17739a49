// The ops of the nvgpu dialect that warpdiff reads.
func.func @f(%i: index, %global: memref<64xf16>, %tile: memref<16x16xf16, 3>, %b: vector<2x2xf16>) {
  %whole = nvgpu.device_async_copy %global[%i], %tile[%i, %i], 8 {bypassL1} : memref<64xf16> to memref<16x16xf16, 3>
  %part = nvgpu.device_async_copy %global[%i], %tile[%i, %i], 4, %i : memref<64xf16> to memref<16x16xf16, 3>
  %group = nvgpu.device_async_create_group %whole, %part
  nvgpu.device_async_wait %group {numGroups = 1 : i32}
  %a = nvgpu.ldmatrix %tile[%i, %i] {numTiles = 4 : i32, transpose = false} : memref<16x16xf16, 3> -> vector<4x2xf16>
  %d = nvgpu.mma.sync(%a, %b, %b) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<2x2xf16>
  return
}
