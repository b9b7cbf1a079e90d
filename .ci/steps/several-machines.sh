#!/usr/bin/env bash
# Tests --hosts and --slurm against real sshd and Slurm daemons. These run in namespaces of their
# own: they see only a private network, and they end when the test does.
#
# Usage: several-machines.sh [ssh] [slurm]. TESTS names the functions to run in place of all the
# tests, and SLOTS is each worker's number of slots.
set -euo pipefail
# shellcheck source=.ci/as-root.sh
source .ci/as-root.sh

# A contest as `init` sets it up.
CONTEST=$(mktemp -d)
export CONTEST
trap 'rm -rf "$CONTEST"' EXIT
cp -r .ci/contest/. "$CONTEST"
(cd "$CONTEST" && env -u CARGO_TARGET_DIR "$RUNNER" init atcoder --goal min >/dev/null)

(($#)) || set -- ssh slurm
# The tests mostly wait, so they run side by side.
tests=()
for engine; do
  as_root timeout --signal=KILL 600 \
    unshare --net --uts --pid --mount-proc --kill-child bash ".ci/machines/$engine.sh" &
  tests+=($!)
done
code=0
for test in "${tests[@]}"; do wait "$test" || code=$?; done
exit "$code"
