#!/usr/bin/env bash
# Type-checks the crate for macOS. Nothing is linked or run.
#
# It uses the current toolchain if that has the target (`rustup target add aarch64-apple-darwin`),
# and otherwise installs one from conda-forge with micromamba.
set -euo pipefail

platform=aarch64-apple-darwin
version=1.96
folder=$(realpath -m "${CARGO_TARGET_DIR:-target}")/macos

if [[ ! -d $(rustc --print target-libdir --target "$platform") ]]; then
  toolchain=$folder/rust-$version
  [[ -d $toolchain/lib/rustlib/$platform ]] ||
    micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge \
      "rust=$version" "rust-std-$platform=$version"
  PATH=$toolchain/bin:$PATH
fi

# A check needs no object code, so `true` stands in for the C tools that SQLite and BLAKE3 call.
env "CC_${platform//-/_}=true" "AR_${platform//-/_}=true" RUSTFLAGS='-D warnings' \
  cargo check --quiet --locked --target "$platform" --target-dir "$folder"
