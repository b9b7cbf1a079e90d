#!/usr/bin/env bash
# Solves a folder of tasks on several ssh hosts, with GNU parallel. See docs/several-machines.md.
set -euo pipefail
# shellcheck source=scripts/shards/common.sh
source "$(dirname "$(readlink -f "$0")")/shards/common.sh"

ssh=ssh
hosts=()
# The reachable hosts' names, and how many shards each runs at once.
names=()
host_slots=()
# Those that take part now, as GNU parallel's arguments, and their slots in all.
logins=()
slots=0

usage() {
  cat <<'TEXT'
Usage: run-over-ssh.sh --hosts LIST [OPTION...] [-- RUNNER_ARGUMENT...]
Example: run-over-ssh.sh --hosts alpha,8/me@beta,: --directory tasks -- --minutes 10 --name night

  --hosts LIST         With commas between. N/HOST uses N of its cores; : is this machine.
  --ssh COMMAND        How to log in, such as 'ssh -F my.config'; default: ssh
TEXT
  common_usage
}

engine_option() {
  local listed
  case $1 in
    --hosts) IFS=, read -ra listed <<<"$2" && hosts+=("${listed[@]}") ;;
    --ssh) ssh=$2 ;;
    *) return 1 ;;
  esac
}

# on HOST SCRIPT: runs a POSIX shell script in the host's home folder. The login shell may be csh,
# which takes neither a line break nor a ! in quotes.
on() {
  local quote="'\\''"
  if [[ $1 == : ]]; then
    (cd && sh -c "$2")
  else
    sh -c "$ssh \"\$@\"" ssh -- "$1" "sh -c '${2//\'/$quote}'"
  fi
}

