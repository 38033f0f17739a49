// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module {
  func.func @main() {
    %c0_i16 = arith.constant 0 : i16
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c1, %threads_y = %c1, %threads_z = %c1) {
      gpu.printf "%d: %5d\0A", %c0_i32, %c0_i16 : i32, i16
      gpu.terminator
    }
    return
  }
}
