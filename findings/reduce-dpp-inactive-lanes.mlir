// pipeline: --test-gpu-subgroup-reduce-lowering='expand-to-shuffles target=gfx942'
// subgroup-size: 64
module {
  memref.global "private" constant @contents_of_argument_0 : memref<64xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64]>
  func.func @main(%in_3: memref<64xi32>, %out_reduced: memref<1xf32>) {
    %c3_i32 = arith.constant 3 : i32
    %c0 = arith.constant 0 : index
    %0 = arith.constant 1.000000e+00 : f32
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %contents = memref.get_global @contents_of_argument_0 : memref<64xi32>
    memref.copy %contents, %in_3 : memref<64xi32> to memref<64xi32>
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c64, %threads_y = %c1, %threads_z = %c1) {
      %x_2 = memref.load %in_3[%thread_x] : memref<64xi32>
      %holds = arith.cmpi ule, %c3_i32, %x_2 : i32
      scf.if %holds {
        %reduced = gpu.subgroup_reduce add %0 : (f32) -> f32
        memref.store %reduced, %out_reduced[%c0] : memref<1xf32>
      } else {
      }
      gpu.terminator
    }
    return
  }
}