check_host() {
  local name=${1#*/} survey tool host_cores
  # shellcheck disable=SC2016 # The host expands these.
  local lacks='for tool in bash perl tar; do command -v $tool >/dev/null || echo $tool; done'
  if ! survey=$(on "$name" "$lacks; nproc 2>/dev/null || getconf _NPROCESSORS_ONLN" </dev/null); then
    missing+=("$name cannot be reached, or wants a password")
    return
  fi
  for tool in bash perl tar; do
    ! grep -qx "$tool" <<<"$survey" || missing+=("$tool is not installed on $name")
  done
  host_cores=${survey##*$'\n'}
  [[ $1 != */* ]] || host_cores=${1%%/*}
  if [[ ! $host_cores =~ ^[1-9][0-9]*$ ]] || ((host_cores < cores)); then
    missing+=("$name has $host_cores cores, and a shard needs $cores")
    return
  fi
  names+=("$name")
  host_slots+=($((host_cores / cores)))
}

# enlist TEST...: takes the hosts for whose names the command succeeds.
enlist() {
  local index
  logins=() slots=0
  for index in "${!names[@]}"; do
    "$@" "${names[index]}" || continue
    logins+=(--sshlogin "${host_slots[index]}/${names[index]}")
    slots=$((slots + host_slots[index]))
  done
}

# Tells a host how far its clock is ahead of ours. The delay of the reply makes it end early, if at all.
set_clock() {
  local time
  time=$(on "$1" 'date +%s' </dev/null) && [[ $time =~ ^[0-9]+$ ]] &&
    on "$1" "echo clock_ahead=$((time - $(date +%s))) >>$remote/settings.sh" </dev/null
}

send_bundle() {
  local version expected
  expected=$("$runner" --version)
  if ! tar -cf - -C "$bundle" . | on "$1" "mkdir -p $remote && tar -xof - -C $remote"; then
    missing+=("the tasks cannot be copied to the home folder on $1")
  elif ! version=$(on "$1" "cd $remote/home && bash -c '. ../settings.sh && \"\$runner\" --version'"); then
    missing+=("runner does not start on $1: install it there, and name it with --remote-runner")
  elif [[ $version != "$expected" ]]; then
    missing+=("$1 has $version, but this machine has $expected")
  elif ! on "$1" "cd $remote && bash job.sh check"; then
    missing+=("$1 sees other tasks than were sent; its disk may not keep their names")
  fi
}

remove_from_hosts() {
  local name
  for name in "${names[@]}"; do on "$name" "rm -rf $remote" </dev/null || true; done
}

# GNU parallel starts no more jobs after SIGHUP, even under nohup. So the signal is blocked for it.
exec_deaf_to_hangups() {
  exec perl -MPOSIX -e 'sigprocmask(SIG_BLOCK, POSIX::SigSet->new(SIGHUP)); exec @ARGV' -- "$@"
}

# run_shards END TRIES SHARD...: each job prints its attempt as an archive, which is merged as soon as
# it is whole. END is empty unless it is a night.
run_shards() {
  local archive archives spool
  local job="cd && cd $remote && attempt=\$(bash job.sh {} $1) && tar -cf - \$attempt && rm -r \$attempt"
  spool=$(mktemp -d)
  exec {archives}< <(
    exec_deaf_to_hangups parallel --plain --ssh "$ssh" "${logins[@]}" --sshdelay 0.1 \
      --tmpdir "$spool" --files --retries "$2" "sh -c '$job'" \
      :::: <(printf '%s\n' "${@:3}") </dev/null
  )
  engine=$!
  while IFS= read -r -u "$archives" archive; do
    if tar -tf "$archive" >/dev/null 2>&1; then tar -xof "$archive" -C "$bundle" || true; fi
    rm -f "$archive"
    merge_finished
  done
  exec {archives}<&-
  engine=
  rm -rf "$spool"
}

# Each turn fills the slots of the hosts that still answer, for an equal part of the time left.
run_night() {
  local open turns
  while mapfile -t open < <(open_shards) && ((${#open[@]})) && may_start; do
    enlist set_clock
    if ((slots == 0)) || ! may_start; then break; fi
    turns=$(((${#open[@]} + slots - 1) / slots))
    open=("${open[@]:0:slots}")
    count_tries "${open[@]}"
    run_shards $((deadline - $(seconds_left) * (turns - 1) / turns)) 1 "${open[@]}"
  done
}

run_all() {
  local open
  mapfile -t open < <(open_shards)
  # A dead host fails a job at once, so each host may use up a try without doing any work.
  run_shards "" $((tries * ${#names[@]})) "${open[@]}"
}

stop_engine() {
  say "Stopping, and fetching what the hosts have found."
  kill "${engine:-}" 2>/dev/null || true
}

# Fetches what unfinished attempts have saved. A host's folder goes only once that is here.
salvage() {
  local name
  # A stopped job hears of it when its connection ends.
  local fetch="[ -d $remote ] || exit 0; cd $remote && ${stopped:+$await_saving &&} tar -cf - attempts"
  for name in "${names[@]}"; do
    if on "$name" "$fetch" </dev/null >"$bundle/salvage.tar" &&
      { [[ ! -s $bundle/salvage.tar ]] || tar -xof "$bundle/salvage.tar" -C "$bundle"; }; then
      on "$name" "rm -rf $remote" </dev/null || true
    else
      say "warning: $name is lost. Any answers that it had not sent are in ~/$remote/attempts there."
    fi
  done
  # GNU parallel does not pass on why a job failed.
  cat "$bundle"/attempts/*/failure 2>/dev/null | awk '!shown[$0]++' >&2 || true
}

read_options "$@"
# Without these, a silent host or a password prompt would hold up a shard for ever.
ssh+=" -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=15 -o ServerAliveCountMax=4"
check_request
[[ $(parallel --version 2>/dev/null) == GNU* ]] ||
  missing+=("GNU parallel is not installed here (package parallel)")
((${#hosts[@]})) || missing+=("--hosts names no host")
for host in "${hosts[@]}"; do check_host "$host"; done
stop_if_missing

pack_bundle
enlist true
plan_shards "$slots" 100000
remote=.runner-${bundle##*/}
trap 'remove_from_hosts; rm -rf "$bundle"' EXIT
for host in "${names[@]}"; do send_bundle "$host"; done
stop_if_missing

begin
if [[ -n $deadline ]]; then run_night; else run_all; fi
salvage
conclude
