//! `runner compare` and `runner history`.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Ran, Sandbox};
use crate::rooms::{CORRIDOR, corridors, own_kind, taking, write_zip};

const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "sub/h"];

/// Eight tasks, with answers of 12 steps in `old` and of 6 in `new`.
fn two_folders() -> Sandbox {
    let sandbox = corridors(&NAMES);
    for name in NAMES {
        sandbox.write(&format!("old/{name}.sol"), taking(12));
        sandbox.write(&format!("new/{name}.sol"), taking(6));
    }
    sandbox
}

#[track_caller]
fn line(ran: &Ran, kind: &str) -> Value {
    ran.json().into_iter().rfind(|line| line["type"] == kind).expect(&ran.stdout)
}

fn record(pair: &Value) -> Value {
    json!([pair["wins"], pair["ties"], pair["losses"]])
}

fn solve(sandbox: &Sandbox, name: &str, answer: &str, flags: &str) -> Ran {
    sandbox.run(&format!("--directory tasks --name {name} --solver 'echo {answer}' {flags}"))
}

#[test]
fn folders_are_paired_by_task_and_nothing_is_created() {
    let sandbox = two_folders();
    let pair = line(&sandbox.run("compare old new --json").exits(0), "pair");
    assert_eq!((record(&pair), &pair["points"]), (json!([8, 0, 0]), &json!(8 * 1500)));
    assert_eq!(pair["mean"], json!({"ratio": 2.0, "interval": [2.0, 2.0]}));
    let ran = sandbox.run("compare new old new").exits(0).prints("old is worse than new.");
    ran.prints("No clear difference between new and new")
        .prints("folder sub")
        .prints("worst losses");
    assert!(["tasks", "old", "new"].iter().all(|it| !sandbox.exists(&format!("{it}/.runner"))));
}

#[test]
fn tasks_are_grouped_by_size_and_booster() {
    let sandbox = two_folders();
    sandbox.write("tasks/a.desc", format!("{CORRIDOR}F(3,0)"));
    sandbox.write("tasks/long.desc", "(0,0),(60,0),(60,1),(0,1)#(0,0)##");
    sandbox.write("new/long.sol", "D".repeat(58));
    let lines = sandbox.run("compare old new --json").exits(0).json();
    let tasks_in =
        |group: &str| lines.iter().find(|line| line["group"] == group).unwrap()["tasks"].clone();
    assert_eq!(["wheels", "none", "up to 50", "51 to 100"].map(tasks_in), [1, 8, 8, 1]);
}

#[test]
fn a_missing_or_invalid_answer_is_listed_and_never_helps() {
    let sandbox = two_folders();
    sandbox.write("new/a.sol", taking(600));
    let figures = || {
        let ran = sandbox.run("compare old new --json");
        let pair = line(&ran, "pair");
        assert_eq!(record(&pair), json!([7, 0, 1]));
        (pair["mean"]["ratio"].as_f64().unwrap(), line(&ran, "side")["points"].as_u64().unwrap())
    };
    let with_poor_answer = figures();
    sandbox.write("new/a.sol", "DD");
    sandbox.run("compare old new").exits(1).prints("invalid: after step 2");
    let with_invalid_answer = figures();
    fs::remove_file(sandbox.path("new/a.sol")).unwrap();
    sandbox.run("compare old new").exits(0).prints("no valid answer").prints("a.desc");
    assert_eq!(figures(), with_invalid_answer);
    assert!(
        with_invalid_answer.0 < with_poor_answer.0 && with_invalid_answer.1 < with_poor_answer.1
    );
}

#[test]
fn a_zip_is_judged_with_its_own_purchases_and_flagged() {
    let sandbox = two_folders();
    write_zip(&sandbox, "rich.zip", &[("a.sol", "FDDD"), ("a.buy", "F")]);
    let ran =
        sandbox.run("compare new rich.zip --json").exits(0).warns("unequal purchases on 1 of 8");
    assert_eq!(record(&line(&ran, "pair")), json!([1, 0, 7]));
}

#[test]
fn a_table_may_name_tasks_loosely_and_have_other_columns() {
    let sandbox = two_folders();
    let table = "\u{FEFF}Records\r\nteam;Task;time;old\r\nx;a;6;9\r\nx;B.desc;7;9\r\nx;h.sol;5;9\r\nx;c;;9\r\nx;zz;1;9\r\n";
    sandbox.write("records.csv", table);
    let pair = |side: &str| {
        let ran = sandbox.run(&format!("compare {side} new --json")).exits(0);
        record(&line(&ran.warns("the row zz belongs to none"), "pair"))
    };
    assert_eq!(pair("records.csv"), json!([6, 1, 1]));
    assert_eq!(pair("records.csv:old"), json!([8, 0, 0]));
    for (text, cause) in [
        ("who,time\na,6\n", "no heading with the columns task and time"),
        ("task,time\na,6\nb,soon\n", "line 3: expected a whole number"),
        ("task,time\na,6\na.desc,7\n", "line 3: a second, different score for a.desc"),
    ] {
        sandbox.write("bad.csv", text);
        sandbox.run("compare bad.csv new").exits(2).warns(cause);
    }
    sandbox
        .run("compare new nowhere")
        .exits(2)
        .warns("nowhere: no such folder or file, and no run");
}

