// A module's variables outlive a launch, and a kernel can store and follow pointers.
// RUN: mlir-opt %s -gpu-lower-to-nvvm-pipeline=cubin-format=isa \
// RUN: | mlir-runner --shared-libs=%mlir_cuda_runtime,%mlir_c_runner_utils --entry-point-result=void \
// RUN: | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" @total : memref<i32> = dense<40>
    gpu.func @count(%out: memref<i32>) kernel {
      %total = memref.get_global @total : memref<i32>
      %one = arith.constant 1 : i32
      %old = memref.atomic_rmw addi %one, %total[] : (i32, memref<i32>) -> i32
      memref.store %old, %out[] : memref<i32>
      gpu.return
    }
  }
  gpu.module @others {
    gpu.func @count(%table: memref<2xindex>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %entry = memref.load %table[%c0] : memref<2xindex>
      %address = arith.index_cast %entry : index to i64
      %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
      %seven = arith.constant 7 : i32
      llvm.store %seven, %pointer : i32, !llvm.ptr
      memref.store %entry, %table[%c1] : memref<2xindex>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %out = gpu.alloc host_shared () : memref<i32>
    gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<i32>)
    gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<i32>)
    %second = memref.load %out[] : memref<i32>
    // CHECK: 41
    vector.print %second : i32

    %table = memref.alloc() : memref<2xindex>
    %unranked = memref.cast %table : memref<2xindex> to memref<*xindex>
    gpu.host_register %unranked : memref<*xindex>
    %address = memref.extract_aligned_pointer_as_index %out : memref<i32> -> index
    memref.store %address, %table[%c0] : memref<2xindex>
    gpu.launch_func @others::@count blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%table : memref<2xindex>)
    %stored = memref.load %out[] : memref<i32>
    // CHECK-NEXT: 7
    vector.print %stored : i32
    %copy = memref.load %table[%c1] : memref<2xindex>
    %distance = arith.subi %copy, %address : index
    // CHECK-NEXT: {{^0$}}
    vector.print %distance : index
    return
  }
}
