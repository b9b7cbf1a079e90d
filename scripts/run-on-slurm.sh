#!/usr/bin/env bash
# Solves a folder of tasks as a Slurm job array. See docs/several-machines.md.
set -euo pipefail
# shellcheck source=scripts/shards/common.sh
source "$(dirname "$(readlink -f "$0")")/shards/common.sh"

sbatch_options=()
# The clusters that sbatch may choose from; empty for the local one.
clusters=${SBATCH_CLUSTERS:-${SLURM_CLUSTERS:-}}
# By job, as sbatch names it (ID or ID;CLUSTER): its shards. A job is here until it has ended.
declare -A jobs=()
# By shard: set while Slurm has it, in the queue or on a node.
live=()
# How long after the night's end a job may take to save, before it is cancelled.
grace=60
# These would hide jobs from squeue and scancel.
unset "${!SQUEUE_@}" "${!SCANCEL_@}"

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

find_clusters() {
  local option previous=
  for option in "${sbatch_options[@]}"; do
    case $previous$option in
      -M | --cluster | --clusters) previous=-M && continue ;;
      --cluster=* | --clusters=*) clusters=${option#*=} ;;
      -M*) clusters=${option#-M} ;;
    esac
    previous=
  done
}

# scontrol asks one cluster only.
control() {
  local first=${clusters%%,*}
  [[ $first != all ]] || first=
  timeout 20 scontrol ${first:+"--clusters=$first"} "$@"
}

check_slurm() {
  local tool reply
  for tool in sbatch squeue scancel scontrol sinfo; do need "$tool" "package slurm-client"; done
  command -v scontrol >/dev/null || return 0
  if [[ $(control ping 2>&1) != *" UP"* ]]; then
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

# about JOB COMMAND...: runs a command on the job's own cluster.
about() {
  if [[ $1 == *\;* ]]; then "$2" "--clusters=${1#*;}" "${@:3}"; else "${@:2}"; fi
}

# Prints the shards of a job that have not ended. Naming the job shows it in a hidden partition too.
live_shards() {
  local reply shard state
  if ! reply=$(about "$1" squeue --jobs="${1%%;*}" --states=all --array --noheader --format='%K %T' 2>&1); then
    # A controller that fails to answer has not thereby ended the job.
    [[ $reply == *"Invalid job id"* ]] || echo "${jobs[$1]}"
    return
  fi
  while read -r shard state; do
    case ${state:-$shard} in
      '' | BOOT_FAIL | CANCELLED | COMPLETED | DEADLINE | FAILED | NODE_FAIL) ;;
      OUT_OF_MEMORY | PREEMPTED | REVOKED | TIMEOUT) ;;
      *) if [[ -n $state && $shard =~ ^[0-9]+$ ]]; then echo "$shard"; else echo "${jobs[$1]}"; fi ;;
    esac
  done < <(grep -vE '^(CLUSTER|squeue): ' <<<"$reply")
}

# Finds out which shards are live, and shows the output of each job that has ended.
poll() {
  local job shard found
  live=()
  for job in "${!jobs[@]}"; do
    found=$(live_shards "$job")
    for shard in $found; do live[shard]=1; done
    [[ -z $found ]] || continue
    unset 'jobs[$job]'
    cat "$bundle/${job%%;*}"-*.out >&2 2>/dev/null || ! may_start ||
      say "warning: job ${job%%;*} left no output. Do the nodes share $scratch?"
  done
}

# Submits the shards that have not finished and are not live, as one array. Fails if Slurm refuses.
submit_open_shards() {
  local shard job open=()
  for shard in $(open_shards); do [[ -n ${live[shard]:-} ]] || open+=("$shard"); done
  ((${#open[@]})) || return 0
  (cd "$bundle/queued" && touch "${open[@]}")
  job=$(submit --array="$(IFS=, && echo "${open[*]}")" --chdir="$bundle" --output=%A-%a.out) || return
  jobs[$job]=${open[*]}
  count_tries "${open[@]}"
  say "Try ${tried[open[0]]} is Slurm job ${job%%;*}."
}

# Jobs share out a night by these marks, and one that was killed leaves its own behind.
clear_marks() {
  local mark shard
  for mark in "$bundle"/queued/* "$bundle"/attempts/*/running; do
    shard=${mark#"$bundle"/*/}
    [[ ! -e $mark || -n ${live[${shard%%.*}]:-} ]] || rm -f "$mark"
  done
}

# cancel [OPTION...]
cancel() {
  local job
  for job in "${!jobs[@]}"; do about "$job" scancel "$@" "${job%%;*}" || true; done
}

# Merges each shard as it ends, and submits again what is lost. The pauses lengthen, to spare the
# controller.
run_shards() {
  local pause left started=$SECONDS
  while [[ -z $stopped ]]; do
    poll
    merge_finished
    clear_marks
    ! may_start || submit_open_shards || true
    ((${#jobs[@]})) || break
    pause=$((SECONDS - started > 900 ? 30 : 1 + (SECONDS - started) / 30))
    if [[ -n $deadline ]]; then
      left=$(seconds_left)
      ((left > 0)) || cancel --state=PENDING
      ((left > -grace)) || break
      ((pause <= left)) || pause=$((left > 1 ? left : 1))
    fi
    sleep "$pause" &
    wait $! || true
  done
  ((${#jobs[@]})) || return 0
  cancel
  (cd "$bundle" && sh -c "$await_saving") || true
}

stop_engine() {
  say "Stopping, and merging what the nodes have found."
}

read_options "$@"
find_clusters
check_request
check_slurm
stop_if_missing

pack_bundle
cpus=$(sinfo ${clusters:+"--clusters=$clusters"} --all --noheader --format=%C |
  awk -F/ '{ total += $1 + $2 } END { print total + 0 }')
array_size=$(control show config | awk '$1 == "MaxArraySize" { print $3 }')
((array_size > 1)) || refuse "this cluster does not allow job arrays"
plan_shards $((cpus > cores ? cpus / cores : 1)) $((array_size - 1))

begin
run_shards
conclude
