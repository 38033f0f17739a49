#!/usr/bin/env bash
# Prints the table in docs/conformance-matrix.md.
set -euo pipefail
warpdiff=${1:?usage: $0 WARPDIFF}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
titles=()

column() {
  local code=0
  titles+=("$1")
  "$warpdiff" conform "${@:2}" --format json >"$work/${#titles[@]}.json" || code=$?
  ((code <= 1)) || { jq -r .message "$work/${#titles[@]}.json" >&2; exit "$code"; }
}

passes() { echo "--pass-pipeline='builtin.module(gpu-kernel-outlining,$1)'"; }
ready='convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf'

column "Ours, sm_90" --target sm_90 --device emu
column "Ours, gfx942" --target gfx942 --device emu
column "MLIR's NVVM, sm_90" --device emu --pipeline "--gpu-lower-to-nvvm-pipeline='cubin-chip=sm_90 cubin-features=+ptx80'"
column "MLIR's ROCDL, gfx942" --pipeline \
  "$(passes "gpu.module($ready,convert-gpu-to-rocdl{chipset=gfx942 runtime=HIP},reconcile-unrealized-casts)")"
column "MLIR's SPIR-V, 8 lanes" --subgroup-size 8 --pipeline \
  "--pass-pipeline='builtin.module(convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs))'"

printf '| Op |'
printf ' %s |' "${titles[@]}"
printf '\n|---|%s\n' "$(printf -- '---|%.0s' "${titles[@]}")"
jq -rs '
  def cell: (.counts | add - .["not run"]) as $ran | .counts[.status] as $count
    | (if .status == "wrong" then "**wrong**" else .status end) + if $count < $ran then " (\($count) of \($ran))" else "" end;
  map(.matrix) | transpose[] | "| `\(.[0].op)` | \(map(cell) | join(" | ")) |"' "$work"/*.json
