// Each pair of threads swaps two values. The RUN lines take parts of the program away.
// DEFINE: %{lower} = mlir-opt -gpu-lower-to-nvvm-pipeline=cubin-format=isa
// DEFINE: %{run} = mlir-runner --shared-libs=%mlir_cuda_runtime,%mlir_c_runner_utils --entry-point-result=void

// RUN: %{lower} %s | %{run} | FileCheck %s
// CHECK: ( 1, 0 )

// RUN: grep -v '^ *gpu.barrier' %s | %{lower} | not %{run} 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: data-race:
// RACE: ld.global
// RUN: grep -v '^ *gpu.barrier' %s | %{lower} | WARPDIFF_CHECKS=0 %{run} | FileCheck %s

// RUN: grep -v '^ *gpu.host_register' %s | %{lower} | not %{run} 2>&1 | FileCheck %s --check-prefix=WILD
// WILD: error: out-of-bounds: address {{.*}} is in no allocation

// RUN: grep -v '^ *memref.store %one' %s | %{lower} | %{run} 2>&1 | FileCheck %s --check-prefix=ASSERT
// ASSERT: block: [0,0,0], thread: [1,0,0] Assertion `in order` failed.
// ASSERT: error: crash: an assertion failed on the device

// RUN: %{lower} %s | sed 's/assembly = "/bin = "\\7FELF/' | not %{run} 2>&1 | FileCheck %s --check-prefix=CUBIN
// CUBIN: error: {{.*}}cubin-format=isa

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zeros = arith.constant dense<0> : vector<2xi32>
  %one = arith.constant 1 : i32
  %pair = memref.alloc() : memref<2xi32>
  vector.store %zeros, %pair[%c0] : memref<2xi32>, vector<2xi32>
  memref.store %one, %pair[%c1] : memref<2xi32>
  %unranked = memref.cast %pair : memref<2xi32> to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%thread, %ty, %tz) in (%nx = %c2, %ny = %c1, %nz = %c1) {
    %own = memref.load %pair[%thread] : memref<2xi32>
    %id = arith.index_cast %thread : index to i32
    %is_id = arith.cmpi eq, %own, %id : i32
    cf.assert %is_id, "in order"
    %other = arith.xori %thread, %c1 : index
    %theirs = memref.load %pair[%other] : memref<2xi32>
    gpu.barrier
    memref.store %theirs, %pair[%thread] : memref<2xi32>
    gpu.terminator
  }
  %swapped = vector.load %pair[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %swapped : vector<2xi32>
  return
}
