#!/usr/bin/env bash
# Puts the 300 tasks of the ICFP Contest 2019 in tasks/icfpc-2019/.
set -euo pipefail

usage='usage: scripts/get-official-tasks.sh [FOLDER | GIT-URL]

With no argument, the tasks come from the repository of the organisers (BSD 2-clause licence).
FOLDER is a copy of that repository, or any folder that has prob-001.desc to prob-300.desc in it.'
source=${1:-https://github.com/icfpcontest2019/icfpcontest2019}
commit=1dea49454be2c1ed27abb116d3e5de5c67b69953
# The repository holds drafts of the tasks under the same names; these are the final ones.
final=deliverables/contest
destination=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/tasks/icfpc-2019

fail() {
  echo "error: $1" >&2
  exit 2
}

case $#:$source in
  1:-h | 1:--help) echo "$usage" && exit ;;
  [01]:*) ;;
  *) fail "$usage" ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ $source == *://* ]]; then
  git init --quiet "$scratch/clone"
  git -C "$scratch/clone" remote add origin "$source"
  git -C "$scratch/clone" sparse-checkout set "$final"
  git -C "$scratch/clone" fetch --quiet --depth 1 --filter blob:none origin "$commit" ||
    fail "cannot fetch $source; give a local folder of the tasks instead"
  git -C "$scratch/clone" checkout --quiet "$commit"
  source=$scratch/clone
fi
[[ -d $source ]] || fail "$source is not a folder"
[[ ! -d $source/$final ]] || source=$source/$final

# The tasks are gathered first, so that a wrong folder changes nothing.
mkdir "$scratch/tasks"
while IFS= read -r -d '' task; do
  copy=$scratch/tasks/${task##*/}
  [[ ! -e $copy ]] || cmp -s "$task" "$copy" || fail "$source holds two different ${task##*/}"
  cat "$task" >"$copy"
done < <(cd "$source" && find -H "$PWD" -name 'prob-[0-9][0-9][0-9].desc' -print0)

tasks=("$scratch"/tasks/prob-{001..300}.desc)
for task in "${tasks[@]}"; do
  [[ -f $task ]] || fail "$source has no ${task##*/}"
done
mkdir -p "$destination"
cp "${tasks[@]}" "$destination"
echo "${#tasks[@]} tasks are in $destination"
