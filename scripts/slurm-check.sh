#!/usr/bin/env bash
# Tries slurm-campaign.sh on the cluster at hand: `make slurm` runs this under slurm-local.sh.
set -euo pipefail
warpdiff=$(realpath "${1:?usage: $0 WARPDIFF}")
campaign=$(realpath "$(dirname "$0")/slurm-campaign.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "slurm-check: $1" >&2
  tail -n 20 ./*/*.log >&2
  exit 1
}

# Each name would fall apart in a shell or in one of Slurm's patterns.
awkward=$'a "b" \'c\' $(touch ran) `touch ran` ; * %j \\ ,d'
out="out $awkward" compiler="./opt $awkward"
cat >"$compiler" <<'END'
#!/bin/sh
case "$*" in
  *--cse*) mlir-opt-22 "$@" --llvm-request-c-wrappers | sed s/arith.maxsi/arith.minsi/ ;;
  *) exec mlir-opt-22 "$@" ;;
esac
END
chmod +x "$compiler"
subject=(--pipeline '--cse --symbol-dce' --mlir-opt "$compiler" --profile arithmetic --threads 1)
submit() { "$campaign" --shards 2 --out "$out" --warpdiff "$warpdiff" --wait "$@"; }

# What must not depend on how a campaign was divided.
essence() {
  python3 -c '
import json, sys
it = json.load(sys.stdin)
print(it["counts"]["cases"], it["counts"], it["coverage"], sorted((f["key"], f["hits"]) for f in it["findings"]))'
}

echo "An endless campaign meets its time limit"
code=0
submit --sbatch --time=2 --sbatch --signal=B:TERM@110 --report --format=json -- "${subject[@]}" >first.json || code=$?
((code != 2)) || fail "the report failed: $(cat first.json)"
for shard in 1 2; do
  grep -q interrupted "$out/shard-$shard.log" || fail "shard $shard did not end in good order"
done

# One shard may be far ahead of the other.
read -r finished _ < <(essence <first.json)
cases=$((2 * finished + 400))
echo "It did $finished programs, and resumes up to $cases"
code=0
submit --report --format=json -- "${subject[@]}" --cases "$cases" >merged.json || code=$?
((code == 1)) || fail "the planted fault should give exit code 1, not $code"
[[ -s $out/report.html && ! -e ran ]] || fail "there is no page, or a shell read an argument"

echo "One run does the same programs"
"$warpdiff" fuzz "${subject[@]}" --cases "$cases" --out whole --format json >whole.json || true
essence <merged.json >merged.txt
essence <whole.json >whole.txt
cmp merged.txt whole.txt || fail "the shards differ from one run: $(diff merged.txt whole.txt | cut -c -300)"
echo "ok: two shards of $cases programs, interrupted and resumed, equal one run"
