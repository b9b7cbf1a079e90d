#!/usr/bin/env bash
# Tests run-over-ssh.sh on two hosts, each an sshd with a home folder of its own. They are in
# another time zone, their `date` is an hour slow, and one has tcsh as its login shell.
# shellcheck source=.ci/machines/common.sh
source .ci/machines/common.sh

mkdir /run/sshd
ssh-keygen -q -t ed25519 -N '' -f "$lab/key"
cat >"$lab/ssh_config" <<TEXT
HostName 127.0.0.1
IdentityFile $lab/key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $lab/known_hosts
HostKeyAlias lab
KexAlgorithms curve25519-sha256
TEXT
echo "lab $(<"$lab/key.pub")" >"$lab/known_hosts"

mkdir "$lab/bin"
cat >"$lab/bin/date" <<TEXT
#!/bin/sh
exec $(command -v date) -d '1 hour ago' "\$@"
TEXT
chmod +x "$lab/bin/date"

# start_host NAME PORT SHELL
start_host() {
  mkdir "$lab/$1"
  printf 'Host %s\nPort %s\n' "$1" "$2" >>"$lab/ssh_config"
  cat >"$lab/$1.config" <<TEXT
ListenAddress 127.0.0.1:$2
HostKey $lab/key
AuthorizedKeysFile $lab/key.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
SetEnv WORKER=$1 TZ=FAR-9 PATH=$lab/bin:/usr/bin:/bin
TEXT
  sed "/^root:/s|[^:]*$|$3|" /etc/passwd >"$lab/$1.passwd"
  # shellcheck disable=SC2016 # The inner shell expands these.
  machine sh -c 'mount --bind "$0" ~root && mount --bind "$0.passwd" /etc/passwd &&
    exec /usr/sbin/sshd -D -e -f "$0.config"' "$lab/$1" 2>"$lab/$1.log" &
  wait_until ssh -q -F "$lab/ssh_config" "$1" true
}

test_a_hangup_under_nohup_stops_nothing() {
  lay_out_tasks
  echo "touch $lab/hanging; until [ -e $lab/go ]; do sleep 0.1; done; echo ZDD" >"my solver.sh"
  setsid nohup "${engine[@]}" --runner "$RUNNER" --send "my solver.sh" --shards 4 -- \
    --solver "sh 'my solver.sh'" >"$lab/engine.log" 2>&1 &
  controller=$!
  wait_until test -e "$lab/hanging"
  kill -HUP -- "-$controller"
  touch "$lab/go"
  engine_exits 0
  all_score 3 "${names[@]:1}"
}

start_host steady 2201 /bin/tcsh
start_host doomed 2202 /bin/bash
doomed=$!
engine=("$scripts/run-over-ssh.sh" --ssh "ssh -F $lab/ssh_config" --hosts "1/doomed,1/steady")

test_built_in_solvers --hosts 1/:
end=$(($(date +%s) + 5400))
TZ=NEAR+3 test_one_deadline "$end" --until "$(TZ=NEAR+3 date -d "@$end" +%T)" --
test_another_list_is_found_out 2
test_workers_know_the_scores_of_kept_answers
test_a_damaged_database_costs_no_answer
test_a_hangup_under_nohup_stops_nothing
test_stopping_keeps_what_was_found
test_lost_worker doomed "$doomed"
engine_said "doomed is lost"
[[ -z $(ls -A "$lab/steady") ]] || fail "files were left on a host"
test_every_lack_is_listed_before_a_start --hosts 0/steady
engine_said "doomed cannot be reached"
engine_said "steady has 0 cores"
echo "run-over-ssh.sh passed in $SECONDS s"
