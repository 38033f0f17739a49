#!/usr/bin/env bash
# Fills fuzz/corpus from the project's own tests: their files, what compilers make of those, and
# the programs that the tests write as they run.
set -euo pipefail
cd "$(dirname "$0")/.."
export WARPDIFF_FUZZ_CORPUS=$PWD/fuzz/corpus WARPDIFF_LLVM=${CARGO_TARGET_DIR:-$PWD/target}/debug/warpdiff-llvm

cargo build --locked --bin warpdiff-llvm
cargo run --locked -p warpdiff-fuzz --no-default-features --example seed
cargo test --locked --quiet -p warpdiff -p warpdiff-device --test cli --test emu
for folder in fuzz/corpus/*; do
  echo "$folder: $(find "$folder" -name 'seed-*' | wc -l) seeds"
done
