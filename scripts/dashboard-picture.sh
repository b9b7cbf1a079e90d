#!/usr/bin/env bash
# Makes the README's picture: the dashboard of a contest's folder, as it is now.
#
#     scripts/dashboard-picture.sh CONTEST PICTURE.png [CHOICES]
#
# CHOICES are the part of a page's address after `#`. It needs Chromium. RUNNER and CHROMIUM name
# programs that are not on the path.
set -euo pipefail

if (($# < 2)); then
  echo "usage: scripts/dashboard-picture.sh CONTEST PICTURE.png [CHOICES]" >&2
  exit 2
fi
runner=$(realpath "$(command -v "${RUNNER:-runner}")")
picture=$(realpath "$2")
scratch=$(mktemp -d)
cd "$1"
mkfifo "$scratch/address"
"$runner" dashboard >"$scratch/address" &
trap 'kill $!; rm -rf "$scratch"' EXIT
read -r address <"$scratch/address"

flags=(--headless --hide-scrollbars --virtual-time-budget=3000 "--window-size=1280,1020")
((EUID != 0)) || flags+=(--no-sandbox)
"${CHROMIUM:-chromium}" "${flags[@]}" --user-data-dir="$scratch/profile" --screenshot="$picture" \
  "$address#${3:-}"
