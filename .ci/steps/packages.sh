#!/usr/bin/env bash
# Installs the Debian packages that the other steps need.
set -euo pipefail
# shellcheck source=.ci/as-root.sh
source .ci/as-root.sh

needed=(parallel openssh-server openssh-client tcsh iproute2 slurmctld slurmd slurm-client munge)
needed+=(fonts-dejavu-core)
command -v g++ >/dev/null || needed+=(g++)
command -v shellcheck >/dev/null || needed+=(shellcheck)
[[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || needed+=(chromium)
[[ -n ${FIREFOX:-} ]] || command -v firefox-esr firefox >/dev/null || needed+=(firefox-esr)
! dpkg -s "${needed[@]}" >/dev/null 2>&1 || exit 0

# Packages would start their daemons on the real network, unless this policy forbids it.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
  printf '#!/bin/sh\nexit 101\n' | as_root install /dev/stdin "$policy"
  trap 'as_root rm "$policy"' EXIT
fi
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 \
  -o Dpkg::Options::=--force-unsafe-io "${needed[@]}" >/dev/null
