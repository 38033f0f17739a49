// Two kernels wait for each other, while a copy and an event queue up behind the first.
// RUN: mlir-opt %s -gpu-lower-to-nvvm-pipeline=cubin-format=isa \
// RUN: | mlir-runner --shared-libs=%mlir_cuda_runtime,%mlir_c_runner_utils --entry-point-result=void \
// RUN: | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @meet(%arrivals: memref<1xi32>) kernel {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %before = memref.atomic_rmw addi %one, %arrivals[%c0] : (i32, memref<1xi32>) -> i32
      scf.while : () -> () {
        %now = memref.atomic_rmw addi %zero, %arrivals[%c0] : (i32, memref<1xi32>) -> i32
        %odd = arith.trunci %now : i32 to i1
        scf.condition(%odd)
      } do {
        scf.yield
      }
      gpu.printf "met\n"
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %ten = arith.constant 10 : i32
    %host = memref.alloc() : memref<1xi32>
    %start = gpu.wait async
    %arrivals, %made = gpu.alloc async [%start] () : memref<1xi32>
    %filled = gpu.memset async [%made] %arrivals, %ten : memref<1xi32>, i32
    gpu.wait [%filled]
    // CHECK: before
    vector.print str "before\n"

    %left = gpu.wait async
    %first = gpu.launch_func async [%left] @kernels::@meet blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%arrivals : memref<1xi32>)
    %third = gpu.wait async [%first]
    %copied = gpu.memcpy async [%third] %host, %arrivals : memref<1xi32>, memref<1xi32>
    %right = gpu.wait async
    %second = gpu.launch_func async [%right] @kernels::@meet blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%arrivals : memref<1xi32>)
    %freed = gpu.dealloc async [%copied] %arrivals : memref<1xi32>
    gpu.wait [%freed, %second]
    %count = memref.load %host[%c0] : memref<1xi32>
    // CHECK-NEXT: met
    // CHECK-NEXT: met
    // CHECK-NEXT: 12
    vector.print %count : i32
    return
  }
}
