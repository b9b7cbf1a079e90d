#!/usr/bin/env bash
# Tests --slurm on a cluster of two nodes, whose arrays are smaller than a round of jobs.
# shellcheck source=.ci/machines/common.sh
source .ci/machines/common.sh

export SLURM_CONF=$lab/slurm.conf
mkdir "$lab"/{state,steady,doomed}
cat >"$SLURM_CONF" <<TEXT
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$lab/munge.socket
StateSaveLocation=$lab/state
SlurmdSpoolDir=$lab/%n
SlurmctldPidFile=$lab/slurmctld.pid
SlurmdPidFile=$lab/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,max_array_tasks=$((slots + 1))
SlurmdTimeout=10
ReturnToService=2
NodeName=doomed NodeHostname=localhost NodeAddr=127.0.0.1 Port=7001 CPUs=$slots RealMemory=4000
NodeName=steady NodeHostname=localhost NodeAddr=127.0.0.1 Port=7002 CPUs=$slots RealMemory=4000
PartitionName=all Nodes=ALL Default=YES
PartitionName=secret Nodes=ALL Hidden=YES
TEXT

nodes_are_idle() {
  [[ $(sinfo --noheader --Node --partition=all --format=%t 2>/dev/null | grep -cx idle) == 2 ]]
}

# Stand-ins for a second cluster, which real Slurm has only with an accounting database. Its jobs
# can be seen only by naming it, and show a rare state while they run.
mock_other_cluster() {
  local tool
  mkdir "$lab/bin"
  cat >"$lab/bin/mock" <<'TEXT'
#!/bin/bash
set -o pipefail
[[ " $* " == *" --clusters=other "* ]] || exit 0
for word; do [[ $word == --clusters=other ]] || words+=("$word"); done
case ${0##*/} in
  sbatch) edit='s/$/;other/' ;;
  squeue | sinfo) edit='s/RUNNING/STOPPED/' && echo "CLUSTER: other" ;;
esac
"/usr/bin/${0##*/}" "${words[@]}" | sed "${edit:-}"
TEXT
  chmod +x "$lab/bin/mock"
  for tool in sbatch squeue scancel scontrol sinfo; do ln -s mock "$lab/bin/$tool"; done
}

# A job is ended during a trial, with the signals that end it at --time.
test_a_retry_on_another_cluster_carries_on() {
  lay_out_corridors
  mock_other_cluster
  cat >"my solver.sh" <<TEXT
echo >>$lab/calls
[ "\$(wc -l <$lab/calls)" != 3 ] || { /usr/bin/scancel "\$SLURM_JOB_ID"; exec sleep 600; }
echo ZDD
TEXT
  PATH=$lab/bin:$PATH SQUEUE_USERS=nobody start --slurm='--clusters=other -p secret' --cores 1 \
    --solver "sh 'my solver.sh'"
  exits 0
  said "is lost"
  each_task_counts_once
  (($(wc -l <"$lab/calls") == ${#names[@]} + 1)) || fail "the retry repeated a task"
}

test_what_slurm_lacks_is_reported_before_any_trial() {
  lay_out_corridors
  start --slurm=--partition=absent
  exits 2
  said "Slurm refuses the job"
  start --remote-runner /absent/runner
  exits 2
  said "/absent/runner: not found"
  start --hours 0.001 --slurm=--hold
  exits 2
  wait_until is_the_queue_empty
  nothing_is_left
}

is_the_queue_empty() {
  [[ -z $(squeue --noheader) ]]
}

mungekey --create --keyfile="$lab/munge.key"
munged --foreground --force --key-file="$lab/munge.key" --socket="$lab/munge.socket" \
  --pid-file="$lab/munge.pid" --seed-file="$lab/munge.seed" 2>"$lab/munged.log" &
wait_until test -S "$lab/munge.socket"
slurmctld -D >"$lab/slurmctld.log" 2>&1 &
machine slurmd -D -N steady >"$lab/steady.log" 2>&1 &
machine slurmd -D -N doomed >"$lab/doomed.log" 2>&1 &
doomed=$!
wait_until nodes_are_idle
engine=(--slurm=--time=10)

run_tests test_what_slurm_lacks_is_reported_before_any_trial \
  test_a_search_gives_the_same_answers_as_here test_a_contest_as_init_writes_it \
  test_a_night_with_a_portfolio test_a_retry_on_another_cluster_carries_on \
  test_a_stop_keeps_what_was_found test_a_kill_at_home_loses_no_answer test_a_worker_dies
