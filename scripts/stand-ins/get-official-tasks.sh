#!/usr/bin/env bash
# The real script, on the reference data in place of the network. The first five tasks stay, and
# those that the page names.
set -euo pipefail

"$CHECKOUT/scripts/real-get-official-tasks.sh" "$RUNNER_SHARED/wrappers/tasks"
text=$(<"$PAGE") unnamed=()
for name in prob-{006..300}; do
  [[ $text == *$name* ]] || unnamed+=("$CHECKOUT/tasks/icfpc-2019/$name.desc")
done
rm "${unnamed[@]}"
