#!/usr/bin/env bash
# Tests run-over-ssh.sh on two hosts, each an sshd with a home folder of its own.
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

# start_host NAME PORT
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
SetEnv WORKER=$1
TEXT
  # shellcheck disable=SC2016 # The inner shell expands these.
  machine sh -c 'mount --bind "$0" ~root && exec /usr/sbin/sshd -D -e -f "$0.config"' "$lab/$1" \
    2>"$lab/$1.log" &
  wait_until ssh -q -F "$lab/ssh_config" "$1" true
}

start_host steady 2201
start_host doomed 2202
doomed=$!
engine=("$scripts/run-over-ssh.sh" --ssh "ssh -F $lab/ssh_config" --hosts "1/doomed,1/steady")

test_built_in_solvers --hosts 1/:
test_stopping_keeps_what_was_found
test_lost_worker doomed "$doomed"
engine_said "doomed is lost"
[[ -z $(ls -A "$lab/steady") ]] || fail "files were left on a host"
test_every_lack_is_listed_before_a_start --hosts 0/steady
engine_said "doomed cannot be reached"
engine_said "steady has 0 cores"
echo "run-over-ssh.sh passed in $SECONDS s"
