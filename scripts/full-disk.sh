#!/usr/bin/env bash
# Fills a small disk before and during a run, and checks that the kept answer survives.
# The disk is a tmpfs in a mount namespace of its own. RUNNER names the binary.
set -euo pipefail

if [[ $# -eq 0 ]]; then
    disk=$(mktemp -d)
    trap 'rmdir "$disk"' EXIT
    unshare --map-root-user --mount "$0" "$disk"
    exit
fi

mount -t tmpfs -o size=256k tmpfs "$1"
cd "$1"
echo '(0,0),(6,0),(6,1),(0,1)#(0,0)##' > a.desc
echo DDDDZZ > a.sol

# expect EXIT_CODE TEXT KEPT_ANSWER SOLVER
expect() {
    local code=0 output
    output=$("${RUNNER:-runner}" --directory . --solver "$4" 2>&1) || code=$?
    if [[ $code -ne $1 || $output != *"$2"* || $(< a.sol) != "$3" ]]; then
        printf 'expected exit %s, "%s" and %s, but got exit %s and %s:\n%s\n' \
            "$1" "$2" "$3" "$code" "$(< a.sol)" "$output" >&2
        exit 1
    fi
}

expect 1 'cannot save: No space left' DDDDZZ "sh -c 'cat /dev/zero > filler; echo DDDD'"
expect 2 'No space left' DDDDZZ 'echo DDDD'
rm filler
expect 0 '1 improved' DDDD 'echo DDDD'
echo 'a full disk cost no kept answer'
