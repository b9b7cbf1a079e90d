# shellcheck shell=bash
# Sourced by the steps that need Debian packages or root.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --preserve-env=RUNNER "$@"; fi
}

# install_packages PACKAGE...: does nothing if they are all there.
install_packages() (
  ! dpkg -s "$@" >/dev/null 2>&1 || exit 0
  # Packages would start their daemons on the real network, unless this policy forbids it.
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    printf '#!/bin/sh\nexit 101\n' | as_root install /dev/stdin "$policy"
    trap 'as_root rm "$policy"' EXIT
  fi
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 \
    -o Dpkg::Options::=--force-unsafe-io "$@" >/dev/null
)
