# shellcheck shell=bash
# Sourced by the steps that need root.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --preserve-env=RUNNER,CONTEST,TESTS,SLOTS "$@"; fi
}
