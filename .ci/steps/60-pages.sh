#!/usr/bin/env bash
# Lints and type-checks the pages' scripts and styles, then tests the pages in Chromium and Firefox.
set -euo pipefail
# shellcheck source=.ci/packages.sh
source .ci/packages.sh

missing=()
[[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || missing+=(chromium)
[[ -n ${FIREFOX:-} ]] || command -v firefox-esr firefox >/dev/null || missing+=(firefox-esr)
((${#missing[@]} == 0)) || install_packages "${missing[@]}" fonts-dejavu-core &
installing=$!

cd tests/pages
npm ci --no-audit --no-fund
npm run --silent lint
wait "$installing"
npm test
