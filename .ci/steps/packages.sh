#!/usr/bin/env bash
# Installs the Debian packages that the other steps need.
set -euo pipefail
# shellcheck source=.ci/packages.sh
source .ci/packages.sh

needed=(parallel openssh-server openssh-client tcsh iproute2 slurmctld slurmd slurm-client munge)
needed+=(fonts-dejavu-core)
command -v g++ >/dev/null || needed+=(g++)
command -v shellcheck >/dev/null || needed+=(shellcheck)
[[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || needed+=(chromium)
[[ -n ${FIREFOX:-} ]] || command -v firefox-esr firefox >/dev/null || needed+=(firefox-esr)
install_packages "${needed[@]}"
