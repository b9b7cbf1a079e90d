#!/usr/bin/env bash
# Solves a folder of tasks on several ssh hosts, with GNU parallel. See docs/several-machines.md.
set -euo pipefail
# shellcheck source=scripts/shards/common.sh
source "$(dirname "$(readlink -f "$0")")/shards/common.sh"

ssh=ssh
hosts=()
# The reachable hosts' names, and for each SLOTS/NAME as GNU parallel takes it.
names=()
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

# on HOST SCRIPT: runs a POSIX shell script in the host's home folder.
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
  if ! survey=$(on "$name" 'for tool in bash perl tar; do command -v $tool >/dev/null || echo $tool
    done; nproc 2>/dev/null || getconf _NPROCESSORS_ONLN' </dev/null); then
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
  logins+=(--sshlogin "$((host_cores / cores))/$name")
  slots=$((slots + host_cores / cores))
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
  fi
}

remove_from_hosts() {
  local name
  for name in "${names[@]}"; do on "$name" "rm -rf $remote" </dev/null || true; done
}

# Each job prints its attempt as an archive, which is merged as soon as it is whole.
run_shards() {
  local archive spool
  local job="cd && cd $remote && attempt=\$(bash job.sh {}) && tar -cf - \$attempt && rm -r \$attempt"
  spool=$(mktemp -d)
  # A dead host fails a job at once, so each host may use up a try without doing any work.
  exec {archives}< <(
    exec parallel --plain --ssh "$ssh" "${logins[@]}" --sshdelay 0.1 --tmpdir "$spool" --files \
      --retries $((tries * ${#names[@]})) "sh -c '$job'" :::: <(seq "$shards") </dev/null
  )
  engine=$!
  while IFS= read -r -u "$archives" archive; do
    if tar -tf "$archive" >/dev/null 2>&1; then tar -xof "$archive" -C "$bundle" || true; fi
    rm -f "$archive"
    merge_finished
  done
  rm -rf "$spool"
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
plan_shards "$slots" 100000
remote=.runner-${bundle##*/}
trap 'remove_from_hosts; rm -rf "$bundle"' EXIT
for host in "${names[@]}"; do send_bundle "$host"; done
stop_if_missing

begin
run_shards
salvage
conclude
