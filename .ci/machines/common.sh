# shellcheck shell=bash
# The ground for the tests of both engines. They run as the first process of new namespaces.
#
# A test defines `engine`, the script under test with its own options, and starts two workers.

set -euo pipefail
if (($$ != 1)) || [[ $(ip -oneline link show up) ]]; then
  echo "Run this through .ci/steps/several-machines.sh, which isolates it." >&2
  exit 2
fi
ip link set lo up
# Name lookups give no IPv4 address unless some interface has one besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost
mount -t tmpfs tmpfs /run

# shellcheck disable=SC2034 # The tests read it.
scripts=$PWD/scripts
lab=/run/lab
declare -a engine
# The project's folder and its tasks have names that need quoting at every turn.
project="$lab/Ann's \"contest\""
export HOME=$lab/home
mkdir -p "$project" "$HOME"
cd "$project"
trap '(($? == 0)) || tail -n 20 "$lab"/*.log >&2' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

wait_until() {
  local deadline=$((SECONDS + 90))
  until "$@"; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.2
  done
}

# Gives a command a process table of its own, so that killing this one process is a power cut.
# The shell stays to reap orphans, which Slurm would take for a job that refuses to end.
machine() {
  exec unshare --pid --mount-proc --kill-child bash -c '"$@" & wait' init "$@"
}

start_engine() {
  timeout --foreground --kill-after=60 120 "${engine[@]}" --runner "$RUNNER" "$@" >"$lab/engine.log" 2>&1 &
  controller=$!
}

engine_exits() {
  local code=0
  wait "$controller" || code=$?
  ((code == $1)) || fail "the script exited with $code, not $1"
}

engine_said() {
  grep -qF -- "$1" "$lab/engine.log" || fail "the script did not say: $1"
}

score_of() {
  "$RUNNER" check "tasks/$1.desc" "solutions/$1.sol" | sed -n 's/^ok //p'
}

# all_score SCORE NAME...
all_score() {
  local name
  for name in "${@:2}"; do
    [[ $(score_of "$name") == "$1" ]] || fail "$name does not score $1"
  done
}

names=("plain" "two words" "it's" 'say "hi"' "deep/\$(false) *" "-n" $'z[1]{a,b}\\n\t')

# Each task is a corridor that `DD` wraps, at a height of its own, since equal tasks may share archived
# answers. Two start with a kept answer: one best, one poor.
lay_out_tasks() {
  local name y=0
  rm -rf tasks solutions
  mkdir -p tasks/deep solutions
  for name in "${names[@]}"; do
    echo "(0,$y),(4,$y),(4,$((y + 1))),(0,$((y + 1)))#(0,$y)##" >"tasks/$name.desc"
    y=$((y + 1))
  done
  printf DD >solutions/plain.sol
  printf ZZZZZDD >"solutions/two words.sol"

  # It wastes one step, and on the worker named by its argument it hangs until it is killed.
  cat >"my solver.sh" <<TEXT
cat "\$3" >>$lab/kept-answers-seen
if [ "\$1" = all ] || [ "\$1" = "\${WORKER:-\$SLURMD_NODENAME}" ]; then
  printf ZZDD >"\$2"
  touch $lab/hanging
  exec sleep 600
fi
printf ZDD >"\$2"
TEXT
  rm -f "$lab/hanging" "$lab/kept-answers-seen"
}

start_with_solver() {
  start_engine --send "my solver.sh" --shards 3 -- --minutes 5 --name "Ann's night" \
    --solver "sh 'my solver.sh' $1 {answer} {best}"
}

# test_built_in_solvers [OPTION...]
test_built_in_solvers() {
  lay_out_tasks
  "$RUNNER" generate rectangles --seed 1 >"tasks/a board.rect"
  echo '(0,0),(4,0' >tasks/broken.desc
  start_engine --shards 3 "$@" -- --strategy astar --work 100000
  engine_exits 1
  engine_said broken.desc
  engine_said "3 of 3"
  engine_said "wrappers: 7 of 8 answered, 7 proved"
  engine_said "rectangles: 1 of 1 answered, 1 proved"
  all_score 2 "${names[@]}"
}

