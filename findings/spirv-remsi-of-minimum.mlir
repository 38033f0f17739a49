// pipeline: --pass-pipeline='builtin.module(convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs))'
// subgroup-size: 8
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, Int64, Float16, Float64, Int64Atomics, GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformRotateKHR, Groups, GroupUniformArithmeticKHR, Int8, Int16, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_subgroup_rotate, SPV_KHR_uniform_group_instructions, SPV_KHR_no_integer_wrap_decoration, SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage]>, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @kernels {
    gpu.func @kernel(%in_1: memref<16xi16>, %out_remainder: memref<16xi16>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
      %c3_i16 = arith.constant 3 : i16
      %thread_x = gpu.thread_id x
      %x_1 = memref.load %in_1[%thread_x] : memref<16xi16>
      %remainder_1 = arith.remsi %x_1, %c3_i16 : i16
      memref.store %remainder_1, %out_remainder[%thread_x] : memref<16xi16>
      gpu.return
    }
  }
  memref.global "private" constant @contents_of_argument_0 : memref<16xi16> = dense<-32768>
  func.func @main(%in_1: memref<16xi16>, %out_remainder: memref<16xi16>) {
    %c16 = arith.constant 16 : index
    %c1 = arith.constant 1 : index
    %contents = memref.get_global @contents_of_argument_0 : memref<16xi16>
    memref.copy %contents, %in_1 : memref<16xi16> to memref<16xi16>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c16, %c1, %c1) args(%in_1 : memref<16xi16>, %out_remainder : memref<16xi16>)
    return
  }
}
