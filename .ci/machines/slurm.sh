#!/usr/bin/env bash
# Tests run-on-slurm.sh on a cluster of two nodes.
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
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdTimeout=10
ReturnToService=2
NodeName=doomed NodeHostname=localhost NodeAddr=127.0.0.1 Port=7001 CPUs=1
NodeName=steady NodeHostname=localhost NodeAddr=127.0.0.1 Port=7002 CPUs=1
PartitionName=all Nodes=ALL Default=YES
TEXT

nodes_are_idle() {
  [[ $(sinfo --noheader --Node --format=%t 2>/dev/null | grep -cx idle) == 2 ]]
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

# The job is ended during its second task, with the signals that end it at --time.
test_a_retry_on_another_cluster_carries_on() {
  lay_out_tasks
  mock_other_cluster
  cat >"my solver.sh" <<TEXT
echo >>$lab/calls
[ "\$(wc -l <$lab/calls)" != 2 ] || { /usr/bin/scancel "\$SLURM_JOB_ID"; exec sleep 600; }
echo ZDD
TEXT
  PATH=$lab/bin:$PATH start_engine --sbatch --clusters=other --send "my solver.sh" --shards 1 \
    --tries 2 -- --solver "sh 'my solver.sh'"
  engine_exits 0
  engine_said "Try 2 is"
  all_score 3 "${names[@]:1}"
  (($(wc -l <"$lab/calls") == ${#names[@]} + 1)) || fail "the retry repeated a task"
}

test_the_deadline_empties_the_queue() {
  lay_out_tasks
  start_engine --hours 0.001 --sbatch --hold
  engine_exits 1
  engine_said "did not finish: 1,2"
  [[ -z $(squeue --noheader) ]] || fail "a job was left in the queue"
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
engine=("$scripts/run-on-slurm.sh")

test_every_lack_is_listed_before_a_start --sbatch --partition=absent
engine_said "Slurm would refuse the job"
test_built_in_solvers --sbatch --time=5
test_one_deadline $(($(date +%s) + 72)) -- --hours 0.02
test_the_deadline_empties_the_queue
test_another_list_is_found_out 1
test_a_retry_on_another_cluster_carries_on
test_stopping_keeps_what_was_found
wait_until nodes_are_idle
test_lost_worker doomed "$doomed"
engine_said "Try 2 is"
echo "run-on-slurm.sh passed in $SECONDS s"
