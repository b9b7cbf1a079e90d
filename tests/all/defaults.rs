//! What a run does about rejected answers, the stack and a changing solver, with no key set.

use crate::common::{Sandbox, wait_for};

#[test]
fn minus_one_is_a_rejection_only_if_the_judge_gives_it_to_nonsense() {
    for (nonsense, kept) in [("-1", "5"), ("1000", "-1")] {
        let sandbox = Sandbox::with_contest("min");
        let judge = format!("read a < $1; case $a in 5 | -1) ;; *) a={nonsense}; esac");
        sandbox.write("judge.sh", judge + "; echo Score = $a");
        sandbox.offer("5").exits(0);
        sandbox.offer("-1").exits(i32::from(kept == "5"));
        assert_eq!(sandbox.read("work/a.in.sol"), kept);
    }
}

#[test]
fn the_stack_is_as_large_as_the_memory_limit() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], "goal = 'max'\nmemory_mb = 200");
    sandbox.solve_with("ulimit -s", "").exits(0);
    assert_eq!(sandbox.read("best/0.txt.sol").trim(), (200 * 1024).to_string());
}

#[test]
fn a_sweep_stops_when_its_script_its_data_or_its_judge_changes() {
    for (sources, file, cause) in [
        ("", "solver.sh", "solver.sh: it has changed"),
        ("sources = ['solver.sh', 'weights.txt']", "weights.txt", "weights.txt: it has changed"),
        ("sources = ['solver.sh']", "vis.sh", "has changed"),
    ] {
        let keys = format!("goal = 'max'\n{sources}\n[kind.ahc.params]\nT = {{ default = 1 }}");
        let sandbox = Sandbox::with_heuristic_contest(&["1"], &keys);
        sandbox.write("solver.sh", "touch began$T; until [ -e go ]; do sleep 0.02; done; echo 5");
        sandbox.write("weights.txt", "1");
        let sweep = sandbox.start("--cores 2 --set T=1,2");
        // The last trial has started, so only a look after a trial can see the change.
        wait_for(|| sandbox.exists("began1") && sandbox.exists("began2"));
        sandbox.write("new", sandbox.read(file) + "\n");
        std::fs::rename(sandbox.path("new"), sandbox.path(file)).unwrap();
        sandbox.write("go", "");
        assert_ne!(sweep.finish().warns(cause).code, Some(0));
        assert!(sandbox.records("best", "trial").is_empty());
        assert_eq!(sandbox.read("best/0.txt.sol"), "5\n");
    }
}

#[test]
fn a_filter_that_matches_no_task_records_no_run() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], "goal = 'max'");
    sandbox.solve_with("cat", "--only zzz").exits(2).warns("no task matches");
    assert!(!sandbox.exists("best"));
}

#[test]
fn a_users_kind_may_be_named_block() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.reconfigure("kind.guess", "kind.block");
    sandbox.offer("5").exits(0).prints("1 new");
}
