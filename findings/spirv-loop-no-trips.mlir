// pipeline: --pass-pipeline='builtin.module(convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs))'
// subgroup-size: 8
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, Int64, Float16, Float64, Int64Atomics, GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformRotateKHR, Groups, GroupUniformArithmeticKHR, Int8, Int16, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_subgroup_rotate, SPV_KHR_uniform_group_instructions, SPV_KHR_no_integer_wrap_decoration, SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage]>, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @kernels {
    gpu.func @kernel(%out_last: memref<1xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0_i32 = arith.constant 0 : i32
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %last = scf.for %i_1 = %c0 to %c0 step %c1 iter_args(%carried = %c0_i32) -> (i32) {
        scf.yield %c0_i32 : i32
      }
      memref.store %last, %out_last[%c0] : memref<1xi32>
      gpu.return
    }
  }
  func.func @main(%out_last: memref<1xi32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out_last : memref<1xi32>)
    return
  }
}
