#!/usr/bin/env bash
# Solves one shard, from inside a bundle that common.sh has packed, and prints the attempt's folder.
#
# Each attempt has a store of its own, so it is harmless for an engine to run a shard twice. Its
# `finished` file comes last, and holds the shard's number and runner's exit code.
set -euo pipefail

shard=$1
bundle=$PWD
declare runner shards
declare -a arguments
# shellcheck source=/dev/null
source settings.sh

attempt=$(mktemp -d "attempts/$shard.XXXXXX")
cp -Rp kept "$attempt/answers"
# Engines signal the whole job, and kill the rest once this script ends. So it outlasts runner.
trap : HUP TERM
touch "$attempt/running"
code=0
(
  cd home
  exec "$runner" --directory "$bundle/tasks" --solutions "$bundle/$attempt/answers" \
    --shard "$shard/$shards" --quiet "${arguments[@]}"
) </dev/null >"$attempt/log" 2>&1 || code=$?
rm "$attempt/running"

# Exit code 1 is a fault in a task, which another try would only repeat.
if ((code > 1)); then
  echo "shard $shard on $HOSTNAME: runner exited with $code" >&2
  tail -n 5 "$attempt/log" >&2
  exit "$code"
fi
# A new note, such as a proof, counts only beside its answer.
while IFS= read -r -d '' note; do
  touch -c "${note%/.runner/notes/*}/$(basename "$note" .json)"
done < <(find "$attempt/answers" -path '*/.runner/notes/*' -newer packed -print0)
# What is unchanged need not travel back. Purchases must, or the merge would refuse the answers.
find "$attempt/answers" -type f ! -newer packed ! -iname '*.buy' -delete
echo "$shard $code" >"$attempt/finishing"
mv "$attempt/finishing" "$attempt/finished"
echo "$attempt"
