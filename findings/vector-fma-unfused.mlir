// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%out_fused_4: memref<1x3xf32>, %in: memref<1x3xf32>) {
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %0 = arith.constant 0xFF800000 : f32
    %c1 = arith.constant 1 : index
    memref.store %0, %in[%c0, %c0] : memref<1x3xf32>
    memref.store %0, %in[%c0, %c1] : memref<1x3xf32>
    memref.store %0, %in[%c0, %c2] : memref<1x3xf32>
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c1, %threads_y = %c1, %threads_z = %c1) {
      %c0_1 = arith.constant 0 : index
      %edges_2 = arith.constant dense<[1.000000e-01, -1.000000e+00, 3.4028235e+38]> : vector<3xf32>
      %edges_3 = arith.constant dense<[-0.000000e+00, 1.401300e-45, 3.4028235e+38]> : vector<3xf32>
      %2 = vector.load %in[%c0_1, %c0_1] : memref<1x3xf32>, vector<3xf32>
      %fused_4 = vector.fma %edges_2, %edges_3, %2 : vector<3xf32>
      vector.store %fused_4, %out_fused_4[%c0_1, %c0_1] : memref<1x3xf32>, vector<3xf32>
      gpu.terminator
    }
    return
  }
}
