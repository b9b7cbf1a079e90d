//! Worker-wrappers through the binary: the samples, the official tasks and their script.

use std::fs;
use std::process::Command;

use crate::common::{Ran, Sandbox, in_repository, shared};

#[test]
fn greedy_and_astar_answer_every_sample() {
    for (strategy, proved) in [("greedy", 0), ("astar", 1)] {
        let sandbox = Sandbox::new();
        let place =
            format!("--directory '{}' --solutions out", in_repository("tasks/wrappers").display());
        sandbox.run(&format!("{place} --strategy {strategy} --work 60000 --cores 1")).exits(0);
        sandbox
            .run(&format!("scores {place}"))
            .exits(0)
            .prints(&format!("12 of 12 answered, {proved} proved"));
    }
}

#[test]
fn the_script_copies_all_official_tasks_or_none() {
    let sandbox = Sandbox::new();
    sandbox
        .write("scripts/get.sh", fs::read(in_repository("scripts/get-official-tasks.sh")).unwrap());
    let get = || {
        let mut script = Command::new("bash");
        script.args(["scripts/get.sh", "my copy"]).current_dir(sandbox.path(""));
        Ran::from(script.output().unwrap())
    };
    (1..300).for_each(|task| sandbox.write(&format!("my copy/part/prob-{task:03}.desc"), "task"));
    get().exits(2).warns("has no prob-300.desc");
    assert!(!sandbox.exists("tasks"));
    sandbox.write("my copy/prob-300.desc", "last");
    get().exits(0).prints("300 tasks");
    assert_eq!(sandbox.read("tasks/icfpc-2019/prob-300.desc"), "last");
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn greedy_beats_its_peer_and_astar_is_valid_on_all_official_tasks() {
    let sandbox = Sandbox::new();
    let tasks = format!("--directory '{}'", shared("wrappers/tasks").display());
    for strategy in ["greedy", "astar"] {
        let effort = format!("--strategy {strategy} --work 20000 --cores 1");
        sandbox.run(&format!("{tasks} --solutions {strategy} {effort}")).exits(0);
    }
    let peer = format!("'{}:greedy_peer'", shared("wrappers/records.csv").display());
    let lines = sandbox.run(&format!("compare {peer} greedy astar {tasks} --json")).exits(0).json();
    let field = |kind: &str, name: &str| -> Vec<_> {
        lines.iter().filter(|line| line["type"] == kind).map(|line| line[name].clone()).collect()
    };
    assert_eq!(field("side", "valid"), [300; 3]);
    assert_eq!(field("pair", "verdict"), ["better"; 2]);
}
