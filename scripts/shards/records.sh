# shellcheck shell=bash
# What both the controller and the workers read from a store. It travels in the bundle.

# copy_files FROM TO TEST...: copies the files that pass find's tests. As in runner's own walk,
# links to files are followed and links to folders are not.
copy_files() {
  (
    CDPATH='' cd -- "$1" || exit
    find . "${@:3}" \( -type f -o -type l -exec test -f {} \; \) -print0 | tar -chf - --null -T -
  ) | tar -xf - -C "$2"
}

# find's test for answers and what belongs to them.
# shellcheck disable=SC2034 # The scripts that source this read it.
is_kept=(\( -iname '*.sol' -o -iname '*.buy' -o -path '*/.runner/notes/*' \))

# first_lines STORE: prints how each run in a store began.
first_lines() {
  local journal
  for journal in "$1"/.runner/runs/*.jsonl; do
    [[ ! -f $journal ]] || head -n 1 "$journal"
  done
}

# field NAME: prints a plain string or a number from each JSON line that has it.
field() {
  LC_ALL=C sed -nE "s/.*\"$1\":\"?([^\",}]+).*/\\1/p"
}

# Prints the task of each JSON line, still in JSON's escapes.
task_names() {
  LC_ALL=C sed -nE 's/.*"task":"(([^"\\]|\\.)*)".*/\1/p'
}

# dry_run FOLDER COMMAND...: prints the first line of the journal of a run that is dealt no task.
# Its store is made in FOLDER, and removed.
dry_run() {
  local store code=0
  store=$(mktemp -d "$1/dry-run.XXXXXX") || return
  # Exit code 1 is for a file that cannot be read, which the real run reports.
  "${@:2}" --solutions "$store" --shard 999999999/999999999 --quiet </dev/null >/dev/null || code=$?
  first_lines "$store"
  rm -rf "$store"
  ((code <= 1))
}
