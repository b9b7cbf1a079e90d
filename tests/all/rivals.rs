//! `runner compare` and `runner scores --run` on runs of a heuristic contest.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{Sandbox, wait_for};

/// Each task holds its features `N` and `M`.
const TASKS: [&str; 9] =
    ["100 1", "200 1", "300 1", "400 2", "500 2", "600 2", "700 3", "800 3", "900 3"];

fn contest(keys: &str) -> Sandbox {
    Sandbox::with_heuristic_contest(
        &TASKS,
        &format!("features = 'N M'\ninvalid = 'Score = 0\\b'\n{keys}"),
    )
}

/// A run whose solver has read `n` and `m` before `script`.
fn solve(sandbox: &Sandbox, name: &str, script: &str, flags: &str) {
    sandbox.solve_with(&format!("read n m; {script}"), &format!("--name {name} --cores 1 {flags}"));
}

#[track_caller]
fn pair(sandbox: &Sandbox, sides: &str) -> Value {
    sandbox.run(&format!("compare {sides} --json")).exits(0).json_of("pair").remove(0)
}

fn fields<const N: usize>(line: &Value, names: [&str; N]) -> Value {
    names.iter().map(|name| line[name].clone()).collect()
}

#[test]
fn a_run_that_was_stopped_is_paired_on_the_tasks_that_it_tried() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "whole", "echo $n", "");
    let script = "read n m; echo >> count; if [ $(wc -l < count) -gt 7 ]; then touch held; sleep 99; fi\n\
                  echo $((n * 109 / 100))";
    sandbox.write("solver.sh", script);
    let running = sandbox.start("--name stopped --cores 1");
    wait_for(|| sandbox.exists("held"));
    running.signal(Signal::INT);
    running.finish().exits(130);

    let pair = pair(&sandbox, "whole stopped");
    assert_eq!(fields(&pair, ["verdict", "tasks", "wins", "left_out"]), json!(["better", 7, 7, 2]));
    assert!((pair["mean"]["ratio"].as_f64().unwrap() - 1.09).abs() < 1e-9);
    sandbox.run("compare stopped whole").prints("whole is worse").prints("2 tasks left out");
    sandbox.run("scores --run stopped").exits(0).prints("Not tried: 2 tasks");
}

#[test]
fn the_formula_decides_and_the_sums_are_shown() {
    let tasks = [["100 1"; 24].as_slice(), &["100000 2"; 8]].concat();
    let sandbox = Sandbox::with_heuristic_contest(&tasks, "goal = 'max'\ntotal = 'sum'");
    solve(&sandbox, "first", "echo $n", "");
    solve(&sandbox, "second", "echo $((m == 1 ? 150 : 90000))", "");
    let ran = sandbox.run("compare first second").exits(0).prints("second is worse than first.");
    let ran = ran.prints("By the sum, on 32 tasks: second 723600, first 802400.");
    assert_eq!(ran.stderr, "", "a solver without {{best}} has no head start");
    for (old, new) in [("'sum'", "'relative'"), ("'relative'", "'rank'")] {
        sandbox.reconfigure(old, new);
        let pair = pair(&sandbox, "first second");
        assert_eq!(
            fields(&pair, ["verdict", "formula"]),
            json!(["better", new.trim_matches('\'')])
        );
        assert_eq!(pair["totals"][1]["sum"], 723600.0);
        let listed = &sandbox.run("history --json").json()[1]["totals"][0]["total"];
        let difference = listed.as_f64().unwrap() - pair["totals"][1]["total"].as_f64().unwrap();
        assert!(difference.abs() < 1e-9, "{listed} in the history, and {pair}");
    }
}

#[test]
fn a_failure_counts_as_nothing_and_never_lowers_a_sum_of_costs() {
    let sandbox = contest("goal = 'min'\ntotal = 'sum'");
    solve(&sandbox, "sound", "echo $n", "");
    solve(&sandbox, "wrong", "if [ $n = 900 ]; then echo no; else echo $((n - 9)); fi", "");
    solve(&sandbox, "crash", "echo $((n - 9)); [ $n != 900 ]", "");
    for run in ["wrong", "crash"] {
        let pair = pair(&sandbox, &format!("sound {run}"));
        let expected = json!(["worse", "failures", 9, 8, 1]);
        assert_eq!(fields(&pair, ["verdict", "basis", "tasks", "wins", "losses"]), expected);
        assert!(pair["mean"]["ratio"].as_f64().unwrap() < 1.0);
    }
    sandbox.run("compare crash sound").prints("sound is better").prints("1 crashed");
    sandbox.reconfigure("'sum'", "'relative'");
    let total = pair(&sandbox, "sound crash")["totals"][1].clone();
    assert!((total["total"].as_f64().unwrap() - 8.0 / 9.0).abs() < 1e-9 && total["failed"] == 1);
}

#[test]
fn only_a_solver_that_takes_the_kept_answer_has_a_head_start() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "cold", "echo $n", "");
    let warm = "--solver 'sh solver.sh {best}'";
    solve(&sandbox, "warm", "echo $n", warm);
    solve(&sandbox, "same", "echo $((n + 1))", warm);
    solve(&sandbox, "later", "echo $n", warm);
    sandbox.run("compare cold warm").warns("nothing and a kept answer of 100 (no --fresh)");
    sandbox.run("compare warm later").warns("of 100 (no --fresh) and a kept answer of 101");
    assert_eq!(sandbox.run("compare warm same").stderr, "");
}

