#!/usr/bin/env bash
# Runs each numbered script in a folder against $RUNNER, and fails if any shows its fault.
#
# A script exits 0 if its fault is mended, and 77 if it cannot tell here. Some measure time and
# memory, so use a release build on an idle machine.
set -euo pipefail

limit_seconds=200

refuse() {
  echo "error: $1" >&2
  echo "Usage: RUNNER=PROGRAM check-faults.sh FOLDER [NUMBER...]" >&2
  exit 2
}

[[ -d ${1:-} ]] || refuse "name the folder of scripts"
RUNNER=$(command -v "${RUNNER:-}") || refuse "RUNNER names no program"
export RUNNER
folder=$1
shift
(($#)) || set -- '[0-9]'
scripts=()
for number; do
  # shellcheck disable=SC2206 # The number may be a pattern.
  found=("$folder"/$number*.sh)
  [[ -f ${found[0]} ]] || refuse "$folder has no script $number*.sh"
  scripts+=("${found[@]}")
done

log=$(mktemp)
trap 'rm -f "$log"' EXIT
shown=0
for script in "${scripts[@]}"; do
  code=0 began=$SECONDS
  timeout --kill-after=10 "$limit_seconds" bash "$script" </dev/null >"$log" 2>&1 || code=$?
  case $code in
    0) verdict=ok ;;
    77) verdict=skipped ;;
    *) verdict="FAILED $code" shown=$((shown + 1)) ;;
  esac
  printf '%-10s %3d s  %s\n' "$verdict" $((SECONDS - began)) "$(basename "$script" .sh)"
  ((code == 0)) || tail -n 3 "$log" | sed 's/^/    /'
done
echo "$shown of ${#scripts[@]} scripts show a fault"
((shown == 0))
