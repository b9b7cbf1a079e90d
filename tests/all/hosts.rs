//! `--hosts`, with small scripts in place of GNU parallel and ssh. `.ci/machines/` has the real ones.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;

use crate::common::{CORRIDOR, Ran, Running, Sandbox, wait_for};

/// Gives the jobs to the hosts in turn, and tries the next host after a failure.
const PARALLEL: &str = r#"#!/bin/sh
[ "$1" != --version ] || exec echo 'GNU parallel'
n=0
while read -r line; do
  n=$((n + 1)) && turn=$n
  [ "$line" != job ] || until
    host=$(awk -F/ -v n=$turn '{ hosts[NR] = $2 } END { print hosts[n % NR + 1] }' logins)
    PARALLEL_SEQ=$n ./runner remote relay "$host"
  do turn=$((turn + 1)); done </dev/null &
done
wait
"#;

/// A host is a folder in `homes`.
const SSH: &str = r#"#!/bin/sh
echo 'Welcome!'
cd "homes/$1" 2>/dev/null || { echo "ssh: no route to $1" >&2; exit 255; }
HOST=$1 exec sh -c "$2"
"#;

impl Sandbox {
    /// Sets up the hosts `alpha` and `beta`.
    pub(crate) fn with_hosts(self) -> Self {
        for (name, script) in [("bin/parallel", PARALLEL), ("bin/ssh", SSH)] {
            self.write(name, script);
            fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        ["homes/alpha", "homes/beta"]
            .iter()
            .for_each(|it| fs::create_dir_all(self.path(it)).unwrap());
        self
    }

    pub(crate) fn on_hosts(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.env(
            "PATH",
            format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap()),
        );
        command
    }

    fn run_on_hosts(&self, arguments: &str) -> Ran {
        Running::start(&mut self.on_hosts(arguments)).finish()
    }

    fn is_cleaned_up(&self) -> bool {
        let is_empty = |folder| fs::read_dir(self.path(folder)).unwrap().next().is_none();
        is_empty("homes/alpha") && is_empty("homes/beta")
    }
}

/// The answer is its own score. The solver runs `script`, with the task's number in `$n`.
fn contest(script: &str) -> Sandbox {
    let sandbox = Sandbox::new().with_hosts();
    sandbox.write(
        "runner.toml",
        "directory = 'in'\nsolutions = 'best'\nhosts = ['2/alpha', '1/beta']\nfiles = ['data']\n\
         [kind.k]\ntasks = 'in/*.txt'\nsolver = 'sh solver.sh {answer} {best} {seed}'\nsources = ['solver.sh']\n\
         judge = 'sh judge.sh {answer}'\nscore = '(\\d+)'\ngoal = 'max'\nseconds = 600\n",
    );
    sandbox.write("solver.sh", format!("read n; root='{}'\n{script}", sandbox.path("").display()));
    sandbox.write("judge.sh", "cat $1");
    sandbox.write("data/bonus", "100");
    (1..=6).for_each(|task| sandbox.write(&format!("in/{task}.txt"), format!("{task}\n")));
    sandbox
}

#[test]
fn trials_start_from_the_kept_answers_and_their_logs_come_back() {
    let sandbox =
        contest("echo on $HOST >&2; echo $((n + $(cat data/bonus) + $(cat $2) + 0)) > $1");
    sandbox.write("best/2.txt.sol", "1000");
    let tasks = sandbox.run_on_hosts("--json").exits(0).json_of("task");
    assert_eq!(
        [sandbox.read("best/1.txt.sol"), sandbox.read("best/2.txt.sol")],
        ["101\n", "1102\n"]
    );
    for task in &tasks {
        let (name, host) = (task["task"].as_str().unwrap(), task["host"].as_str().unwrap());
        sandbox.run(&format!("log last {name}")).exits(0).prints(&format!("on {host}"));
    }
    assert_eq!(tasks.len(), 6);
    assert!(sandbox.is_cleaned_up() && sandbox.files_in("best/.runner/remote").is_empty());
    let local = sandbox.run("--local --json --only 1").exits(0).json_of("task");
    assert!(local[0]["host"].is_null());
}

#[test]
fn a_seeded_search_finds_the_same_answers_as_on_one_machine() {
    let sandbox = Sandbox::new().with_hosts();
    for seed in 0..3 {
        let task = sandbox.run(&format!("generate wrappers --seed {seed} --size 12")).exits(0);
        sandbox.write(&format!("tasks/{seed}.desc"), task.stdout);
    }
    sandbox.write("tasks/it's \"so\".desc", CORRIDOR);
    let flags = "--directory tasks --work 3000 --seed 5";
    sandbox.run(&format!("{flags} --cores 1 --solutions here")).exits(0);
    sandbox.run_on_hosts(&format!("{flags} --hosts 1/alpha,1/: --solutions there")).exits(0);
    for name in ["0", "1", "2", "it's \"so\""] {
        let [here, there] = ["here", "there"].map(|it| sandbox.read(&format!("{it}/{name}.sol")));
        assert_eq!(here, there, "{name}");
    }
}

