# shellcheck shell=bash
# What both the controller and the workers read from a store. It travels in the bundle.
#
# A script that sources this sets `bundle`, and defines `call_runner ARGUMENT...`.

# A shard that is dealt no task.
empty_shard=999999999/999999999

# copy_files FROM TO TEST...: copies the files that pass find's tests. As in runner's own walk,
# links to files are followed and links to folders are not.
copy_files() {
  (
    CDPATH='' cd -- "$1" || exit
    find . "${@:3}" \( -type f -o -type l -exec test -f {} \; \) -print0 | tar -chf - --null -T -
  ) | tar -xf - -C "$2"
}

# copy_results FROM TO: copies an attempt's new answers, their purchases and its database.
#
# Even reading an SQLite database writes beside it, which is safe on one host only. So a store that
# another machine may still have open is read through a copy. If that copy is torn, `runner merge`
# fails, but still takes the answer files.
copy_results() {
  copy_files "$1" "$2" \( -iname '*.buy' -o -path '*/.runner/store.db' -o -path '*/.runner/store.db-wal' \
    -o -newer "${bundle:?}/packed" \( -iname '*.sol' -o -path '*/.runner/objects/*' \) \)
}

# runs_in STORE: prints a JSON line for each run in a store, given by its absolute path.
runs_in() {
  call_runner history --directory "$1" --solutions "$1" --json </dev/null
}

# field NAME: prints a plain string or a number from each JSON line that has it.
field() {
  LC_ALL=C sed -nE "s/.*\"$1\":\"?([^\",}]+).*/\\1/p"
}

# Prints the task of each JSON line, still in JSON's escapes.
task_names() {
  LC_ALL=C sed -nE 's/.*"task":"(([^"\\]|\\.)*)".*/\1/p'
}

# dry_run FOLDER COMMAND...: prints the JSON line of a run that is dealt no task.
# Its store is made in FOLDER, and removed.
dry_run() {
  local store code=0
  store=$(mktemp -d "$1/dry-run.XXXXXX") || return
  # Exit code 1 is for a file that cannot be read, which the real run reports.
  "${@:2}" --solutions "$store" --shard "$empty_shard" --quiet </dev/null >/dev/null || code=$?
  ((code > 1)) || runs_in "$store" || code=2
  rm -rf "$store"
  ((code <= 1))
}
