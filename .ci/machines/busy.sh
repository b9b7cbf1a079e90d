# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# Benchmarks: how busy the workers' slots are with a solver that sleeps for 2 s.
#
#     SLOTS=8 TESTS='busy_in_a_run busy_in_a_tuning' .ci/steps/several-machines.sh ssh

# The score is 3% noise on a bowl whose best is at A = 3, B = 7.
lay_out_sleepers() {
  local task
  mkdir in
  for task in $(seq "$1"); do echo "$task" >"in/$task.txt"; done
  cat >runner.toml <<'TEXT'
directory = "in"
[kind.k]
tasks = "*.txt"
solver = "sh solver.sh"
judge = "cat {answer}"
score = '(\d+)'
goal = "min"
seconds = 5
params.A = { default = 5.0, min = 0.0, max = 10.0 }
params.B = { default = 5.0, min = 0.0, max = 10.0 }
TEXT
  cat >solver.sh <<'TEXT'
sleep "${PAUSE:-2}"
exec awk -v a="$A" -v b="$B" -v seed="$RUNNER_SEED" 'BEGIN { srand(seed + a * 1e6); noise = rand() + rand() + rand() - 1.5
  printf "%d\n", 100000 * (1 + 0.01 * (a - 3) ^ 2 + 0.01 * (b - 7) ^ 2) * (1 + 0.06 * noise) }'
TEXT
}

# measure TRIALS ARGUMENT...: the share is of the command's whole time, with its start and its end.
measure() {
  local began=$EPOCHREALTIME
  start "${@:2}"
  exits 0
  awk -v trials="$1" -v slots=$((2 * slots)) -v began="$began" -v now="$EPOCHREALTIME" 'BEGIN {
    printf "%d slots were %.1f%% busy over %.1f s\n", slots, 200 * trials / slots / (now - began), now - began }'
}

busy_in_a_run() {
  lay_out_sleepers $((60 * slots))
  measure $((60 * slots))
}

busy_in_a_tuning() {
  lay_out_sleepers 50
  measure $((60 * slots)) tune --runs $((60 * slots))
  grep -- --set "$lab/runner.log" | tail -n 1
}
