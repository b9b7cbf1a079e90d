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
test_stopping_keeps_what_was_found
wait_until nodes_are_idle
test_lost_worker doomed "$doomed"
engine_said "Try 2 is"
echo "run-on-slurm.sh passed in $SECONDS s"
