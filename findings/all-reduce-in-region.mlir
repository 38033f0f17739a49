// pipeline: --test-gpu-rewrite
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      %false = arith.constant false
      %0 = arith.constant 0.000000e+00 : f32
      %c0_i32 = arith.constant 0 : i32
      %last, %last_1, %count = scf.while (%carried = %c0_i32, %carried_1 = %0, %tested = %c0_i32) : (i32, f32, i32) -> (i32, f32, i32) {
        %total = gpu.all_reduce %0 uniform {
        ^bb0(%lhs: f32, %rhs: f32):
          %combined = arith.addf %lhs, %rhs : f32
          gpu.yield %combined : f32
        } : (f32) -> f32
        scf.condition(%false) %c0_i32, %0, %c0_i32 : i32, f32, i32
      } do {
      ^bb0(%current: i32, %current_1: f32, %i: i32):
        scf.yield %c0_i32, %0, %c0_i32 : i32, f32, i32
      }
      gpu.return
    }
  }
  func.func @main() {
    return
  }
}
