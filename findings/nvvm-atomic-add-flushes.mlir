// pipeline: --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'
// subgroup-size: 32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%cells: memref<16xf32>) kernel {
      %0 = arith.constant 0.000000e+00 : f32
      %thread_x = gpu.thread_id x
      %old = memref.atomic_rmw addf %0, %cells[%thread_x] : (f32, memref<16xf32>) -> f32
      gpu.return
    }
  }
  memref.global "private" constant @contents_of_argument_0 : memref<16xf32> = dense<-1.401300e-45>
  func.func @main(%cells: memref<16xf32>) {
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %contents = memref.get_global @contents_of_argument_0 : memref<16xf32>
    memref.copy %contents, %cells : memref<16xf32> to memref<16xf32>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c16, %c1, %c1) args(%cells : memref<16xf32>)
    return
  }
}
