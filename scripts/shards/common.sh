# shellcheck shell=bash
# What run-over-ssh.sh and run-on-slurm.sh share: their options, the bundle that the workers get,
# and the merging of what comes back. Kept answers change only through `runner merge`.
#
# A script that sources this defines `usage`, and `engine_option NAME VALUE` for its own options.

directory=tasks
solutions=
scratch=.runner
runner=runner
remote_runner=
cores=1
shards=
# shellcheck disable=SC2034 # The engines read it.
tries=3
sent=()
arguments=()

# What stands in the way of a start. All of it is listed at once.
missing=()
# By shard: set once an attempt at it has come back whole.
finished=()
failed=0
# The exit code that a signal has asked for.
stopped=

# A script for a bundle's folder: waits up to 30 s for stopped jobs to save their answers.
# shellcheck disable=SC2016,SC2034 # The engines run it.
await_saving='for _ in $(seq 30); do ls attempts/*/running >/dev/null 2>&1 || break; sleep 1; done'

common_usage() {
  cat <<'TEXT'
  --directory DIR      The tasks; default: tasks
  --solutions DIR      The kept answers; default: where runner keeps them
  --cores N            Cores for each shard; default: 1
  --shards N           Default: four for each shard that can run at once, and at most one a task
  --tries N            How often a lost shard is started in all; default: 3
  --send PATH          A file or folder that a solver or judge needs; may be repeated
  --runner PATH        The program; default: runner. The workers get a copy.
  --remote-runner PATH The workers' own program, in place of that copy
  --scratch DIR        For the bundle and the returned answers; default: .runner

Arguments after -- go to runner, such as --minutes, --name, --strategy, --only and --solver.
TEXT
}

# A closed terminal must not keep answers from being merged.
say() { printf '%s\n' "$*" >&2 || true; }

refuse() {
  say "error: $*"
  exit 2
}

read_options() {
  while (($#)); do
    case $1 in
      -h | --help) usage && exit ;;
      --) arguments=("${@:2}") && break ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    esac
    (($# > 1)) || refuse "$1 is unknown or lacks its value; see --help"
    case $1 in
      --directory) directory=$2 ;;
      --solutions) solutions=$2 ;;
      --scratch) scratch=$2 ;;
      --runner) runner=$2 ;;
      --remote-runner) remote_runner=$2 ;;
      --send) sent+=("$2") ;;
      --cores | --shards | --tries)
        [[ $2 =~ ^[1-9][0-9]{0,5}$ ]] || refuse "$1 takes a whole number from 1"
        printf -v "${1#--}" %s "$2"
        ;;
      *) engine_option "$1" "$2" || refuse "$1 is unknown; runner's own arguments go after --" ;;
    esac
    shift 2
  done
  place=(--directory "$directory")
  [[ -z $solutions ]] || place+=(--solutions "$solutions")
}

need() {
  command -v "$1" >/dev/null || missing+=("$1 is not installed here ($2)")
}

