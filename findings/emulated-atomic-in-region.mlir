// pipeline: --amdgpu-emulate-atomics=chipset=gfx803
// subgroup-size: 64
module {
  func.func @main(%bins: memref<1xf32>) {
    %0 = arith.constant 0.000000e+00 : f32
    %c0_i32 = arith.constant 0 : i32
    %false = arith.constant false
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%block_x, %block_y, %block_z) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%thread_x, %thread_y, %thread_z) in (%threads_x = %c1, %threads_y = %c1, %threads_z = %c1) {
      scf.if %false {
        amdgpu.raw_buffer_atomic_fadd %0 -> %bins[%c0_i32] : f32 -> memref<1xf32>, i32
      } else {
      }
      gpu.terminator
    }
    return
  }
}
