#!/usr/bin/env bash
# Tests --hosts on two hosts, each an sshd with a home folder of its own, which cannot see the
# project. They are in another time zone, `steady` has tcsh as its login shell, and `doomed` is
# behind a link that can be cut.
# shellcheck source=.ci/machines/common.sh
source .ci/machines/common.sh

mkdir /run/sshd
ssh-keygen -q -t ed25519 -N '' -f "$lab/key"
cat >"$lab/ssh_config" <<TEXT
IdentityFile $lab/key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $lab/known_hosts
HostKeyAlias lab
KexAlgorithms curve25519-sha256
TEXT
echo "lab $(<"$lab/key.pub")" >"$lab/known_hosts"

ip netns add far
ip link add near type veth peer name far netns far
ip address add 192.0.2.1/30 dev near
ip link set near up
ip -netns far address add 192.0.2.2/30 dev far
ip -netns far link set far up

# start_host NAME ADDRESS SHELL [COMMAND...]
start_host() {
  mkdir "$lab/$1"
  printf 'Host %s\nHostName %s\n' "$1" "$2" >>"$lab/ssh_config"
  cat >"$lab/$1.config" <<TEXT
ListenAddress $2
HostKey $lab/key
AuthorizedKeysFile $lab/key.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
SetEnv WORKER=$1 TZ=FAR-9 OMP_NUM_THREADS=64 PATH=/usr/bin:/bin
TEXT
  sed "/^root:/s|[^:]*$|$3|" /etc/passwd >"$lab/$1.passwd"
  # shellcheck disable=SC2016 # The inner shell expands these.
  machine "${@:4}" sh -c 'mount --bind "$0" ~root && mount --bind "$0.passwd" /etc/passwd &&
    mount -t tmpfs tmpfs "$1" && exec /usr/sbin/sshd -D -e -f "$0.config"' "$lab/$1" "$project" \
    2>"$lab/$1.log" &
  wait_until ssh -q -F "$lab/ssh_config" "$1" true
}

test_a_host_has_as_many_slots_as_cores() {
  lay_out_corridors
  "$RUNNER" --strategy greedy --ssh "ssh -F $lab/ssh_config" --hosts steady,3/: >"$lab/runner.log" 2>&1
  said "on $(($(env -u OMP_NUM_THREADS nproc) + 3)) cores"
}

test_a_hangup_under_nohup_stops_nothing() {
  lay_out_corridors
  echo "echo >$lab/hanging; until [ -e $lab/go ]; do sleep 0.1; done; echo ZDD" >"my solver.sh"
  setsid nohup "$RUNNER" "${engine[@]}" --solver "sh 'my solver.sh'" >"$lab/runner.log" 2>&1 &
  controller=$!
  wait_until test -s "$lab/hanging"
  kill -HUP -- "-$controller"
  touch "$lab/go"
  exits 0
  each_task_counts_once
}

# The link stays cut until the run has ended, and the host cleans up by itself.
test_a_link_is_cut() {
  start_hanging_on doomed
  ip -netns far link set far down
  exits 0
  said "the host doomed is lost"
  each_task_counts_once
  nothing_is_left
  ip -netns far link set far up
  wait_until ssh -q -F "$lab/ssh_config" doomed true
}

test_a_host_comes_back() {
  lay_out_corridors
  echo "echo \$WORKER >>$lab/calls; sleep 0.2; echo ZDD" >"my solver.sh"
  start --solver "sh 'my solver.sh'" --hours 1 --seconds 1
  wait_until grep -qs doomed "$lab/calls"
  kill -KILL "$(pgrep -f '^[^ ]*host-0-0/runner remote host')"
  wait_until grep -q "the host doomed is back" "$lab/runner.log"
  : >"$lab/calls"
  wait_until grep -q doomed "$lab/calls"
  kill -TERM "$controller"
  exits 143
  nothing_is_left
}

test_a_host_that_is_down_is_named_before_any_trial() {
  lay_out_corridors
  start --solver "sh 'my solver.sh' none {answer}"
  exits 2
  said "the host doomed"
  [[ ! -e $lab/calls && -z $(ls -A "$lab/steady") ]] || fail "something ran, or was left"
}

start_host steady 127.0.0.1 /bin/tcsh
start_host doomed 192.0.2.2 /bin/bash ip netns exec far
doomed=$!
engine=(--ssh "ssh -F $lab/ssh_config" --hosts "$slots/doomed,$slots/steady")

run_tests test_a_search_gives_the_same_answers_as_here test_a_contest_as_init_writes_it \
  test_a_night_with_a_portfolio test_a_host_has_as_many_slots_as_cores \
  test_a_false_score_changes_no_answer test_a_hangup_under_nohup_stops_nothing \
  test_a_stop_keeps_what_was_found test_a_kill_at_home_loses_no_answer test_a_host_comes_back \
  test_a_link_is_cut test_a_worker_dies test_a_host_that_is_down_is_named_before_any_trial
