// A launch in clusters, with dynamic shared memory and a vector argument, on a registered view.
// RUN: mlir-opt %s -gpu-lower-to-nvvm-pipeline="cubin-format=isa cubin-chip=sm_90 cubin-features=+ptx80" \
// RUN: | mlir-runner --shared-libs=%mlir_cuda_runtime,%mlir_c_runner_utils --entry-point-result=void \
// RUN: | FileCheck %s

!view = memref<4xi32, strided<[2], offset: 1>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!slot = memref<i32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @pick(%out: !view, %choices: vector<4xi32>) kernel {
      %c60 = arith.constant 60 : index
      %block = gpu.block_id x
      %cluster = gpu.cluster_id x
      %shared = gpu.dynamic_shared_memory : !bytes
      %slot = memref.view %shared[%c60][] : !bytes to !slot
      %choice = vector.extract %choices[%cluster] : i32 from vector<4xi32>
      memref.store %choice, %slot[] : !slot
      gpu.barrier
      %kept = memref.load %slot[] : !slot
      memref.store %kept, %out[%block] : !view
      gpu.return
    }
  }

  func.func private @mgpuMemGetDeviceMemRef1dInt32(memref<?xi32>) -> memref<?xi32>

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %bytes = arith.constant 64 : i32
    %zeros = arith.constant dense<0> : vector<8xi32>
    %choices = arith.constant dense<[5, 6, 7, 8]> : vector<4xi32>
    %whole = memref.alloc() : memref<8xi32>
    vector.store %zeros, %whole[%c0] : memref<8xi32>, vector<8xi32>
    %view = memref.subview %whole[1] [4] [2] : memref<8xi32> to !view
    %unranked = memref.cast %view : !view to memref<*xi32>
    gpu.host_register %unranked : memref<*xi32>
    gpu.launch_func @kernels::@pick clusters in (%c2, %c1, %c1) blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%view : !view, %choices : vector<4xi32>)
    gpu.host_unregister %unranked : memref<*xi32>
    %sized = memref.cast %whole : memref<8xi32> to memref<?xi32>
    %same = call @mgpuMemGetDeviceMemRef1dInt32(%sized) : (memref<?xi32>) -> memref<?xi32>
    %result = vector.load %same[%c0] : memref<?xi32>, vector<8xi32>
    // CHECK: ( 0, 5, 0, 5, 0, 6, 0, 6 )
    vector.print %result : vector<8xi32>
    return
  }
}
