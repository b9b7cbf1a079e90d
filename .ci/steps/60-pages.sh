#!/usr/bin/env bash
# Lints and type-checks the pages' scripts and styles, then tests the pages in Chromium.
set -euo pipefail
# shellcheck source=.ci/packages.sh
source .ci/packages.sh

if [[ -z ${CHROMIUM:-} ]] && ! command -v chromium >/dev/null; then
  install_packages chromium fonts-dejavu-core
fi

cd web
npm ci --no-audit --no-fund
npm run --silent lint
npm test
