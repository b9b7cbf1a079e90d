#!/usr/bin/env bash
# Keeps the fuzz target formatted, linted and building. `cargo test` runs its entry points.
set -euo pipefail

cp Cargo.lock fuzz/
cargo fmt --manifest-path fuzz/Cargo.toml --check
# Nothing is linked, so naming a libFuzzer spares compiling one.
CUSTOM_LIBFUZZER_PATH=/unused/libfuzzer.a \
  cargo clippy --quiet --manifest-path fuzz/Cargo.toml --examples \
  --target-dir "${CARGO_TARGET_DIR:-target}" -- -D warnings
