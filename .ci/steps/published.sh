#!/usr/bin/env bash
# Replays the published answers, and fails unless they are what their table says.
set -euo pipefail

python3 scripts/bench/publish.py "$RUNNER_SHARED/wrappers" --check
