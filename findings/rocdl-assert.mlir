// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-rocdl{chipset=gfx1100 runtime=HIP},reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      %false = arith.constant false
      cf.assert %false, "there are more workers than elements"
      gpu.return
    }
  }
  func.func @main() {
    return
  }
}
