#!/usr/bin/env bash
# Real kills, and a real full disk.
set -euo pipefail

python3 scripts/kill_rounds.py --rounds 24
scripts/full-disk.sh