check_request() {
  local argument path
  need "$runner" "install it, or name it with --runner"
  need tar "package tar"
  [[ -d $directory ]] || missing+=("the task folder $directory does not exist")
  for path in "${sent[@]}"; do
    [[ -e $path && $path != /* && /$path/ != */../* ]] ||
      missing+=("--send $path is not a file or folder within the current folder")
  done
  for argument in "${arguments[@]}"; do
    case ${argument%%=*} in
      --directory | --solutions | --cores) missing+=("${argument%%=*} goes before the --") ;;
      --problem-file | --shard | --config | --quiet | --json)
        missing+=("${argument%%=*} cannot be passed on to the shards") ;;
      --until | --hours)
        missing+=("${argument%%=*} would start anew in each shard; use --minutes") ;;
    esac
  done
  if command -v "$runner" >/dev/null && ! "$runner" "${arguments[@]}" --help >/dev/null; then
    missing+=("runner does not accept the arguments after --")
  fi
}

stop_if_missing() {
  ((${#missing[@]})) || return 0
  say "error: nothing was started, because:"
  printf '  %s\n' "${missing[@]}" >&2
  exit 2
}

# Prints the folder of kept answers, by runner's own rule.
answer_folder() {
  local tasks above
  [[ -z $solutions ]] || { printf '%s\n' "$solutions" && return; }
  tasks=$(CDPATH='' cd -- "$directory" && pwd)
  above=$tasks
  while [[ -n $above ]]; do
    if [[ $above == */tasks && -d ${above%/*}/solutions ]]; then
      printf '%s\n' "${above%/*}/solutions${tasks#"$above"}"
      return
    fi
    above=${above%/*}
  done
  printf '%s\n' "$tasks"
}

# copy_files FROM TO TEST...: copies the files that pass find's tests. As in runner's own walk,
# links to files are followed and links to folders are not.
copy_files() {
  (
    CDPATH='' cd -- "$1" || exit
    find . "${@:3}" \( -type f -o -type l -exec test -f {} \; \) -print0 | tar -chf - --null -T -
  ) | tar -xf - -C "$2"
}

# Freezes the tasks, so that every shard is dealt from one list whatever changes here meanwhile.
pack_bundle() {
  local answers
  mkdir -p -- "$scratch" || refuse "cannot write to $scratch; choose another --scratch"
  bundle=$(mktemp -d "$(CDPATH='' cd -- "$scratch" && pwd)/shards.XXXXXXXX")
  trap 'rm -rf "$bundle"' EXIT
  mkdir "$bundle"/{tasks,kept,home,attempts,unmerged}
  copy_files "$directory" "$bundle/tasks" \( -name '.?*' -o -samefile "$bundle" \) -prune -o

  answers=$(answer_folder)
  if ! mkdir -p -- "$answers" || [[ ! -w $answers ]]; then
    refuse "cannot write to $answers; choose another --solutions"
  fi
  copy_files "$answers" "$bundle/kept" -samefile "$bundle" -prune -o \
    \( -iname '*.sol' -o -iname '*.buy' -o -path '*/.runner/notes/*' \)
  # Dates from long ago tell old files from new ones, whatever a worker's clock says.
  find "$bundle/kept" -type f -exec touch -t 200001010000 {} +
  touch -t 200101010000 "$bundle/packed"

  [[ ! -f runner.toml ]] || sent+=(runner.toml)
  ((${#sent[@]} == 0)) || tar -chf - -- "${sent[@]}" | tar -xf - -C "$bundle/home"
  [[ -n $remote_runner ]] || cp "$(command -v "$runner")" "$bundle/runner"
  cp "$(dirname "${BASH_SOURCE[0]}")/job.sh" "$bundle"
}

# plan_shards SLOTS LIMIT: settles the number of shards, and writes what job.sh needs to know.
plan_shards() {
  local tasks index only=()
  for index in "${!arguments[@]}"; do
    case ${arguments[index]} in
      --only) only+=("${arguments[@]:index:2}") ;;
      --only=*) only+=("${arguments[index]}") ;;
    esac
  done
  tasks=$("$runner" scores "${place[@]}" "${only[@]}" --json | grep -c '"type":"task"') || true
  ((tasks > 0)) || refuse "there are no tasks in $directory"
  shards=${shards:-$((4 * $1))}
  shards=$((shards < tasks ? shards : tasks))
  shards=$((shards < $2 ? shards : $2))
  # `runner compare` takes shards with a common name as one run.
  [[ " ${arguments[*]}" == *" --name"[\ =]* ]] || arguments+=(--name "shards-$(date +%Y%m%d-%H%M%S)")
  {
    printf 'runner=%q\nshards=%q\narguments=(' "${remote_runner:-../runner}" "$shards"
    printf ' %q' --cores "$cores" "${arguments[@]}"
    printf ' )\n'
  } >"$bundle/settings.sh"
  say "$tasks tasks in $shards shards, up to $1 at once."
}

# From here on the bundle may hold answers, so only `conclude` removes it.
begin() {
  trap - EXIT
  trap 'stopped=129; stop_engine' HUP
  trap 'stopped=130; stop_engine' INT
  trap 'stopped=143; stop_engine' TERM
}

# Takes an attempt's better answers and its history. If that fails, they are set aside.
merge_attempt() {
  local attempt=$1 shard code
  if [[ -f $attempt/finished ]] && read -r shard code <"$attempt/finished"; then
    finished[shard]=1
    say "Shard $shard has finished: ${#finished[@]} of $shards."
    cat "$attempt/log" >&2 || true
    ((code == 0)) || failed=1
  fi
  if [[ -d $attempt/answers ]] && ! merge "$attempt/answers"; then
    mv "$attempt/answers" "$(mktemp -d "$bundle/unmerged/XXXXXX")"
  fi
  rm -rf "$attempt"
}

merge() {
  "$runner" merge "$1" "${place[@]}" >/dev/null </dev/null
}

merge_finished() {
  local mark
  for mark in "$bundle"/attempts/*/finished; do
    [[ ! -f $mark ]] || merge_attempt "${mark%/*}"
  done
}

# Prints the shards that have not finished, with commas between them.
lost_shards() {
  local shard lost=
  for ((shard = 1; shard <= shards; shard++)); do
    [[ -n ${finished[shard]:-} ]] || lost+=,$shard
  done
  echo "${lost#,}"
}

# Merges what unfinished attempts had saved, and gives the exit code.
conclude() {
  local attempt
  for attempt in "$bundle"/attempts/*; do merge_attempt "$attempt"; done
  if rmdir "$bundle/unmerged" 2>/dev/null || merge "$bundle/unmerged"; then
    rm -rf "$bundle"
  else
    say "error: some answers could not be merged. They stay in $bundle/unmerged."
    failed=1
  fi
  if [[ -n $(lost_shards) ]]; then
    say "error: these shards did not finish: $(lost_shards)"
    failed=1
  fi
  "$runner" scores "${place[@]}" | grep -E '^[^ ]+: [0-9]+ of [0-9]+ answered' || true
  return "${stopped:-$failed}"
}
