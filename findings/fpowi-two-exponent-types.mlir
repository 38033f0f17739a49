// pipeline: --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-rocdl{chipset=gfx1100 runtime=HIP},reconcile-unrealized-casts))'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%out_power: memref<1xf32>, %out_power_1: memref<1xf32>) kernel {
      %0 = arith.constant 0.000000e+00 : f32
      %c0_i64 = arith.constant 0 : i64
      %c0_i32 = arith.constant 0 : i32
      %c0 = arith.constant 0 : index
      %power = math.fpowi %0, %c0_i32 : f32, i32
      memref.store %power, %out_power[%c0] : memref<1xf32>
      %power_1 = math.fpowi %0, %c0_i64 : f32, i64
      memref.store %power_1, %out_power_1[%c0] : memref<1xf32>
      gpu.return
    }
  }
  func.func @main() {
    return
  }
}
