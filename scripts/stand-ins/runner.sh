#!/usr/bin/env bash
# $RUNNER with its budgets cut. Every flag stays, so one that is gone is still refused.
set -euo pipefail

words=() flag='' is_plain=true
for word in "$@"; do
  case $flag in
    # The stand-in for a --solver ends by itself, and must not be late on a busy machine.
    --minutes) [[ " $* " == *' --solver '* ]] || word=0.02 ;;
    --hours) word=0.001 is_plain=false ;;
    --until) word=$(date --date '4 seconds' +%T) is_plain=false ;;
    --runs) word=40 ;;
    --cores) word=2 ;;
    --solver | --work) is_plain=false ;;
  esac
  words+=("$word")
  flag=$word
done
# A built-in search is limited by work, which a busy machine does not shorten.
if [[ ${1:-} == --* && ! -e runner.toml ]] && $is_plain; then words+=(--work 20000); fi

# A failure in the background or in the middle of a list would not end the page's shell.
"$RUNNER" "${words[@]}" || {
  code=$?
  # A race that ends with any verdict but `better` has not failed.
  [[ ${1:-} == race && $code == 3 ]] || echo "runner $*" >>"$FAILED_COMMANDS"
  exit "$code"
}
