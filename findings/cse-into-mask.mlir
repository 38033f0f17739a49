// pipeline: --cse
// subgroup-size: 32
module {
  func.func @main(%out_reduced: memref<1xf32>, %out_reduced_1: memref<1xf32>) {
    %0 = arith.constant dense<0.000000e+00> : vector<2xf32>
    %1 = arith.constant dense<false> : vector<2xi1>
    %2 = arith.constant 1.000000e+00 : f32
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c1, %threads_y = %c1, %threads_z = %c1) {
      %c0 = arith.constant 0 : index
      %reduced = vector.reduction <minnumf>, %0, %2 : vector<2xf32> into f32
      memref.store %reduced, %out_reduced[%c0] : memref<1xf32>
      %reduced_1 = vector.mask %1 {
        %3 = vector.reduction <minnumf>, %0, %2 : vector<2xf32> into f32
        vector.yield %3 : f32
      } : vector<2xi1> -> (f32)
      memref.store %reduced_1, %out_reduced_1[%c0] : memref<1xf32>
      gpu.terminator
    }
    return
  }
}
