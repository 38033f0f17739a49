// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      %c0_i16 = arith.constant 0 : i16
      %total_1 = gpu.all_reduce %c0_i16 uniform {
      ^bb0(%lhs_1: i16, %rhs_1: i16):
        %combined_1 = arith.addi %lhs_1, %rhs_1 : i16
        gpu.yield %combined_1 : i16
      } : (i16) -> i16
      gpu.return
    }
  }
  func.func @main() {
    return
  }
}
