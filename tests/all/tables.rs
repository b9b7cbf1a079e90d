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
