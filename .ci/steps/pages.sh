#!/usr/bin/env bash
# Lints and type-checks the pages' scripts and styles, then tests the pages in Chromium and Firefox.
set -euo pipefail

cd tests/pages
npm ci --no-audit --no-fund
npm run --silent lint
npm test
