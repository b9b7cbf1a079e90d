#!/usr/bin/env bash
# Spares the checkout a second build. Any other crate gets the real cargo.
set -euo pipefail

[[ $PWD == "$CHECKOUT" ]] || exec "$REAL_CARGO" "$@"
case $* in
  'run --release -- '*) exec runner "${@:4}" ;;
  test) echo 'This is run by .ci/run.' ;;
  'install --locked --path .') echo 'This is run by .ci/steps/install.sh.' ;;
  *) echo "cargo $*: nothing in CI runs this" | tee -a "$FAILED_COMMANDS" && exit 1 ;;
esac