# test_one_deadline END OPTION...: three shards take turns on two slots. A* proves every answer at
# once, so the night's length costs no time; the history says when each shard would have stopped.
test_one_deadline() {
  local started seconds end ends=()
  lay_out_tasks
  start_engine --shards 3 "${@:2}" --strategy astar
  engine_exits 0
  all_score 2 "${names[@]}"
  while read -r started seconds; do
    ends+=($(($(date -d "$started" +%s) + seconds - $1)))
  done < <("$RUNNER" history --directory tasks --json |
    sed -E 's/.*"started":"([^"]*)".*"night_seconds":([0-9]+).*/\1 \2/')
  mapfile -t ends < <(printf '%s\n' "${ends[@]}" | sort -n)
  end="the shards would end ${ends[*]} s after the deadline"
  ((${#ends[@]} == 3 && ends[0] < -15)) || fail "no shard left time for the last: $end"
  ((ends[2] > -10 && ends[2] < 5)) || fail "$end"
}

# test_another_list_is_found_out CODE: the workers' program sees fewer tasks. At first it always
# does, which gives this exit code, and then only when it is dealt some.
test_another_list_is_found_out() {
  local when code=$1
  for when in '*' '*--shard?1/1*'; do
    lay_out_tasks
    cat >"$lab/partial" <<TEXT
#!/bin/sh
case "\$*" in --version | history*) ;; $when) set -- "\$@" --only 'p*' ;; esac
exec "$RUNNER" "\$@"
TEXT
    chmod +x "$lab/partial"
    start_engine --remote-runner "$lab/partial" --shards 1 --tries 1 -- --strategy astar
    engine_exits "$code"
    engine_said "other tasks than were sent"
    code=1
  done
}

# A kind without a judge has its scores in the database only, and a worker needs them to replace an
# answer. A deleted answer is still in the archive here, and must not come back.
test_workers_know_the_scores_of_kept_answers() {
  rm -rf tasks solutions
  mkdir tasks solutions
  echo 1 >tasks/kept.in
  echo 2 >tasks/deleted.in
  printf '%s\n' '[kind.claims]' 'tasks = "*.in"' 'goal = "max"' "score = 'Score = (\S+)'" >runner.toml
  # shellcheck disable=SC2016 # The solver expands it.
  echo 'echo "$1"; echo "Score = $1" >&2' >"my solver.sh"
  "$RUNNER" --directory tasks --quiet --solver "sh 'my solver.sh' 5"
  "$RUNNER" --directory tasks --quiet --solver "sh 'my solver.sh' 9" --only deleted.in
  rm solutions/deleted.in.sol
  start_engine --send "my solver.sh" --shards 1 -- --solver "sh 'my solver.sh' 7"
  engine_exits 0
  [[ $(<solutions/kept.in.sol) == 7 ]] || fail "the better answer was not taken"
  [[ $(<solutions/deleted.in.sol) == 7 ]] || fail "a deleted answer came back"
  rm runner.toml
}

# The workers' program cuts its database short after the run, as a torn copy would.
test_a_damaged_database_costs_no_answer() {
  lay_out_tasks
  cat >"$lab/tearing" <<TEXT
#!/bin/sh
"$RUNNER" "\$@" || exit
case "\$*" in *--shard?1/1*) truncate --size 5000 ../attempts/*/answers/.runner/store.db ;; esac
TEXT
  chmod +x "$lab/tearing"
  start_engine --remote-runner "$lab/tearing" --shards 1 --tries 1 -- --strategy astar
  engine_exits 1
  engine_said "it is damaged"
  engine_said "They stay in"
  all_score 2 "${names[@]}"
  rm -r .runner/shards.*
}

# test_lost_worker NAME PROCESS
test_lost_worker() {
  lay_out_tasks
  start_with_solver "$1"
  wait_until test -e "$lab/hanging"
  disown "$2"
  kill -KILL "$2"
  engine_exits 0
  [[ $(<solutions/plain.sol) == DD ]] || fail "a worse answer replaced the kept one"
  all_score 3 "${names[@]:1}"
  grep -q ZZZZZDD "$lab/kept-answers-seen" || fail "the workers did not get the kept answers"
  [[ $("$RUNNER" history --directory tasks) == *"Ann's night"* ]] || fail "no history came back"
  [[ -z $(compgen -G '.runner/shards.*') ]] || fail "the bundle was left behind"
}

test_stopping_keeps_what_was_found() {
  lay_out_tasks
  rm solutions/*.sol
  start_with_solver all
  wait_until test -e "$lab/hanging"
  kill -TERM "$controller"
  engine_exits 143
  grep -rqx --include='*.sol' ZZDD solutions || fail "the answer in progress was lost"
}

test_every_lack_is_listed_before_a_start() {
  start_engine --until 25:00
  engine_exits 2
  engine_said "does not accept --until=25:00"
  start_engine --directory absent --send nothing "$@" -- --shard 1/2 --no-such-flag
  engine_exits 2
  engine_said "nothing was started"
  engine_said "absent does not exist"
  engine_said "--send nothing"
  engine_said "--shard cannot be passed on"
  engine_said "does not accept"
}
