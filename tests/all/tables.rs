//! Tables of scores as sides of `runner compare`, in the forms in which people keep them.

use serde_json::{Value, json};

use crate::common::Sandbox;

/// The scores that `compare` reads in a table, by task.
fn scores(sandbox: &Sandbox, table: &str) -> Value {
    sandbox.write("t.csv", table);
    let lines = sandbox.run("compare t.csv t.csv --json").exits(0).json_of("task");
    lines.iter().map(|line| (line["task"].as_str().unwrap(), line["score"].clone())).collect()
}

#[test]
fn failed_rows_and_closing_rows_are_no_results() {
    let sandbox = Sandbox::new();
    let table = "task,time,Status\na,7,Ok\nb,0,Failed\nc,9,Wrong Answer\nSum:,16,\naverage,5.3,\n";
    assert_eq!(scores(&sandbox, table), json!({"a": 7}));
    sandbox.run("compare t.csv t.csv").warns("line 6: the row average is left out");
    let named_so = Sandbox::with_corridors(&["tasks/total.desc"]);
    assert_eq!(scores(&named_so, "task,time\ntotal,4\n"), json!({"total.desc": 4}));
}

#[test]
fn the_score_comes_before_the_time_in_a_users_own_contest() {
    let sandbox = Sandbox::with_heuristic_contest(&["task"], "goal = 'max'");
    assert_eq!(scores(&sandbox, "task,time,score\n0.txt,1500,42\n"), json!({"0.txt": 42}));
    sandbox.run("compare t.csv t.csv --goal min").exits(2).warns("tables alone");
}

#[test]
fn the_graders_table_has_no_heading_and_numbers_its_tasks() {
    let sandbox = Sandbox::with_corridors(&["tasks/map-004.desc", "tasks/map-040.desc"]);
    let expected = json!({"map-004.desc": null, "map-040.desc": 12});
    assert_eq!(scores(&sandbox, "4, 0, Failed\n40, 12, Ok\n"), expected);
}

#[test]
fn tables_alone_may_hold_decimals_and_say_which_way_is_better() {
    let sandbox = Sandbox::new();
    let expected = json!({"a": 2.5, "b": 1.125, "c": 3});
    assert_eq!(scores(&sandbox, "task,score\na,2.5\nb,1.125\nc,3\n"), expected);
    let table = |gain: u32| (1..=6).map(|it| format!("t{it},{}\n", it * gain)).collect::<String>();
    sandbox.write("old.csv", format!("task,score\n{}", table(2)));
    sandbox.write("new.csv", format!("task,score\n{}", table(3)));
    sandbox.run("compare old.csv new.csv").prints("is worse").prints("lower counts as better");
    sandbox.run("compare old.csv new.csv --goal max").exits(0).prints("new.csv is better");
}

#[test]
fn a_failure_is_known_by_any_of_its_usual_signs() {
    let sandbox = Sandbox::new();
    for table in [
        "task,time,verdict\na,7,AC\nb,3,Compile error\nc,9,Not OK\nd,60,Time limit exceeded\n",
        "task,time,valid\na,7,TRUE\nb,3,FALSE\n",
        "task,time,note\na,7,no purchases\nb,0,timed out\nc,Failed,\n",
        "a,7,Ok\nb,0,Failed\n",
    ] {
        assert_eq!(scores(&sandbox, table), json!({"a": 7}), "{table}");
    }
    let table = "task,time,status\na,7,odd\nb,0,kaputt\nc,0,\n";
    assert_eq!(scores(&sandbox, table), json!({"a": 7, "c": 0}));
    (sandbox.run("compare t.csv t.csv"))
        .warns("line 2: the status \"odd\" is not known; its score counts")
        .warns("line 3: the status \"kaputt\" is not known; it has no answer")
        .warns("line 4: 0 counts as the best time");
    sandbox.write("t.csv", "task,time\na,-1\n");
    sandbox.run("compare t.csv t.csv").exits(2).warns("line 2: a time of -1");
}

#[test]
fn whatever_is_left_out_of_a_table_is_named() {
    let sandbox = Sandbox::new();
    let table =
        "task,time,score\nsum-7,4,1\n,4,1\nTotal (1 task),4,1\nGeometric mean,4,1\nMax,4,1\n";
    assert_eq!(scores(&sandbox, table), json!({"sum-7": 4}));
    (sandbox.run("compare t.csv t.csv"))
        .warns("the column time is read; t.csv:score reads score")
        .warns("line 3: a row without a task is left out")
        .warns("line 6: the row Max is left out");
    assert_eq!(scores(&sandbox, "case,time\nmin,1\nmax,9\n"), json!({"min": 1, "max": 9}));
}
