# shellcheck shell=bash
# The ground for the tests of both engines. They run as the first process of new namespaces.
#
# An engine's script starts two workers, `steady` and `doomed`, and puts its flags in `engine`.

set -euo pipefail
if (($$ != 1)) || [[ $(ip -oneline link show up) ]]; then
  echo "Run this through .ci/steps/several-machines.sh, which isolates it." >&2
  exit 2
fi
ip link set lo up
# Name lookups give no IPv4 address unless some interface has one besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost
mount -t tmpfs tmpfs /run

lab=/run/lab
slots=${SLOTS:-2}
declare -a engine
# The project's folder and its tasks have names that need quoting at every turn.
project="$lab/Ann's \"contest\""
# The contest's build needs Rust's tools.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} HOME=$lab/home
unset CARGO_TARGET_DIR
mkdir -p "$project" "$HOME"
# shellcheck source=.ci/machines/tests.sh
source .ci/machines/tests.sh
# shellcheck source=.ci/machines/busy.sh
source .ci/machines/busy.sh
cd "$project"
trap '(($? == 0)) || { tail -n 20 "$lab/runner.log" && pgrep -af . | cut -c -200; } >&2' EXIT

fail() {
  echo "FAILED: ${FUNCNAME[*]:1}: $*" >&2
  exit 1
}

wait_until() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.2
  done
}

# Gives a command a process table of its own, so that killing this one process is a power cut.
# The shell stays to reap orphans, which Slurm would take for a job that refuses to end.
machine() {
  exec unshare --pid --mount-proc --kill-child bash -c '"$@" & wait' init "$@"
}

# start [race|tune] [FLAG...]
start() {
  "$RUNNER" "$@" "${engine[@]}" >"$lab/runner.log" 2>&1 &
  controller=$!
}

exits() {
  local code=0
  wait "$controller" || code=$?
  ((code == $1)) || fail "runner exited with $code, not $1"
}

said() {
  grep -qF -- "$1" "$lab/runner.log" || fail "runner did not say: $1"
}

# run_tests TEST...: or those that the variable TESTS names.
run_tests() {
  local test began
  # shellcheck disable=SC2086 # It is a list.
  [[ -z ${TESTS:-} ]] || set -- $TESTS
  for test; do
    began=$SECONDS
    find . -mindepth 1 -delete
    rm -f "$lab"/{hanging,calls,go}
    "$test"
    echo "${0##*/}: $test passed in $((SECONDS - began)) s"
  done
}
