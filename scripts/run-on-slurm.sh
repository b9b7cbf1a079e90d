#!/usr/bin/env bash
# Solves a folder of tasks as a Slurm job array. See docs/several-machines.md.
set -euo pipefail
# shellcheck source=scripts/shards/common.sh
source "$(dirname "$(readlink -f "$0")")/shards/common.sh"

sbatch_options=()
job=

usage() {
  cat <<'TEXT'
Usage: run-on-slurm.sh [OPTION...] [-- RUNNER_ARGUMENT...]
Example: run-on-slurm.sh --directory tasks --sbatch --time=8:00:00 -- --minutes 10 --name night

The scratch folder must be on a disk that the nodes share.

  --sbatch OPTION      One option for sbatch, such as --partition=long; may be repeated
TEXT
  common_usage
}

engine_option() {
  [[ $1 == --sbatch ]] && sbatch_options+=("$2")
}

check_slurm() {
  local tool reply
  for tool in sbatch squeue scancel scontrol sinfo; do need "$tool" "package slurm-client"; done
  command -v scontrol >/dev/null || return 0
  if [[ $(timeout 20 scontrol ping 2>&1) != *" UP"* ]]; then
    missing+=("the Slurm controller does not answer")
  elif ! reply=$(submit --test-only 2>&1); then
    missing+=("Slurm would refuse the job: $reply")
  fi
}

# Slurm requeues only some losses, and after minutes, so this script makes every retry itself.
submit() {
  # shellcheck disable=SC2016 # The job expands it.
  sbatch --parsable --job-name=runner --no-requeue --cpus-per-task="$cores" "${sbatch_options[@]}" \
    "$@" --wrap 'exec bash job.sh "$SLURM_ARRAY_TASK_ID" >/dev/null'
}

# A controller that fails to answer has not thereby ended the job.
is_active() {
  local active
  active=$(squeue --me --noheader --format=%F --states=PD,CF,R,S) || return 0
  grep -qx "$job" <<<"$active"
}

# Merges each shard as it ends. The pauses lengthen, to spare the controller.
follow_job() {
  local pause=1 started=$SECONDS
  while [[ -z $stopped ]] && is_active; do
    merge_finished
    sleep "$pause" &
    wait $! || true
    pause=$((SECONDS - started > 900 ? 30 : 1 + (SECONDS - started) / 30))
  done
  [[ -z $stopped ]] || (cd "$bundle" && sh -c "$await_saving") || true
  merge_finished
}

stop_engine() {
  say "Stopping, and merging what the nodes have found."
  [[ -z $job ]] || scancel "$job" || true
}

read_options "$@"
check_request
check_slurm
stop_if_missing

pack_bundle
cpus=$(sinfo --noheader --format=%C | awk -F/ '{ total += $1 + $2 } END { print total + 0 }')
array_size=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }')
((array_size > 1)) || refuse "this cluster does not allow job arrays"
plan_shards $((cpus > cores ? cpus / cores : 1)) $((array_size - 1))

begin
for ((try = 1; try <= tries; try++)); do
  [[ -z $stopped && -n $(lost_shards) ]] || break
  job=$(submit --array="$(lost_shards)" --chdir="$bundle" --output=%A-%a.out) || break
  job=${job%%;*}
  say "Try $try is Slurm job $job."
  follow_job
  cat "$bundle/$job"-*.out >&2 2>/dev/null ||
    [[ -n $stopped ]] || say "warning: job $job left no output. Do the nodes share $scratch?"
done
conclude
