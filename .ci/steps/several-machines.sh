#!/usr/bin/env bash
# Tests the several-machines scripts against real sshd and Slurm daemons. These run in namespaces
# of their own: they see only a private loopback, and they end when the test does.
set -euo pipefail
# shellcheck source=.ci/as-root.sh
source .ci/as-root.sh

(($#)) || set -- ssh slurm
# The tests mostly wait, so they run side by side.
tests=()
for engine; do
  as_root timeout --signal=KILL 400 \
    unshare --net --uts --pid --mount-proc --kill-child bash ".ci/machines/$engine.sh" &
  tests+=($!)
done
code=0
for test in "${tests[@]}"; do wait "$test" || code=$?; done
exit "$code"
