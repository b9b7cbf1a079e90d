#!/usr/bin/env bash
# Replays the published answers, and fails unless they are what their pages say.
set -euo pipefail

python3 scripts/bench/publish.py "$RUNNER_SHARED/wrappers" --check
python3 scripts/bench/coins.py "$RUNNER_SHARED/wrappers" published
