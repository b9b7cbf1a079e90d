# shellcheck shell=bash
# What run-over-ssh.sh and run-on-slurm.sh share: their options, the bundle that the workers get,
# and the merging of what comes back. Kept answers change only through `runner merge`.
#
# A script that sources this defines `usage`, and `engine_option NAME VALUE` for its own options.

# shellcheck source=scripts/shards/records.sh
source "$(dirname "${BASH_SOURCE[0]}")/records.sh"

directory=tasks
solutions=
scratch=.runner
runner=runner
remote_runner=
cores=1
shards=
tries=3
sent=()
# For runner: --only and --where, then --until or --hours, and all the rest.
only=()
night=()
arguments=()
# When the night ends, in seconds since 1970 on this machine's clock.
deadline=

# What stands in the way of a start. All of it is listed at once.
missing=()
# By shard: set once an attempt at it has come back whole.
finished=()
# By shard: how often this script has started it.
tried=()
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
  --until HH:MM        Work until this machine's clock shows this time
  --hours H            Work for this long in all, from now; decimals allowed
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

call_runner() { "$runner" "$@"; }

read_options() {
  while (($#)); do
    case $1 in
      -h | --help) usage && exit ;;
      --) read_arguments "${@:2}" && break ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    esac
    (($# > 1)) || refuse "$1 is unknown or lacks its value; see --help"
    case $1 in
      --directory) directory=$2 ;;
      --solutions) solutions=$2 ;;
      --scratch) scratch=$2 ;;
      --runner) runner=$2 ;;
      --remote-runner) remote_runner=$2 ;;
      --until | --hours) night+=("$1=$2") ;;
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

