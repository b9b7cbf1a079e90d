//! The batch run with the built-in solvers, as a person and a script see it.

use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::Signal;
use serde_json::json;

use crate::common::{CORRIDOR, Sandbox, wait_for};

fn generate(sandbox: &Sandbox, path: &str, arguments: &str) {
    sandbox.write(path, sandbox.run(&format!("generate {arguments}")).exits(0).stdout);
}

#[test]
fn one_folder_mixes_all_kinds_and_a_rerun_skips_what_is_proved() {
    let sandbox = Sandbox::new();
    for kind in ["maze", "dungeon", "rectangles", "troll"] {
        generate(&sandbox, &format!("work/{kind}.txt"), &format!("{kind} --seed 1"));
    }
    generate(&sandbox, "work/mine.DESC", "wrappers --seed 1 --size 20");
    sandbox.write("work/notes.txt", "Ask about the deadline.\n");
    // No kind but wrappers has a strategy of this name.
    let run = || sandbox.run("--directory work --strategy greedy").exits(0);
    run().prints("5 new").prints("Passed over: 1 file").warns("Expected end");
    run().prints("0 new, 0 improved, 2 unchanged, 0 failed, 3 skipped as proved");
    let scores = sandbox.run("scores --directory work --json").exits(0).json();
    let totals = scores.iter().filter(|row| row["type"] == "total");
    assert_eq!(totals.map(|total| total["answered"].as_u64().unwrap()).collect::<Vec<_>>(), [1; 5]);
}

#[test]
fn bad_tasks_are_named_with_their_cause_and_the_others_are_solved() {
    let sandbox = Sandbox::with_corridors(&["work/good.desc"]);
    sandbox.write("work/cut.desc", &CORRIDOR[..9]);
    sandbox.write("work/cut.sol", "DDDD");
    symlink("nowhere", sandbox.path("work/link.desc")).unwrap();
    fs::File::create(sandbox.path("work/huge.desc")).unwrap().set_len(1 << 32).unwrap();
    let ran =
        sandbox.run("--directory work --strategy greedy").exits(1).prints("1 new, 0 improved");
    let ran = ran.warns("work/cut.desc: line 1, column ").warns("work/link.desc: dead link");
    ran.warns("work/huge.desc: larger than the limit").prints("--problem-file work/cut.desc");
    assert_eq!(sandbox.read("work/cut.sol"), "DDDD");
    assert!(!sandbox.exists("work/link.sol") && !sandbox.exists("work/huge.sol"));
}

#[test]
fn nothing_starts_on_wrong_arguments() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.run("--directory absent").exits(2).warns("absent");
    sandbox.run("--problem-file work").exits(2).warns("--directory");
    for flags in [
        "--minutes 0",
        "--minutes -1",
        "--minutes nan",
        "--cores 0",
        "--strategy best",
        "--only [",
        "--until 25:00",
        "--hours 1 --until 07:00",
        "--solver ''",
        "--problem-file work/a.desc",
    ] {
        sandbox.run(&format!("--directory work {flags}")).exits(2);
    }
    assert_eq!(sandbox.files_in("work"), ["work/a.desc"]);
}

#[test]
fn a_seed_and_a_work_limit_repeat_exactly_in_a_folder_or_alone() {
    let sandbox = Sandbox::new();
    generate(&sandbox, "work/deep/a.desc", "wrappers --seed 2 --size 40");
    let effort = "--seed 5 --work 100000 --cores 1";
    sandbox.run(&format!("--directory work --solutions one {effort}")).exits(0);
    sandbox.run(&format!("--problem-file work/deep/a.desc --solutions two {effort}")).exits(0);
    assert_eq!(sandbox.read("one/deep/a.sol"), sandbox.read("two/a.sol"));
}

#[test]
fn only_takes_the_tasks_that_match_any_glob() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc", "work/b.desc", "work/deep/c.desc"]);
    sandbox.run("--directory work --strategy greedy --only 'deep/*' --only a.desc").exits(0);
    let answers = ["a", "b", "deep/c"].map(|name| sandbox.exists(&format!("work/{name}.sol")));
    assert_eq!(answers, [true, false, true]);
}

#[test]
fn quiet_prints_errors_only_and_json_prints_an_object_per_line() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    let quiet = sandbox.run("--directory work --quiet --solver 'echo DDDDZ'").exits(0);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    let lines = sandbox.run("--directory work --json --solver 'echo DDDD'").exits(0).json();
    assert_eq!(
        lines.iter().map(|line| &line["type"]).collect::<Vec<_>>(),
        ["start", "task", "summary"]
    );
    let task = &lines[1];
    // The weight is ceil(1000 log2(6 x 1)) = 2585, of which the old answer now earns 4/5.
    let fields = json!([task["status"], task["start"], task["score"], task["points_gained"]]);
    assert_eq!(fields, json!(["improved", 5, 4, 2585 - 2068]));
    sandbox.run("--directory work --quiet --solver false").exits(1).warns("exited with code 1");
}

#[test]
fn names_reach_the_terminal_as_text() {
    let sandbox = Sandbox::with_corridors(&["work/\x1b[2J.desc"]);
    for command in [
        "--directory work --solver false",
        "--directory work --strategy greedy",
        "scores --directory work",
    ] {
        let ran = sandbox.run(command).prints("\\u{1b}[2J.desc");
        assert!(!(ran.stdout + &ran.stderr).contains('\x1b'), "{command}");
    }
}

#[test]
fn every_task_has_a_saved_answer_long_before_its_turn() {
    let sandbox = Sandbox::new();
    for seed in 1..=3 {
        generate(
            &sandbox,
            &format!("work/{seed}.desc"),
            &format!("wrappers --seed {seed} --size 60"),
        );
    }
    let run = sandbox.start("--directory work --minutes 60 --cores 1");
    wait_for(|| (1..=3).all(|seed| sandbox.exists(&format!("work/{seed}.sol"))));
    run.signal(Signal::INT);
    run.finish().prints("3 new");
    sandbox.run("scores --directory work").exits(0).prints("3 of 3 answered");
}
