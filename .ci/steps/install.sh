#!/usr/bin/env bash
# Installs runner from its `cargo package` archive, and does the main job outside the checkout.
#
# By default it is an unoptimised build, which reuses the tests' dependencies. With --full it is a release
# build, and the last commit is installed from a git URL as well.
set -euo pipefail

max_archive_bytes=$((2 << 20))
checkout=$PWD
target=$(realpath "${CARGO_TARGET_DIR:-target}")
scratch=$(mktemp -d)
profile=debug
[[ ${1:-} != --full ]] || profile=release

# cargo install takes the binary out of the target folder, where later steps may look for it.
built=$target/$profile/runner
[[ ! -f $built ]] || cp -p "$built" "$scratch/built"
trap '[[ ! -f $scratch/built ]] || mv "$scratch/built" "$built"; rm -rf "$scratch"' EXIT

# install_and_run NAME CARGO_ARGUMENT...
install_and_run() {
  local home=$scratch/$1
  cargo install --quiet --locked --root "$home" --target-dir "$target" "${@:2}"
  (
    cd "$home"
    PATH=$home/bin:$PATH
    mkdir tasks
    for kind in wrappers maze dungeon rectangles troll; do
      runner generate "$kind" --seed 1 >"tasks/$kind.txt"
    done
    mv tasks/wrappers.{txt,desc}
    runner generate block --seed 1 --size 20 >tasks/block.cond
    runner --directory tasks --work 2000 --quiet
    [[ $(runner scores --directory tasks | grep -c ': 1 of 1 answered') == 6 ]]
    runner completions bash | bash -n
    echo "$(runner --version) works when installed from the $1"
  )
}

cargo package --quiet --locked --no-verify --allow-dirty --target-dir "$scratch"
archive=$(echo "$scratch"/package/runner-*.crate)
bytes=$(wc -c <"$archive")
echo "The archive has $bytes bytes, of at most $max_archive_bytes"
((bytes <= max_archive_bytes))
tar -xzf "$archive" -C "$scratch"
unpacked=$scratch/$(basename "$archive" .crate)
[[ -f $unpacked/LICENSE ]]

if [[ $profile == release ]]; then
  install_and_run archive --path "$unpacked"
  install_and_run repository --git "file://$checkout"
else
  install_and_run archive --path "$unpacked" --debug --config profile.dev.package.runner.opt-level=0
fi
