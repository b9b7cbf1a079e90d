#!/usr/bin/env bash
# Makes the README's picture: the report on 60 official tasks, after two short runs.
#
#     scripts/report-picture.sh TASKS PICTURE.png
#
# It needs Chromium. RUNNER and CHROMIUM name programs that are not on the path.
set -euo pipefail

if (($# != 2)); then
  echo "usage: scripts/report-picture.sh TASKS PICTURE.png" >&2
  exit 2
fi
runner=$(realpath "$(command -v "${RUNNER:-runner}")")
picture=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/icfpc-2019"
cp "$1"/prob-0{02..61}.desc "$scratch/icfpc-2019"
cd "$scratch"

"$runner" --directory icfpc-2019 --name greedy --strategy greedy
"$runner" --directory icfpc-2019 --name annealed --minutes 0.01
"$runner" report --directory icfpc-2019 --output report

flags=(--headless --hide-scrollbars --virtual-time-budget=10000 "--window-size=1100,850")
((EUID != 0)) || flags+=(--no-sandbox)
"${CHROMIUM:-chromium}" "${flags[@]}" --user-data-dir=profile --screenshot="$picture" \
  "file://$scratch/report/index.html"
