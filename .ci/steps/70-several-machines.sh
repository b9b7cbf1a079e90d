#!/usr/bin/env bash
# Tests the several-machines scripts against real sshd and Slurm daemons. These run in namespaces
# of their own: they see only a private loopback, and they end when the test does.
set -euo pipefail

as_root=()
((EUID == 0)) || as_root=(sudo --preserve-env=RUNNER)

install_packages() {
  # The packages would start their daemons on the real network, unless this policy forbids it.
  local policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install /dev/stdin "$policy"
    trap '"${as_root[@]}" rm /usr/sbin/policy-rc.d' EXIT
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "$@" >/dev/null
}

packages=(parallel openssh-server openssh-client slurmctld slurmd slurm-client munge iproute2)
dpkg -s "${packages[@]}" >/dev/null 2>&1 || (install_packages "${packages[@]}")

(($#)) || set -- ssh slurm
for engine; do
  "${as_root[@]}" timeout --signal=KILL 300 \
    unshare --net --uts --pid --mount-proc --kill-child bash ".ci/machines/$engine.sh"
done
