//! The optional parts of Vulkan, and the SPIR-V capabilities that each allows.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use rspirv::spirv::Capability;

/// What the driver fills in, and is then given back to turn all of it on.
#[derive(Default)]
pub struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub size_control: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    float_sums: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    float_ends: vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'static>,
    dot: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    rotate: vk::PhysicalDeviceShaderSubgroupRotateFeaturesKHR<'static>,
    matrix: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
}

impl Features {
    /// Links the structures that the device has, and gives the extensions among them.
    pub fn chain(
        &mut self,
        has: impl Fn(&CStr) -> bool,
    ) -> (vk::PhysicalDeviceFeatures2<'_>, Vec<&'static CStr>) {
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 6] = [
            (ext::subgroup_size_control::NAME, &mut self.size_control),
            (ext::shader_atomic_float::NAME, &mut self.float_sums),
            (ext::shader_atomic_float2::NAME, &mut self.float_ends),
            (khr::shader_integer_dot_product::NAME, &mut self.dot),
            (khr::shader_subgroup_rotate::NAME, &mut self.rotate),
            (khr::cooperative_matrix::NAME, &mut self.matrix),
        ];
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut self.v11)
            .push_next(&mut self.v12);
        let mut names = Vec::new();
        for (name, features) in optional.into_iter().filter(|(name, _)| has(name)) {
            chain = chain.push_next(features);
            names.push(name);
        }
        (chain, names)
    }

    pub fn capabilities(&self, subgroup: vk::SubgroupFeatureFlags) -> Vec<u32> {
        use Capability as C;
        use vk::SubgroupFeatureFlags as S;
        let Self { core, v11, v12, float_sums, float_ends, dot, .. } = self;
        let in_subgroup = |operations| u32::from(subgroup.contains(operations));
        let allowed = [
            (C::Shader, vk::TRUE),
            (C::Matrix, vk::TRUE),
            (C::Int8, v12.shader_int8),
            (C::Int16, core.shader_int16),
            (C::Int64, core.shader_int64),
            (C::Float16, v12.shader_float16),
            (C::Float64, core.shader_float64),
            (C::StorageBuffer8BitAccess, v12.storage_buffer8_bit_access),
            (C::UniformAndStorageBuffer8BitAccess, v12.uniform_and_storage_buffer8_bit_access),
            (C::StorageBuffer16BitAccess, v11.storage_buffer16_bit_access),
            (C::UniformAndStorageBuffer16BitAccess, v11.uniform_and_storage_buffer16_bit_access),
            (C::VariablePointers, v11.variable_pointers),
            (C::VariablePointersStorageBuffer, v11.variable_pointers_storage_buffer),
            (C::VulkanMemoryModel, v12.vulkan_memory_model),
            (C::VulkanMemoryModelDeviceScope, v12.vulkan_memory_model_device_scope),
            (C::Int64Atomics, v12.shader_buffer_int64_atomics),
            (C::AtomicFloat16AddEXT, float_ends.shader_buffer_float16_atomic_add),
            (C::AtomicFloat32AddEXT, float_sums.shader_buffer_float32_atomic_add),
            (C::AtomicFloat64AddEXT, float_sums.shader_buffer_float64_atomic_add),
            (C::AtomicFloat16MinMaxEXT, float_ends.shader_buffer_float16_atomic_min_max),
            (C::AtomicFloat32MinMaxEXT, float_ends.shader_buffer_float32_atomic_min_max),
            (C::AtomicFloat64MinMaxEXT, float_ends.shader_buffer_float64_atomic_min_max),
            (C::DotProduct, dot.shader_integer_dot_product),
            (C::DotProductInputAll, dot.shader_integer_dot_product),
            (C::DotProductInput4x8Bit, dot.shader_integer_dot_product),
            (C::DotProductInput4x8BitPacked, dot.shader_integer_dot_product),
            (C::GroupNonUniform, in_subgroup(S::BASIC)),
            (C::GroupNonUniformVote, in_subgroup(S::VOTE)),
            (C::GroupNonUniformArithmetic, in_subgroup(S::ARITHMETIC)),
            (C::GroupNonUniformBallot, in_subgroup(S::BALLOT)),
            (C::GroupNonUniformShuffle, in_subgroup(S::SHUFFLE)),
            (C::GroupNonUniformShuffleRelative, in_subgroup(S::SHUFFLE_RELATIVE)),
            (C::GroupNonUniformClustered, in_subgroup(S::CLUSTERED)),
            (C::GroupNonUniformQuad, in_subgroup(S::QUAD)),
            (C::GroupNonUniformRotateKHR, self.rotate.shader_subgroup_rotate),
            (C::CooperativeMatrixKHR, self.matrix.cooperative_matrix),
        ];
        allowed.into_iter().filter(|&(_, has)| has != vk::FALSE).map(|(it, _)| it as u32).collect()
    }
}
