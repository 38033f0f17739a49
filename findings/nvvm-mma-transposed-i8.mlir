// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%in_tile_1: memref<8x40xi32>, %in_tile_2: memref<16x64xi8>, %in_tile_3: memref<8x64xi8>, %out_tiles_1: memref<8x40xi32>) {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c32, %threads_y = %c1, %threads_z = %c1) {
      %c0 = arith.constant 0 : index
      %matrix_1 = gpu.subgroup_mma_load_matrix %in_tile_1[%c0, %c0] {leadDimension = 40 : index, transpose} : memref<8x40xi32> -> !gpu.mma_matrix<32x8xi32, "COp">
      %matrix_2 = gpu.subgroup_mma_load_matrix %in_tile_2[%c0, %c0] {leadDimension = 64 : index, transpose} : memref<16x64xi8> -> !gpu.mma_matrix<32x16xui8, "AOp">
      %matrix_3 = gpu.subgroup_mma_load_matrix %in_tile_3[%c0, %c0] {leadDimension = 64 : index, transpose} : memref<8x64xi8> -> !gpu.mma_matrix<16x8xui8, "BOp">
      %product = gpu.subgroup_mma_compute %matrix_2, %matrix_3, %matrix_1 : !gpu.mma_matrix<32x16xui8, "AOp">, !gpu.mma_matrix<16x8xui8, "BOp"> -> !gpu.mma_matrix<32x8xi32, "COp">
      gpu.subgroup_mma_store_matrix %product, %out_tiles_1[%c0, %c0] {leadDimension = 40 : index, transpose} : !gpu.mma_matrix<32x8xi32, "COp">, memref<8x40xi32>
      gpu.terminator
    }
    return
  }
}
