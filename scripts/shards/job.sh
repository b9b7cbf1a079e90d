#!/usr/bin/env bash
# job.sh SHARD [END]: solves one shard, from inside a bundle that common.sh has packed, and prints
# the attempt's folder. In a night, END is when to stop, in seconds on the controller's clock.
# job.sh check: only checks that this machine sees the tasks that were sent.
#
# Each attempt has a store of its own, so it is harmless for an engine to run a shard twice. Its
# `finished` file comes last, and holds the shard's number and runner's exit code.
set -eo pipefail
shopt -s nullglob

shard=$1
end=$2
attempt=
bundle=$PWD
# Set once this attempt has all that the last one at its shard had found.
is_resumed=
declare runner shards list_digest deadline clock_ahead empty_shard
declare -a arguments only
# shellcheck source=/dev/null
source settings.sh
# shellcheck source=scripts/shards/records.sh
source records.sh

# A command line has a limit. With more left than this, the history alone puts those tasks first.
max_glob_bytes=100000
# The longest wait for the jobs that a queue starts together with this one.
max_settling=30

give_up() {
  echo "${attempt:+shard $shard on }$HOSTNAME: $1" | tee ${attempt:+"$attempt/failure"} >&2
  exit "${2:-2}"
}

call_runner() { (cd home && exec "$runner" "$@"); }

run_on_tasks() { call_runner --directory "$bundle/tasks" "${arguments[@]}" "$@"; }

# on_store COMMAND ARGUMENT...: runs one of runner's commands on this attempt's store.
on_store() {
  call_runner "$@" --directory "$bundle/tasks" --solutions "$bundle/$attempt/answers" </dev/null >/dev/null
}

# Shards are dealt from the list, so with another list some tasks would be in none of them.
check_list() {
  local digest
  digest=$(dry_run "$bundle" run_on_tasks "${only[@]}" | field list_digest) ||
    give_up "runner cannot list the tasks"
  [[ $digest == "$list_digest" ]] ||
    give_up "it sees other tasks than were sent: its list_digest is $digest, not $list_digest"
}

# Starts from the kept answers, and from what the last attempt at this shard has left here.
fill_store() {
  local mark copy last=
  for mark in attempts/"$shard".*/filled; do
    [[ -n $last && $last -nt $mark ]] || last=$mark
  done
  cp -Rp kept "$attempt/answers"
  if [[ -n $last ]]; then
    copy=$(mktemp -d)
    copy_results "${last%/*}/answers" "$copy" || true
    ! on_store merge "$copy" || is_resumed=1
    rm -rf "$copy"
  fi
  touch "$attempt/filled"
}

# Prints a JSON line for each trial in this attempt's store.
recorded_trials() {
  local id exported=$bundle/$attempt/exported
  for id in $(runs_in "$bundle/$attempt/answers" | field id); do
    ! on_store export "$id" --output "$exported" || cat "$exported/trials.jsonl"
    rm -rf "$exported"
  done
}

# Narrows the selection to the tasks that earlier attempts did not see through.
leave_out_done_tasks() {
  local glob
  [[ -n $is_resumed ]] || return 0
  recorded_trials | sed -E '/"ending":"(quick|cancelled)"|"failure":"/d' | task_names >"$attempt/done"
  [[ -s $attempt/done ]] || return 0
  awk -v shard="$shard" -v shards="$shards" 'FNR == NR { done[$0]; next }
    (FNR - shard) % shards == 0 && !($0 in done)' "$attempt/done" list >"$attempt/left"
  (($(wc -c <"$attempt/left") <= max_glob_bytes)) || return 0
  selection=()
  [[ -s $attempt/left ]] || selection=(--shard "$empty_shard" "${only[@]}")
  # JSON's escapes are a glob's too, but for control characters; meanwhile a double slash parts a
  # backslash in a name from the letter after it.
  while IFS= read -r glob; do selection+=("--only=$glob"); done < <(
    LC_ALL=C sed -E 's,\\\\,\\\\//,g; s,[][*?{}],\\&,g; s,\\(u....|[bfnrt]),?,g; s,\\\\//,\\\\,g' \
      "$attempt/left"
  )
}

seconds_until() { echo $(($1 + clock_ahead - $(date +%s))); }

# Prints this job's part of the night: all of it, unless other shards wait in the queue for a turn.
share_of_night() {
  local began=$SECONDS waited turns share waiting running
  while :; do
    waiting=(queued/*) running=(attempts/*/running) waited=$((SECONDS - began))
    turns=$((1 + (${#waiting[@]} + ${#running[@]} - 1) / ${#running[@]}))
    share=$((($(seconds_until "$deadline") + turns - 1) / turns))
    ((${#waiting[@]} && waited < max_settling && waited <= share / 10)) || break
    sleep 1
  done
  echo "$share"
}

limit_to_night() {
  local seconds
  if [[ -n $end ]]; then seconds=$(seconds_until "$end"); else seconds=$(share_of_night); fi
  ((seconds > 0)) || give_up "its time had passed before it could start"
  selection+=(--hours "$((seconds * 1000000 / 3600))e-6")
}

# Leaves only what has to travel back.
drop_unchanged() {
  # Without its purchases, the merge would refuse an answer.
  find "$attempt/answers" -type f ! -newer packed ! -iname '*.buy' ! -name store.db -delete
}

[[ $shard != check ]] || { check_list && exit; }
attempt=$(mktemp -d "attempts/$shard.XXXXXX")
touch "$attempt/running"
trap 'rm -f "$attempt/running"' EXIT
rm -f "queued/$shard"
check_list
fill_store
selection=(--shard "$shard/$shards" "${only[@]}")
if [[ -n $deadline ]]; then limit_to_night; else leave_out_done_tasks; fi

# Engines signal the whole job, and kill the rest once this script ends. So it outlasts runner.
trap : HUP TERM
code=0
run_on_tasks --solutions "$bundle/$attempt/answers" --quiet "${selection[@]}" \
  </dev/null >"$attempt/log" 2>&1 || code=$?
rm -f "$attempt/running"

# Exit code 1 is a fault in a task, which another try would only repeat.
((code <= 1)) || give_up "runner exited with $code"$'\n'"$(tail -n 5 "$attempt/log")" "$code"
drop_unchanged
echo "$shard $code" >"$attempt/finishing"
mv "$attempt/finishing" "$attempt/finished"
echo "$attempt"