#[test]
fn two_tables_need_no_tasks() {
    let sandbox = Sandbox::new();
    sandbox.write("one.csv", "task,time\n007,10\n=1+1,10\n");
    sandbox.write("two.csv", "task,time\n007,5\n=1+1,10\n");
    let ran = sandbox.run("compare one.csv two.csv --csv").exits(0);
    ran.prints("\n'007,,two.csv,valid,5,2.0,,\n").prints("\n'=1+1,,one.csv,valid,10,1.0,,\n");
}

#[test]
fn a_run_is_compared_by_what_it_found_itself() {
    let sandbox = corridors(&NAMES);
    solve(&sandbox, "good", &taking(6), "--fresh --minutes 1").exits(0);
    solve(&sandbox, "worse", &taking(9), "--fresh --minutes 1").exits(0);
    solve(&sandbox, "longer", &taking(6), "--minutes 2").exits(0);
    solve(&sandbox, "broken", "W", "--fresh --minutes 1").exits(1);
    let fair = sandbox.run("compare good worse").exits(0).prints("worse is worse than good.");
    assert_eq!(fair.stderr, "");
    sandbox.run("compare good longer").warns("unequal budgets");
    sandbox.run("compare good last").prints("last is worse than good.").prints("invalid answer");
    sandbox.write("tasks/a.desc", "(0,0),(7,0),(7,1),(0,1)#(0,0)##");
    sandbox.run("compare good worse").prints("the task has changed since this run");
}

#[test]
fn shards_that_share_a_name_are_one_side_and_a_repeat_counts_its_latest() {
    let sandbox = two_folders();
    solve(&sandbox, "night", &taking(6), "--shard 1/2").exits(0);
    solve(&sandbox, "night", &taking(6), "--shard 2/2").exits(0);
    let compared = || sandbox.run("compare new night --json").exits(0);
    assert_eq!(record(&line(&compared(), "pair")), json!([0, 8, 0]));
    solve(&sandbox, "night", &taking(7), "--only a.desc").exits(0);
    assert_eq!(record(&line(&compared().warns("several runs"), "pair")), json!([0, 7, 1]));
}

#[test]
fn history_tells_which_run_found_each_best_though_a_run_was_killed() {
    let sandbox = corridors(&["a"]);
    sandbox.run("history").exits(0).prints("No runs");
    for (name, steps) in [("first", 20), ("idle", 25), ("third", 10)] {
        solve(&sandbox, name, &taking(steps), "").exits(0);
    }
    write_zip(&sandbox, "theirs.zip", &[("a.sol", &taking(8))]);
    sandbox.run("merge theirs.zip").exits(0);
    sandbox.edit_store("tasks", "UPDATE runs SET ending = NULL WHERE name = 'third'");
    let fields = |arguments: &str, names: [&str; 3]| -> Value {
        let lines = sandbox.run(arguments).exits(0).json();
        lines.iter().map(|line| json!(names.map(|name| &line[name]))).collect()
    };
    assert_eq!(
        fields("history --json", ["name", "improved", "state"]),
        json!([["first", 0, "finished"], ["idle", 0, "finished"], ["third", 1, "unfinished"]])
    );
    assert_eq!(
        fields("history tasks/a.desc --json", ["name", "kept", "new_best"]),
        json!([["first", 20, true], ["idle", 20, false], ["third", 10, true], [null, 8, null]])
    );
    sandbox.run("history a").exits(0).prints("not from a recorded run");
    sandbox.run("history b").exits(2).warns("no task is named b");
}

#[test]
fn a_user_defined_kind_is_compared_by_its_goal() {
    let sandbox = own_kind();
    solve(&sandbox, "low", "got 2.5", "").exits(0);
    solve(&sandbox, "high", "got 5", "").exits(0);
    sandbox.write("table.csv", "task;score\na;1,25\n");
    for (sides, ratio) in [("low high", 2.0), ("table.csv tasks", 4.0)] {
        let pair = line(&sandbox.run(&format!("compare {sides} --json")).exits(0), "pair");
        assert_eq!((&pair["mean"]["ratio"], &pair["points"]), (&json!(ratio), &Value::Null));
    }
    assert_eq!(line(&sandbox.run("history a.in --json"), "attempt")["new_best"], true);
}

#[test]
fn the_geometric_mean_counts_negative_scores_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "task,score\na,10\nb,-40\nc,0\nd,7\ne,\n");
    sandbox.write("new.csv", "task,score\na,20\nb,-5\nc,3\nd,0\ne,4\n");
    let compare = |flags: &str| sandbox.run(&format!("compare old.csv new.csv --goal max {flags}"));
    // The ratios of a and b are 2 and 8. Task e is not one that both answered.
    compare("").prints("both answered, without 2 tasks on which a share is 0: 4.000");
    assert_eq!(line(&compare("--json"), "pair")["geometric_left_out"], 2);
}

#[test]
fn history_tells_a_restore_from_a_loss() {
    let sandbox = Sandbox::with_contest("min");
    let types = || -> Vec<_> {
        let lines = sandbox.run("history a --directory work --json").exits(0).json();
        lines.iter().map(|line| line["type"].clone()).collect()
    };
    sandbox.offer("20").exits(0);
    sandbox.offer("10").exits(0);
    sandbox.write("work/a.in.sol", "30");
    assert_eq!(types(), ["attempt", "attempt", "loss"]);
    sandbox.run("restore a --directory work --score 20").exits(0);
    assert_eq!(types(), ["attempt", "attempt", "withdrawal"]);
    sandbox.offer("15").exits(0);
    assert_eq!(types(), ["attempt", "attempt", "withdrawal", "attempt"]);
    sandbox.run("history a --directory work").prints("the better answer is withdrawn");
}
