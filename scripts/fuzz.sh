#!/usr/bin/env bash
# Fuzzes each parser and judge in turn, and prints how long each ran.
#
#     scripts/fuzz.sh [SECONDS [READER...]]      default: 180 seconds for each reader
#
# A find is saved in fuzz/artifacts/. `READER=NAME cargo fuzz run --dev --sanitizer none reader FILE`
# repeats it. The sanitizers need a nightly compiler; overflow checks and assertions are on.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! cargo fuzz --version >/dev/null 2>&1; then
  echo "error: cargo-fuzz is missing; run: cargo install cargo-fuzz" >&2
  exit 2
fi
seconds=${1:-180}
readers=("${@:2}")

# Start from the versions of the libraries that the program itself is built with.
cp Cargo.lock fuzz/
cargo fuzz build --dev --sanitizer none --target-dir fuzz/target reader
fuzzer=fuzz/target/$(rustc --print host-tuple)/debug/reader
if [[ ${#readers[@]} -eq 0 ]]; then
  mapfile -t readers < <(READER='' "$fuzzer" 2>/dev/null)
fi

# Some readers write each input to a scratch file, which is many times faster in memory.
TMPDIR=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
mkdir -p fuzz/artifacts
status=0
for reader in "${readers[@]}"; do
  log=fuzz/artifacts/$reader.log
  TIMEFORMAT="$reader: %R s, of which %U + %S on the CPU"
  if time READER=$reader "$fuzzer" "fuzz/corpus/$reader" -max_total_time="$seconds" \
    -max_len=2048 -timeout=20 -rss_limit_mb=1024 -artifact_prefix="fuzz/artifacts/$reader-" \
    2>"$log"; then
    tail -n 1 "$log"
  else
    echo "$reader FAILED; see $log"
    status=1
  fi
done
exit "$status"
