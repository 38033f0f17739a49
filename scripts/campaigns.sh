#!/usr/bin/env bash
# Fuzzes each GPU pass and lowering of mlir-opt-22, and the general passes that run on device code.
# Each campaign gets a folder in DIR, and resumes there. Names choose some of them.
set -euo pipefail
usage="usage: $0 WARPDIFF DIR SECONDS [NAME...]"
warpdiff=${1:?$usage} out=${2:?$usage} seconds=${3:?$usage}
chosen=("${@:4}")
mkdir -p "$out"

campaign() {
  local name=$1 code=0
  [[ ${#chosen[@]} == 0 || " ${chosen[*]} " == *" $name "* ]] || return 0
  "$warpdiff" fuzz --out "$out/$name" --time "$seconds" --pipeline "${@:2}" >"$out/$name.log" || code=$?
  ((code == 0 || code == 1 || code == 3)) || exit "$code"
  echo "$name: $(tail -n 1 "$out/$name.log")"
}

passes() { echo "--pass-pipeline='builtin.module($1)'"; }
lowering() { passes "gpu.module($1,reconcile-unrealized-casts)"; }

# The lowerings to LLVM split blocks, which an scf op cannot hold, and leave vectors and views to others.
ready='convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf'
spirv='spirv.module(spirv-lower-abi-attrs,spirv-update-vce'

campaign outlining --gpu-kernel-outlining
campaign sink-index --gpu-launch-sink-index-computations
campaign async-region '--gpu-kernel-outlining --gpu-async-region'
campaign decompose-memrefs --gpu-decompose-memrefs
campaign eliminate-barriers --gpu-eliminate-barriers
campaign parallel-loops '--gpu-map-parallel-loops --convert-parallel-loops-to-gpu'
campaign innermost-loops '--gpu-map-parallel-loops=mapping-policy=innermost-first --convert-parallel-loops-to-gpu'
campaign affine-loops "$(passes 'func.func(convert-affine-for-to-gpu)')"
campaign vector-to-gpu --convert-vector-to-gpu
campaign gpu-rewrite --test-gpu-rewrite
campaign reduce-to-shuffles --test-gpu-subgroup-reduce-lowering=expand-to-shuffles
campaign reduce-to-dpp "--test-gpu-subgroup-reduce-lowering='expand-to-shuffles target=gfx942'"
campaign warp-to-if --test-vector-warp-distribute=rewrite-warp-ops-to-scf-if
campaign warp-distribute "--test-vector-warp-distribute='hoist-uniform distribute-transfer-write propagate-distribution'"
campaign emulate-atomics --amdgpu-emulate-atomics=chipset=gfx803
campaign masked-loads --amdgpu-maskedload-to-load
campaign arith-to-amdgpu --convert-arith-to-amdgpu=chipset=gfx942
campaign amdgpu-to-rocdl --convert-amdgpu-to-rocdl=chipset=gfx942
campaign math-to-rocdl --convert-math-to-rocdl=chipset=gfx942

campaign nvvm "$(lowering "$ready,convert-gpu-to-nvvm")"
campaign nvvm-optimized "$(lowering "$ready,convert-gpu-to-nvvm,llvm-optimize-for-nvvm-target")"
campaign nvvm-pipeline "--gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'"
campaign rocdl-wave32 "$(lowering "$ready,convert-gpu-to-rocdl{chipset=gfx1100 runtime=HIP}")"
campaign rocdl-wave64 "$(lowering "$ready,convert-gpu-to-rocdl{chipset=gfx942 runtime=HIP}")"
campaign llvm-spv "$(lowering "convert-gpu-to-llvm-spv{use-64bit-index=true},$ready,convert-to-llvm")" --subgroup-size 16
campaign spirv "$(passes "convert-gpu-to-spirv,$spirv)")" --subgroup-size 8
campaign spirv-optimized "$(passes "convert-gpu-to-spirv,$spirv,canonicalize,spirv-canonicalize-gl,spirv-rewrite-inserts,spirv-webgpu-prepare)")" --subgroup-size 8
campaign host-to-llvm "$(passes "gpu-kernel-outlining,func.func(gpu-async-region),$ready,gpu.module(convert-gpu-to-nvvm),gpu-to-llvm,reconcile-unrealized-casts")"

campaign canonicalize --canonicalize
campaign cse --cse
campaign sink --control-flow-sink
campaign licm --loop-invariant-code-motion
campaign sccp --sccp
campaign int-ranges --int-range-optimizations
campaign int-narrowing --arith-int-range-narrowing=int-bitwidths-supported=8,16,32
campaign unsigned --arith-unsigned-when-equivalent
campaign inline --inline
campaign mem2reg '--sroa --mem2reg'
campaign fold-views --fold-memref-alias-ops
campaign expand-views --expand-strided-metadata
campaign loop-tiling --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4,2
campaign forall-to-parallel --scf-forall-to-parallel
