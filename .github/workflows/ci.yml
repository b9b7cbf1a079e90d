name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The oldest supported version, as `rust-version` in Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: >
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --component clippy,rustfmt --target aarch64-apple-darwin
      # Ubuntu restricts them by default. The full-disk test and the browsers need them.
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run every check that needs no reference data
        run: .ci/run

  # The tests use Linux's system calls, so this job builds runner and uses it instead.
  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Install runner
        run: cargo install --locked --path .
      - name: Solve the samples
        run: |
          runner --directory tasks --minutes 0.1
          runner scores --directory tasks
      - name: Run outside solvers and a judge
        working-directory: examples/salesman
        run: runner --seconds 3
      - name: Enforce the memory limit
        working-directory: examples/salesman
        run: |
          solver='python3 -c "import time; data = [1] * (50 << 20); time.sleep(20)"'
          runner --only random-20 --seconds 10 --memory-mb 100 --solver "$solver" >summary || true
          grep '1 over memory' summary
