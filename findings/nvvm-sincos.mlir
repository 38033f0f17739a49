// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main(%out: memref<1xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %edge_1 = arith.constant dense<0.000000e+00> : vector<1xf32>
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c1, %threads_y = %c1, %threads_z = %c1) {
      %sine, %cosine = math.sincos %edge_1 : vector<1xf32>
      vector.store %sine, %out[%c0] : memref<1xf32>, vector<1xf32>
      gpu.terminator
    }
    return
  }
}
