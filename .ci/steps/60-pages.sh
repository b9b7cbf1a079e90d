#!/usr/bin/env bash
# Lints and type-checks the pages' scripts and styles, then tests the pages in Chromium.
set -euo pipefail

if [[ -z ${CHROMIUM:-} ]] && ! command -v chromium >/dev/null; then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi

cd web
npm ci --no-audit --no-fund
npm run --silent lint
npm test
