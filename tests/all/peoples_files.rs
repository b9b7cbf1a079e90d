//! The reference files in forms that people really keep, which the first release misread or refused.
//! Each right value is also held by a test on an input of our own, beside its reader.

use std::fs;

use serde_json::json;

use crate::common::{Ran, Sandbox, shared};

/// Runs a command in a folder that holds only the reference files that it names, and `others`.
fn run(command: &str, others: &[&str]) -> Ran {
    let (sandbox, folder) = (Sandbox::new(), shared("faults/files"));
    for name in command.split(' ').chain(others.iter().copied()) {
        if folder.join(name).is_file() {
            sandbox.write(name, fs::read(folder.join(name)).unwrap());
        }
    }
    sandbox.run(command)
}

/// The scores that `compare` reads in a table, in the order of the tasks.
fn scores(table: &str, flags: &str, others: &[&str]) -> serde_json::Value {
    let ran = run(&format!("compare {table} {table} --json {flags}"), others).exits(0);
    ran.json_of("task").iter().step_by(2).map(|line| line["score"].clone()).collect()
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn rows_that_are_no_results_do_not_count() {
    for (table, valid, ratio) in [("failed-row", 2, 0.606), ("total-row", 3, 0.909)] {
        let ran = run(&format!("compare table-base.csv table-{table}.csv --json"), &[]).exits(0);
        let pair = &ran.json_of("pair")[0];
        assert_eq!(ran.json_of("side")[1]["valid"], valid);
        assert_eq!([&pair["tasks"], &pair["wins"], &pair["losses"]], [3, 0, 3], "{pair}");
        assert!((pair["mean"]["ratio"].as_f64().unwrap() - ratio).abs() < 0.0005, "{pair}");
    }
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn tables_give_their_scores() {
    let own = scores("table-score-and-time.csv", "--config contest.toml", &["a.in"]);
    assert_eq!(own, json!([9000]));
    let graded = scores("table-no-heading.csv", "", &["prob-001.desc", "prob-002.desc"]);
    assert_eq!(graded, json!([14, 250]));
    assert_eq!(scores("table-decimals.csv", "", &[]), json!([98.5, 101.25, 100.5]));
    (run("compare table-points-old.csv table-points-new.csv", &[]))
        .prints("lower counts as better")
        .prints("--goal max");
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn configurations_work_or_name_the_cause() {
    let with = |name: &str| run(&format!("--directory . --json --config {name}.toml"), &["a.in"]);
    assert_eq!(with("config-named-score").exits(0).json_of("task")[0]["score"], 12);
    with("config-redirection").exits(2).warns("a bare `<` needs sh -c '...'");
    with("no-break-space").exits(2).warns("line 2, column 8: a no-break space");
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn boards_are_solved_as_their_plain_forms_are() {
    for (file, plain) in [
        ("board-tabs.rect", "2 2 2\n- - -\n"),
        ("board-underscores.rect", "3 - -\n1 1 1\n"),
        ("board-size-on-two-lines.txt", "2 - -\n- 4 -\n"),
        ("board-pzprv3.txt", "2 - -\n- 4 -\n"),
    ] {
        let expected = Sandbox::new().run_with_input("solve", plain).prints("One Answer:").stdout;
        assert_eq!(run(&format!("solve {file}"), &[]).exits(0).stdout, expected, "{file}");
    }
    (run("solve board-two-in-one.rect", &[]).exits(1))
        .warns("line 4, column 1: expected one board in a file");
}

#[test]
#[ignore = "needs RUNNER_SHARED"]
fn mazes_and_dungeons_get_their_routes_or_a_cause() {
    for (file, answer) in [
        ("maze-spaced.txt", "RRDDLL\n"),
        ("maze-a-to-b.txt", "RRDDLL\n"),
        ("dungeon-cpp.dungeon", "3\nU\n"),
    ] {
        assert_eq!(run(&format!("solve {file}"), &[]).exits(0).stdout, answer, "{file}");
    }
    run("solve maze-two-levels.txt", &[]).exits(1).warns("line 4").warns("a second grid or level");
    run("solve maze-plus-and-dash.txt", &[]).exits(1).warns("■, █ or #");
}
