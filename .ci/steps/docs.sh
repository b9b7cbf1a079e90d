#!/usr/bin/env bash
# Runs the commands that the README and the walk-throughs print, and follows the manual's links.
set -euo pipefail

# It is in a hidden folder so that `cargo install --git` does not find its binaries.
contest=.ci/contest
g++ -std=c++20 -fsyntax-only -Wall -Wextra -Werror "$contest/main.cpp"
cargo fmt --check --manifest-path "$contest/tools/Cargo.toml"
cargo clippy --quiet --locked --manifest-path "$contest/tools/Cargo.toml" \
  --target-dir "${CARGO_TARGET_DIR:-target}/stand-ins" -- -D warnings

scripts/check_docs.py