#[test]
fn what_a_host_lacks_is_reported_before_any_trial() {
    let sandbox = contest("touch $root/ran");
    sandbox
        .run_on_hosts("--hosts alpha,gamma")
        .exits(2)
        .warns("the host gamma")
        .warns("no route to gamma");
    sandbox.run_on_hosts("--remote-runner absent").exits(2).warns("check --remote-runner");
    sandbox.run_on_hosts("--hosts 0/alpha").exits(2).warns("N from 1");
    sandbox.run_on_hosts("--local --remote-build").exits(2);
    // An interpreter that is installed here does not travel.
    fs::create_dir(sandbox.path("env")).unwrap();
    std::os::unix::fs::symlink("/bin", sandbox.path("env/bin")).unwrap();
    sandbox
        .run_on_hosts("--solver 'env/bin/sh solver.sh'")
        .exits(2)
        .warns("solver cannot run there");
    let mut without = sandbox.command("--hosts alpha");
    Running::start(without.env("PATH", "/nowhere"))
        .finish()
        .exits(2)
        .warns("the package `parallel`");
    sandbox.reconfigure("['data']", "['date']");
    sandbox.run_on_hosts("").exits(2).warns("line 4").warns("files: date matches no file");
    assert!(!sandbox.exists("ran") && sandbox.is_cleaned_up());
    assert!(sandbox.records("best", "run").is_empty());
}

#[test]
fn a_stop_or_a_kill_at_home_loses_no_answer_and_leaves_nothing_on_the_hosts() {
    for signal in [Signal::INT, Signal::KILL] {
        let sandbox =
            contest("trap 'echo 77 > $1; exit' TERM; touch $root/held-$n; sleep 600 & wait");
        sandbox.reconfigure("seconds = 600", "seconds = 600\ngrace_seconds = 30");
        let running = Running::start(&mut sandbox.on_hosts("--only 1"));
        wait_for(|| sandbox.exists("held-1"));
        running.signal(signal);
        running.finish();
        wait_for(|| sandbox.is_cleaned_up());
        if signal == Signal::KILL {
            fs::rename(sandbox.path("in"), sandbox.path("moved")).unwrap();
            sandbox.reconfigure("in/*", "*");
            wait_for(|| {
                sandbox.run("scores --directory moved --solutions best");
                sandbox.files_in("best/.runner/remote").is_empty()
            });
        }
        assert_eq!(sandbox.read("best/1.txt.sol"), "77\n", "{signal:?}");
    }
}

#[test]
fn a_race_runs_both_sides_of_each_pair_on_one_host() {
    let sandbox = contest("cat in/$RUNNER_NAME && echo 100 > $1");
    (7..=30).for_each(|task| sandbox.write(&format!("in/{task}.txt"), format!("{task}\n")));
    sandbox.run("--local --fresh --name old").exits(0);
    // The baseline's recorded results are from another machine, so they must not be used.
    sandbox.write("solver.sh", "read n; echo $((120 + n % 2)) > $1");
    let verdict = sandbox.run_on_hosts("race old --json").exits(0).json_of("race").remove(0);
    let trials = sandbox.records("best", "trial");
    let sides = |score: fn(u64) -> bool| {
        let is_side = |it: &&serde_json::Value| {
            it["host"].is_string() && it["own"].as_u64().is_some_and(score)
        };
        trials
            .iter()
            .filter(is_side)
            .map(|it| (it["task"].to_string(), it["host"].to_string()))
            .collect::<Vec<_>>()
    };
    let (old, new) = (sides(|score| score == 100), sides(|score| score >= 120));
    let pairs = old.iter().filter(|it| new.contains(it)).count();
    assert!(pairs as u64 >= verdict["pairs"].as_u64().unwrap() && pairs > 0, "{old:?} {new:?}");
}

#[test]
fn a_judge_that_lacks_a_file_on_the_hosts_is_overruled() {
    for judge in
        ["echo $(($(cat $1) + $(cat bonus) + 0))", "[ -e bonus ] && echo $(($(cat $1) + 900))"]
    {
        let sandbox = contest("echo 100 > $1");
        sandbox.write("judge.sh", judge);
        sandbox.write("bonus", "900");
        sandbox.write("best/1.txt.sol", "50");
        let ran =
            sandbox.run_on_hosts("--only 1 --json").exits(0).warns("the judge here says: 1000");
        let task = ran.json_of("task").remove(0);
        assert_eq!((&task["own"], &task["verdict"]), (&1000.into(), &"accepted".into()));
        assert_eq!(sandbox.read("best/1.txt.sol"), "100\n");
    }
}

#[test]
fn the_hosts_build_for_themselves_only_when_asked() {
    let sandbox = contest("sh made > $1");
    let build = "seconds = 600\nbuild = 'echo \"echo 1$(echo $HOST | wc -c)\" > made'";
    sandbox.reconfigure("seconds = 600", build);
    sandbox.reconfigure("['data']", "['made']");
    for (flag, answer) in [("", "11\n"), ("--remote-build", "16\n")] {
        sandbox.run_on_hosts(&format!("--hosts 1/alpha --only 1 {flag}")).exits(0);
        assert_eq!(sandbox.read("best/1.txt.sol"), answer);
    }
}
