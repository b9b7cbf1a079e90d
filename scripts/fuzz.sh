#!/usr/bin/env bash
# Fuzzes each parser and judge in turn, and prints how long each ran.
#
#     scripts/fuzz.sh [SECONDS [READER...]]      default: 180 seconds for each reader
#
# It needs a C++ compiler, for libFuzzer. Overflow checks and assertions are on. A find is saved in
# fuzz/artifacts/, and `READER=NAME fuzz/target/*/release/examples/reader FILE` repeats it.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-180}
readers=("${@:2}")

flags=(--cfg fuzzing -Cpasses=sancov-module)
for option in level=4 inline-8bit-counters pc-table trace-compares; do
  flags+=("-Cllvm-args=-sanitizer-coverage-$option")
done
# Start from the versions of the libraries that the program itself is built with.
cp Cargo.lock fuzz/
# Naming the target keeps these flags from build scripts, which are not linked with libFuzzer.
host=$(rustc --print host-tuple)
RUSTFLAGS=${flags[*]} cargo build --release --manifest-path fuzz/Cargo.toml --example reader \
  --target "$host" --target-dir fuzz/target
fuzzer=fuzz/target/$host/release/examples/reader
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