read_arguments() {
  while (($#)); do
    case $1 in
      --only | --where | --until | --hours) (($# == 1)) || set -- "$1=$2" "${@:3}" ;;
    esac
    case $1 in
      --only=* | --where=*) only+=("$1") ;;
      --until=* | --hours=*) night+=("$1") ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done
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
    esac
  done
  command -v "$runner" >/dev/null || return 0
  if ! "$runner" "${arguments[@]}" --help >/dev/null; then
    missing+=("runner does not accept the arguments after --")
  elif ((${#night[@]})); then
    set_deadline || missing+=("runner does not accept ${night[*]}")
  fi
}

# runner reads the time itself, so that it means what it does on one machine.
set_deadline() {
  local empty seconds now
  empty=$(mktemp -d)
  now=$(date +%s)
  seconds=$(dry_run "$empty" "$runner" --directory "$empty" "${arguments[@]}" "${night[@]}" |
    field night_seconds) || true
  rm -rf "$empty"
  [[ $seconds =~ ^([0-9]+)(\.([0-9]))? ]] || return
  deadline=$((now + BASH_REMATCH[1] + (BASH_REMATCH[3] >= 5)))
}

seconds_left() { echo $((deadline - $(date +%s))); }

# Whether any more work may be started.
may_start() { [[ -z $stopped ]] && { [[ -z $deadline ]] || (($(seconds_left) > 0)); }; }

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

# pack_kept_answers FOLDER: makes the store that each attempt starts from. It has the answer files
# with their proofs and claimed scores. It has no history and no other archived answers, which would
# travel with every shard, and would bring back an answer whose file the user has deleted.
pack_kept_answers() {
  local staging=$bundle/staging flags=(--no-history --directory "$bundle/tasks" "${only[@]}")
  mkdir -p "$staging"
  copy_files "$1" "$bundle/kept" \( -name .runner -o -samefile "$bundle" \) -prune -o \
    \( -iname '*.sol' -o -iname '*.buy' \)
  # The first merge reads the databases safely even while a run writes them. The second one's source
  # has no database to copy, so it only looks its files up in the one above it. Either fails for an
  # invalid answer, which the shard that has its task reports.
  "$runner" merge "${flags[@]}" --solutions "$staging" -- "$1" </dev/null &>/dev/null || true
  cp -R "$bundle/kept" "$staging/.files"
  "$runner" merge "${flags[@]}" --solutions "$bundle/kept" "$staging/.files" </dev/null &>/dev/null || true
  rm -rf "$staging"
}

# Freezes the tasks, so that every shard is dealt from one list whatever changes here meanwhile.
pack_bundle() {
  local answers
  mkdir -p -- "$scratch" || refuse "cannot write to $scratch; choose another --scratch"
  bundle=$(mktemp -d "$(CDPATH='' cd -- "$scratch" && pwd)/shards.XXXXXXXX")
  trap 'rm -rf "$bundle"' EXIT
  mkdir "$bundle"/{tasks,kept,home,attempts,queued,unmerged}
  copy_files "$directory" "$bundle/tasks" \( -name '.?*' -o -samefile "$bundle" \) -prune -o

  answers=$(answer_folder)
  if ! mkdir -p -- "$answers" || [[ ! -w $answers ]]; then
    refuse "cannot write to $answers; choose another --solutions"
  fi
  pack_kept_answers "$answers"
  # Dates from long ago tell old files from new ones, whatever a worker's clock says.
  find "$bundle/kept" -type f -exec touch -t 200001010000 {} +
  touch -t 200101010000 "$bundle/packed"

  [[ ! -f runner.toml ]] || sent+=(runner.toml)
  ((${#sent[@]} == 0)) || tar -chf - -- "${sent[@]}" | tar -xf - -C "$bundle/home"
  [[ -n $remote_runner ]] || cp "$(command -v "$runner")" "$bundle/runner"
  cp "$(dirname "${BASH_SOURCE[0]}")"/{job,records}.sh "$bundle"
}

# Sets `list_digest`, and writes the tasks' names in the order in which they are dealt.
list_tasks() {
  local frozen=(--directory "$bundle/tasks" "${only[@]}")
  list_digest=$(dry_run "$bundle" "$runner" "${frozen[@]}" "${arguments[@]}" | field list_digest) ||
    refuse "nothing was started, because runner would not start"
  "$runner" scores "${frozen[@]}" --solutions "$bundle/none" --json | task_names >"$bundle/list" || true
}

# default_shards SLOTS TASKS: several turns for each slot, so that a lost shard can have a later one.
default_shards() {
  local turns=4 shortest_turn=15 most
  if [[ -n $deadline ]]; then
    # A night's turns are equally long, so each should fill all the slots.
    for most in $(($2 / $1)) $(($(seconds_left) / shortest_turn)); do
      ((turns <= most)) || turns=$((most > 1 ? most : 1))
    done
  fi
  echo $(($1 * turns))
}

# plan_shards SLOTS LIMIT: settles the number of shards, and writes what job.sh needs to know.
plan_shards() {
  local tasks
  list_tasks
  tasks=$(($(wc -l <"$bundle/list")))
  ((tasks > 0)) || refuse "there are no tasks in $directory"
  shards=${shards:-$(default_shards "$1" "$tasks")}
  shards=$((shards < tasks ? shards : tasks))
  shards=$((shards < $2 ? shards : $2))
  # `runner compare` takes shards with a common name as one run.
  [[ " ${arguments[*]}" == *" --name"[\ =]* ]] || arguments+=(--name "shards-$(date +%Y%m%d-%H%M%S)")
  {
    printf '%s=%q\n' runner "${remote_runner:-../runner}" shards "$shards" \
      list_digest "$list_digest" deadline "$deadline" clock_ahead 0
    print_array arguments --cores "$cores" "${arguments[@]}"
    print_array only "${only[@]}"
  } >"$bundle/settings.sh"
  say "$tasks tasks in $shards shards, up to $1 at once${deadline:+, for $(seconds_left) s}."
}

# print_array NAME WORD...
print_array() {
  printf '%s=(' "$1"
  (($# == 1)) || printf ' %q' "${@:2}"
  printf ' )\n'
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
    if was_dealt_from_list "$attempt/answers"; then
      finished[shard]=1
      say "Shard $shard has finished: ${#finished[@]} of $shards."
    else
      say "error: shard $shard saw other tasks than were sent, or lost its history:" \
        "its list_digest is not $list_digest"
    fi
    cat "$attempt/log" >&2 || true
    ((code == 0)) || failed=1
  fi
  if [[ -d $attempt/answers ]] && ! merge "$attempt/answers"; then
    mv "$attempt/answers" "$(mktemp -d "$bundle/unmerged/XXXXXX")"
  fi
  rm -rf "$attempt"
}

# A retry that names the remaining tasks has no shard, and comes with the first try's history.
was_dealt_from_list() {
  [[ $(runs_in "$1" | grep '"shard":"' | field list_digest | sort -u) == "$list_digest" ]]
}

merge() {
  local copy code=0
  copy=$(mktemp -d "$bundle/merging.XXXXXX") || return
  copy_results "$1" "$copy" || code=$?
  "$runner" merge "$copy" "${place[@]}" >/dev/null </dev/null || code=$?
  rm -rf "$copy"
  return "$code"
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

# Prints the shards that are worth another start, one a line.
open_shards() {
  local shard
  for ((shard = 1; shard <= shards; shard++)); do
    [[ -n ${finished[shard]:-} ]] || ((${tried[shard]:-0} >= tries)) || echo "$shard"
  done
}

count_tries() {
  local shard
  for shard; do tried[shard]=$((${tried[shard]:-0} + 1)); done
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