#[test]
fn seeds_are_pooled_and_parameters_that_differ_are_shown() {
    let sandbox = contest("goal = 'max'\ntotal = 'sum'\n[kind.ahc.params]\nGAIN = 0\nSAME = 1");
    let script = "echo >> count; echo $((n + GAIN + $(wc -l < count) % 4 * 2))";
    solve(&sandbox, "low", script, "--repeat 4 --where 'N<=200'");
    solve(&sandbox, "high", script, "--repeat 4 --where 'N<=200' --set GAIN=30");
    let pair = pair(&sandbox, "low high");
    assert_eq!(fields(&pair, ["verdict", "basis", "tasks"]), json!(["better", "seeds", 2]));
    assert_eq!([&pair["totals"][0]["sum"], &pair["totals"][1]["sum"]], [306.0, 366.0]);
    assert_eq!(pair["params"], json!({"GAIN": ["0", "30"]}));
    sandbox.run("compare low high").prints("Parameters: GAIN 0 -> 30\n").prints("8 accepted");
}

#[test]
fn rows_by_a_feature_show_where_a_run_loses() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "old", "echo $n", "");
    solve(&sandbox, "new", "echo '[DATA] mode = =1+1' >&2; echo $((m == 3 ? n / 2 : n * 2))", "");
    let ran = sandbox.run("compare old new --by M --by N:2 --by mode --json").exits(0);
    let group = |line: &Value| fields(line, ["by", "group", "wins", "losses"]);
    let groups: Value = ran.json_of("group").iter().map(group).collect();
    let expected = json!([
        ["M", "1", 3, 0],
        ["M", "2", 3, 0],
        ["M", "3", 0, 3],
        ["N", "100 to 400", 4, 0],
        ["N", "500 to 900", 2, 3],
        ["mode", "=1+1", 6, 3],
    ]);
    assert_eq!(groups, expected);
    sandbox.run("compare old new --by M").prints("\nM 3 ");
    let table = sandbox.run("compare old new --by M --by mode --csv").exits(0);
    let table = table.prints("\n8.txt,ahc,new,valid,450,0.5,,,,,,,,,,,,,,'3,'=1+1\n");
    table.prints("\n,,new,group,,0.5,,,M,'3,3,0,0,3,1.0,0.5,,,unclear,,\n");
    sandbox.run("compare old new --by mod").exits(2).warns("--by").warns("mode");
    sandbox.run("compare old new --by M:0").exits(2).warns("number of groups");
}

#[test]
fn a_runs_scores_are_its_own_and_sort_worst_first() {
    let sandbox = contest("goal = 'min'");
    solve(&sandbox, "good", "echo $n", "");
    solve(&sandbox, "poor", "if [ $n = 500 ]; then echo no; else echo $((n + 100)); fi", "");
    let ran = sandbox.run("scores --run poor --sort relative --json").exits(0);
    let row = |line: &Value| fields(line, ["task", "score", "best", "relative", "status"]);
    let rows: Vec<_> = ran.json_of("task").iter().map(row).collect();
    let expected =
        [json!(["4.txt", null, 500, 0.0, "invalid"]), json!(["0.txt", 200, 100, 0.5, "accepted"])];
    assert_eq!(rows[..2], expected);
    let total = &ran.json_of("total")[0];
    assert_eq!(
        fields(total, ["name", "sum", "accepted", "invalid"]),
        json!(["poor", 4800.0, 8, 1])
    );
    let by_score = sandbox.run("scores --run last --sort score --json").json_of("task");
    assert_eq!(by_score[1]["score"], 1000);
    sandbox.run("scores --run poor").prints("50.00%").prints("8 accepted, 1 invalid");
    sandbox.run("scores --run nothing").exits(2);
    sandbox.run("scores --sort time").exits(2).warns("--run");
}

#[test]
fn scores_that_no_judge_has_seen_are_marked() {
    let sandbox = contest("goal = 'max'");
    sandbox.reconfigure("judge = 'sh vis.sh {answer}'", "");
    solve(&sandbox, "trusted", "echo $n; echo Score = $n >&2", "");
    sandbox.run("scores").exits(0).prints("100  unchecked").prints("the kind has no judge");
    assert!(sandbox.run("scores --json").json().iter().all(|line| line["unchecked"] == true));
    sandbox.run("scores --run trusted").prints("accepted, unchecked");
}

#[test]
fn a_run_whose_solver_changed_on_the_way_is_flagged() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "mixed", "echo $n", "");
    let sql = "UPDATE trials SET record = json_set(record, '$.program', 'b') WHERE task = '8.txt'";
    sandbox.edit_store("best", sql);
    for command in ["compare mixed best", "scores --run mixed"] {
        sandbox.run(command).exits(0).warns("mixed: its solver changed, and 1 of its 9 tasks");
    }
}

#[test]
fn a_small_gain_gets_the_decimals_that_show_it() {
    let sandbox = contest("goal = 'max'");
    solve(&sandbox, "old", "echo $((n * 100000))", "");
    solve(&sandbox, "new", "echo $((n * 100003))", "");
    sandbox.run("compare old new").prints("new is better").prints("Mean ratio 1.000030 ");
}
