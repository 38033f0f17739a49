#!/usr/bin/env bash
# Submits a campaign as a Slurm job array, and its report as a job that follows it.
# Slurm runs a copy of this script for each of those jobs. Arguments travel as arguments all the
# way, so no shell ever reads them again.
set -euo pipefail

usage() {
  cat <<END
usage: $0 --shards N --out DIR [OPTION]... -- FLAGS OF \`warpdiff fuzz\`...

  --shards N          The number of tasks. Task I writes DIR/shard-I and DIR/shard-I.log
  --out DIR           A folder that every node sees. It gets report.html and report.log too
  --warpdiff PROGRAM  The default is warpdiff on PATH
  --sbatch OPTION     One option for sbatch, such as --time=60 or --cpus-per-task=16. Repeatable
  --report WORD       One word for \`warpdiff report\`, such as --known=known.txt. Repeatable
  --wait              Wait for the report, show it, and exit with its code

The same command again resumes the shards.
END
}

give_up() {
  printf 'slurm-campaign: %s\n' "$1" >&2
  exit 2
}

# In a job, the arguments are ROLE DIR N PROGRAM [ARG]... The program
# takes the shell's place, and so gets its signals.
# Slurm's own --output would read % and \ in the log's path as a pattern.
case ${1:-} in
  --as-shard)
    shard=$2/shard-$SLURM_ARRAY_TASK_ID
    exec "$4" fuzz --shard "$SLURM_ARRAY_TASK_ID/$3" --out "$shard" "${@:5}" >>"$shard.log" 2>&1
    ;;
  --as-report)
    folders=()
    for ((number = 1; number <= $3; number++)); do folders+=("$2/shard-$number"); done
    exec "$4" report "${folders[@]}" -o "$2/report.html" "${@:5}" >"$2/report.log" 2>&1
    ;;
esac

shards='' out='' program=warpdiff wait='' sbatch_options=() report_words=()
while (($#)) && [[ $1 != -- ]]; do
  case $1 in
    --help | -h) usage && exit ;;
    --wait) wait=1 && shift && continue ;;
    --shards | --out | --warpdiff | --sbatch | --report) (($# > 1)) || give_up "$1 needs a value" ;;
    *) give_up "$1 is no option of this script; the flags of \`warpdiff fuzz\` go after --" ;;
  esac
  case $1 in
    --shards) shards=$2 ;;
    --out) out=$2 ;;
    --warpdiff) program=$2 ;;
    --sbatch) sbatch_options+=("$2") ;;
    --report) report_words+=("$2") ;;
  esac
  shift 2
done
[[ -n $shards && -n $out && $# -gt 1 ]] || give_up "$(usage)"
shift
[[ $shards =~ ^[1-9][0-9]{0,6}$ ]] || give_up "--shards takes a number from 1, not '$shards'"
for option in "${sbatch_options[@]}"; do
  # sbatch would take any other word for the script to run.
  [[ $option == -* ]] || give_up "--sbatch takes an option with its value in one word, not '$option'"
done
command -v sbatch >/dev/null || give_up "sbatch is not on PATH"
found=$(type -P -- "$program") || give_up "cannot find '$program'; name it with --warpdiff"
mkdir -p -- "$out" || exit 2
# Jobs start in this folder, but a relative name might pass for a flag.
[[ $out == /* ]] || out=./$out

submit() {
  local job
  job=$(sbatch --parsable --output=/dev/null "$@") || give_up "sbatch did not take the job"
  echo "${job%%;*}"
}

# The signal comes early enough for a shard to finish the finding that it is writing.
array=$(submit --job-name=warpdiff-fuzz --signal=B:TERM@60 "${sbatch_options[@]}" \
  --array="1-$shards" "$0" --as-shard "$out" "$shards" "$found" "$@")
echo "job $array runs $shards shards; their logs are in $out" >&2

# After any end: a shard that has findings exits with 1, which Slurm calls a failure.
report=(--job-name=warpdiff-report "${sbatch_options[@]}" --dependency="afterany:$array"
  "$0" --as-report "$out" "$shards" "$found" "${report_words[@]}")
if [[ -z $wait ]]; then
  job=$(submit "${report[@]}")
  echo "job $job will then write $out/report.html" >&2
  exit
fi
rm -f -- "$out/report.log"
code=0
sbatch --quiet --wait --output=/dev/null "${report[@]}" >/dev/null || code=$?
cat -- "$out/report.log" || give_up "the report's job did not run"
exit "$code"
