#!/usr/bin/env bash
# A whole `--exec` program: warpdiff conform --exec examples/exec.sh
# Its compiler is two passes of mlir-opt, and its device is warpdiff's interpreter. Put yours there.
set -euo pipefail

if [[ $1 == describe ]]; then
  echo '{"version": 1, "name": "the example (interpreted)", "subgroup_size": 16, "max_block_threads": 1024,
         "types": ["i8", "i16", "i32", "i64", "f16", "f32", "f64"]}'
  exit
fi

cd "$2"
mlir-opt-22 kernel.mlir --canonicalize --inline -o compiled.mlir || exit 3

mapfile -t flags < <(jq -r '
  "--entry=\(.module)::\(.kernel)", "--grid=\(.grid | join(","))", "--block=\(.block | join(","))",
  (.cluster // empty | "--cluster=\(join(","))"), "--dynamic-shared-memory=\(.dynamic_shared_memory)",
  (.arguments[] | "--arg=\(.input)")' launch.json)

# This writes out/argN.npy for each memref, and to stdout what the kernel prints.
exec "${WARPDIFF:-warpdiff}" run compiled.mlir --subgroup-size 16 --no-checks --out out "${flags[@]}"
