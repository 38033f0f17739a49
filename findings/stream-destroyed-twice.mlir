// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      gpu.return
    }
    gpu.func @kernel_1() kernel {
      gpu.return
    }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %token = gpu.wait async
    %token_1 = gpu.launch_func async [%token] @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    %token_2 = gpu.launch_func async [%token] @kernels::@kernel_1 blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.wait [%token_2, %token_1]
    return
  }
}
