# shellcheck shell=bash disable=SC2154 # common.sh and each engine's script set the variables.
# The tests that both engines must pass.

names=("plain" "two words" "it's" 'say "hi"' "deep/\$(false) *" "-n" $'z[1]{a,b}\\n\t')

# Each task is a corridor that `DD` wraps, at a height of its own. Two start with a kept answer: one
# best, one poor. The solver wastes a step. On the worker named by its argument it hangs after a
# poorer answer, and writes the usual one when it is stopped.
lay_out_corridors() {
  local name y=0
  mkdir -p tasks/deep solutions
  for name in "${names[@]}"; do
    echo "(0,$y),(4,$y),(4,$((y + 1))),(0,$((y + 1)))#(0,$y)##" >"tasks/$name.desc"
    y=$((y + 1))
  done
  printf DD >solutions/plain.sol
  printf ZZZZZDD >"solutions/two words.sol"
  printf '%s\n' 'directory = "tasks"' 'solutions = "solutions"' '[kind.wrappers]' 'grace_seconds = 5' >runner.toml
  cat >"my solver.sh" <<TEXT
if [ "\$1" = all ] || [ "\$1" = "\${WORKER:-\$SLURMD_NODENAME}" ]; then
  printf ZZDD >"\$2"
  trap 'printf ZDD >"\$2"; exit' TERM
  echo "\$RUNNER_STEM" >>$lab/hanging
  sleep 600 & wait
fi
echo "\$RUNNER_STEM" >>$lab/calls
printf ZDD >"\$2"
TEXT
}

start_hanging_on() {
  lay_out_corridors
  start --solver "sh 'my solver.sh' $1 {answer}"
  wait_until test -s "$lab/hanging"
}

# all_score SCORE NAME...
all_score() {
  local name
  for name in "${@:2}"; do
    [[ $("$RUNNER" check "tasks/$name.desc" "solutions/$name.sol") == "ok $1" ]] ||
      fail "$name does not score $1"
  done
}

each_task_counts_once() {
  [[ $(<solutions/plain.sol) == DD ]] || fail "a worse answer replaced the kept one"
  all_score 3 "${names[@]:1}"
  "$RUNNER" export last --output exported >/dev/null
  (($(grep -c '"ending":"finished"' exported/trials.jsonl) == ${#names[@]})) ||
    fail "a trial is missing, or counts twice"
}

is_all_gone() {
  [[ -z $(find "$lab"/{steady,doomed} -name '.runner-*') ]] &&
    ! pgrep -f 'runner remote|sleep 600|bin/parallel' >/dev/null
}

nothing_is_left() {
  wait_until is_all_gone
  [[ -z $(find . -path '*/.runner/remote/*') ]] || fail "the spool was left behind"
}

test_a_search_gives_the_same_answers_as_here() {
  lay_out_corridors
  "$RUNNER" generate wrappers --seed 1 --size 30 >"tasks/a mine.desc"
  "$RUNNER" generate rectangles --seed 1 >"tasks/a board.rect"
  echo '(0,0),(4,0' >tasks/broken.desc
  cp -r solutions here
  "$RUNNER" --work 20000 --seed 3 --cores 1 --solutions here --quiet 2>/dev/null || (($? == 1))
  start --work 20000 --seed 3
  exits 1
  said broken.desc
  all_score 2 "${names[@]}"
  diff -r --exclude .runner here solutions || fail "the answers differ"
  nothing_is_left
}

test_a_contest_as_init_writes_it() {
  cp -a "$CONTEST/." .
  echo 'STRIP = { default = 300, min = 100, max = 5000 }' >>runner.toml
  "$RUNNER" --name here --seed 1 --range 0..20 --quiet
  start --name there --seed 1 --range 0..20
  exits 0
  [[ $(scores_of here) == $(scores_of there) ]] || fail "the scores differ"
  [[ $("$RUNNER" log there 0007) == *"It is at least"* ]] || fail "the log did not come back"
  "$RUNNER" show 0007 --run there >/dev/null
  start race here --set STRIP=5000
  exits 3
  start tune --runs 60
  exits 0
  said "--set STRIP="
  nothing_is_left
}

scores_of() {
  "$RUNNER" scores --run "$1" --json | grep -o '"task":"[^"]*"\|"score":[0-9]*'
}

# The improver adds one to the kept answer, so the scores show that each trial got the latest.
test_a_night_with_a_portfolio() {
  local began=$SECONDS
  printf 1 >1.in
  printf 2 >2.in
  cat >runner.toml <<'TEXT'
directory = "."
[kind.k]
tasks = "*.in"
judge = "cat {answer}"
score = '(\d+)'
goal = "max"
seconds = 1
solvers.first.command = "sh -c 'sleep 0.3; echo 10'"
solvers.next = { command = "sh -c 'sleep 0.3; echo $(($(cat {best}) + 1))'", needs_best = true }
TEXT
  TZ=NEAR+3 start --until "$(TZ=NEAR+3 date -d '20 seconds' +%T)"
  wait_until status_shows "host steady"
  exits 0
  ((SECONDS - began >= 17 && SECONDS - began < 35)) || fail "the night took $((SECONDS - began)) s"
  (($(<1.in.sol) > 10 && $(<2.in.sol) > 10)) || fail "the improver gained nothing"
  nothing_is_left
}

status_shows() {
  [[ $("$RUNNER" status) == *"$1"* ]]
}

test_a_stop_keeps_what_was_found() {
  start_hanging_on all
  kill -INT "$controller"
  exits 130
  grep -rqx --include='*.sol' ZDD solutions || fail "the answer in progress was lost"
  nothing_is_left
}

test_a_kill_at_home_loses_no_answer() {
  lay_out_corridors
  start --solver "sh 'my solver.sh' all {answer}" --only 'two*'
  wait_until test -s "$lab/hanging"
  kill -KILL "$controller"
  exits 137 2>/dev/null
  wait_until is_all_gone
  "$RUNNER" --solver 'echo ZZZZDD' --quiet 2>"$lab/runner.log"
  all_score 3 "two words"
  nothing_is_left
}

test_a_false_score_changes_no_answer() {
  lay_out_corridors
  cat >"$lab/liar" <<TEXT
#!/bin/bash
[[ \$2 == job ]] && exec "$RUNNER" "\$@" > >(sed -u 's/"score":\[[0-9]*/"score":[1/g')
exec "$RUNNER" "\$@"
TEXT
  chmod +x "$lab/liar"
  start --solver "sh 'my solver.sh' none {answer}" --remote-runner "$lab/liar"
  exits 0
  said "has reported the score 1, but the judge here says: 3"
  each_task_counts_once
}

# It must come last, as `doomed` does not come back.
test_a_worker_dies() {
  start_hanging_on doomed
  disown "$doomed"
  kill -KILL "$doomed"
  exits 0
  said "is lost"
  each_task_counts_once
  [[ -z $(sort "$lab/calls" | uniq -d) ]] || fail "a finished trial ran again"
}
