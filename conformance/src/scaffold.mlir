{%- set prologue -%}
{%- for number in [0, 1, 2, 3, 4, 8, 16] %}
%c{{ number }} = arith.constant {{ number }} : index
%i{{ number }} = arith.constant {{ number }} : i32
{%- endfor %}
%S = arith.constant {{ S }} : i32
%minus_one = arith.constant -1{{ "" if T[0] == "i" else ".0" }} : !t
{%- endset -%}
!t = {{ T }}
!buffer = memref<{{ size }}x!t>
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.6,
    [Shader, Int8, Int16, Int64, Float16, Float64, Int64Atomics, StorageBuffer8BitAccess, StorageBuffer16BitAccess,
     Groups, GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformClustered,
     GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformRotateKHR, GroupUniformArithmeticKHR,
     CooperativeMatrixKHR],
    [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage, SPV_KHR_subgroup_rotate,
     SPV_KHR_uniform_group_instructions, SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<subgroup_size = {{ S }}>>} {
{%- if in_kernel %}
  gpu.module @kernels {
    gpu.func @kernel(%in: !buffer, %out: !buffer) {{ attributions }} kernel
        attributes { {{- attributes ~ ", " if attributes else "" }}spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = {{ block }}>} {
{{- prologue | indent(6) }}
{%- for name, op, sizes in [("l", "thread_id", block), ("b", "block_id", grid)] %}
      %{{ name }}_x = gpu.{{ op }} x
      %{{ name }}_y = gpu.{{ op }} y
      %{{ name }}_z = gpu.{{ op }} z
      %{{ name }}_width = arith.constant {{ sizes[0] }} : index
      %{{ name }}_height = arith.constant {{ sizes[1] }} : index
      %{{ name }}_planes = arith.muli %{{ name }}_z, %{{ name }}_height : index
      %{{ name }}_row = arith.addi %{{ name }}_planes, %{{ name }}_y : index
      %{{ name }}_rows = arith.muli %{{ name }}_row, %{{ name }}_width : index
      %{{ name }} = arith.addi %{{ name }}_rows, %{{ name }}_x : index
{%- endfor %}
      %n = arith.constant {{ n }} : index
      %start = arith.muli %b, %n : index
      %t = arith.addi %start, %l : index
      %l_word = arith.index_cast %l : index to i32
      %k = arith.remui %l_word, %S : i32
      %x = memref.load %in[%t] : !buffer

      {{ body | indent(6) }}
{% if has_result %}
      memref.store %r, %out[%t] : !buffer
{%- endif %}
      gpu.return
    }
  }
{%- endif %}
  func.func @main(%in: !buffer, %out: !buffer) {
{%- if in_kernel %}
{%- set levels = ([("clusters", cluster)] if cluster else []) + [("blocks", grid), ("threads", block)] %}
{%- for level, sizes in levels %}{% for size in sizes %}
    %{{ level }}_{{ loop.index }} = arith.constant {{ size }} : index
{%- endfor %}{% endfor %}
    %bytes = arith.constant {{ dynamic or 0 }} : i32
    gpu.launch_func @kernels::@kernel
{%- for level, sizes in levels %} {{ level }} in (%{{ level }}_1, %{{ level }}_2, %{{ level }}_3){% endfor %}
        {{ "dynamic_shared_memory_size %bytes " if dynamic else "" }}args(%in : !buffer, %out : !buffer)
{%- else %}
{{- prologue | indent(4) }}

    {{ body | indent(4) }}
{% endif %}
    return
  }
}
