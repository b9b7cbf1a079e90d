//! `--coins`: a run finds what pays, and every command makes the same choice among the answers.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::read_to_string;

use serde_json::{Value, json};

use crate::common::Sandbox;

/// Two corridors that take 100 and 40 steps. With wheels they take 51 and 21.
fn with_wheels_on_offer() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, steps) in [("long", 100), ("short", 40)] {
        let end = steps + 2;
        sandbox.write(
            &format!("tasks/{name}.desc"),
            format!("(0,0),({end},0),({end},1),(0,1)#(0,0)##"),
        );
        sandbox.write(&format!("tasks/{name}.sol"), "D".repeat(steps));
        sandbox.write(&format!("theirs/{name}.sol"), format!("F{}", "D".repeat(steps / 2)));
        sandbox.write(&format!("theirs/{name}.buy"), "FR");
    }
    sandbox.run("merge theirs").exits(0);
    sandbox
}

fn zipped(sandbox: &Sandbox, flags: &str) -> (Value, BTreeMap<String, String>) {
    let ran = sandbox.run(&format!("zip --output entry.zip --json {flags}")).exits(0);
    let mut zip = zip::ZipArchive::new(File::open(sandbox.path("entry.zip")).unwrap()).unwrap();
    let member = |index| {
        let member = zip.by_index(index).unwrap();
        (member.name().unwrap().to_string(), read_to_string(member).unwrap())
    };
    let count =
        ran.json_of("task").len() + ran.json_of("purse")[0]["tasks"].as_u64().unwrap() as usize;
    (ran.json_of("purse").remove(0), (0..count).map(member).collect())
}

fn bought(members: &BTreeMap<String, String>) -> Vec<String> {
    let files = members.iter().filter(|(name, _)| name.ends_with(".buy"));
    files.map(|(name, letters)| format!("{name} {letters}")).collect()
}

#[test]
fn zip_keeps_within_the_purse_and_leaves_out_what_is_not_used() {
    let sandbox = with_wheels_on_offer();
    for (coins, spent, expected) in [
        (0, 0, &[][..]),
        (599, 300, &["long.buy F"]),
        (u64::MAX, 600, &["long.buy F", "short.buy F"]),
    ] {
        let (purse, members) = zipped(&sandbox, &format!("--coins {coins}"));
        assert_eq!(json!([purse["spent"], purse["left"]]), json!([spent, coins - spent]));
        assert_eq!(bought(&members), expected);
        assert_eq!(members["long.sol"].starts_with('F'), spent > 0);
    }
    sandbox
        .run("zip --coins 700 --output entry.zip")
        .prints("Spent 600 of 700 coins, 100 left: 2 F");
    assert_eq!(sandbox.read("tasks/long.sol"), "D".repeat(100));
}

#[test]
fn scores_compare_and_report_make_the_same_choice_as_zip() {
    let sandbox = with_wheels_on_offer();
    sandbox.write("rival.csv", "task,time\nlong,1000\nshort,30\n");
    for (flags, times) in
        [("--coins 300", [51, 40]), ("--coins 300 --against rival.csv", [100, 21])]
    {
        let purse = zipped(&sandbox, flags).0;
        for command in ["scores", "compare rival.csv tasks", "report --output site"] {
            let ran = sandbox.run(&format!("{command} {flags} --json")).exits(0);
            assert_eq!(ran.json_of("purse")[0], purse, "{command}");
            let ours = ran.json_of("task").into_iter().filter(|row| row["side"] != "rival.csv");
            let scores: Vec<_> = ours.map(|row| row["score"].clone()).collect();
            assert!(command.starts_with("report") || scores == times, "{command}: {scores:?}");
        }
    }
    sandbox.run("scores --coins 300").exits(0).prints("51  bought F for 300 coins");
    sandbox.run("compare rival.csv theirs --coins 300").exits(2).warns("no side is the folder");
}

#[test]
fn a_rival_draws_the_coins_to_where_the_margin_grows_most() {
    let sandbox = with_wheels_on_offer();
    sandbox.write("rival.csv", "task,time\nlong,1000\nshort,30\n");
    assert_eq!(bought(&zipped(&sandbox, "--coins 300 --against rival.csv").1), ["short.buy F"]);
}

#[test]
fn a_users_own_purchases_are_paid_for_first_and_never_written() {
    let sandbox = with_wheels_on_offer();
    sandbox.write("tasks/short.buy", "L\n");
    assert_eq!(bought(&zipped(&sandbox, "--coins 900").1), ["short.buy L"]);
    assert_eq!(bought(&zipped(&sandbox, "--coins 1000").1), ["long.buy F", "short.buy L"]);
    for command in ["zip --output entry.zip", "--directory tasks"] {
        sandbox.run(&format!("{command} --coins 600")).exits(2).warns("cost 700 coins");
        for wrong in ["-1", "many", "1.5"] {
            sandbox
                .run(&format!("{command} --coins {wrong}"))
                .exits(2)
                .warns("whole number of coins");
        }
    }
    sandbox.run("--directory tasks --coins 5000 --work 2000").exits(0);
    assert_eq!(sandbox.read("tasks/short.buy"), "L\n");
    assert!(!sandbox.exists("tasks/long.buy"));
}

#[test]
fn a_run_buys_clones_where_they_pay_and_a_smaller_purse_loses_nothing() {
    let sandbox = Sandbox::new();
    let room =
        |side, boosters| format!("(0,0),({side},0),({side},{side}),(0,{side})#(0,0)##{boosters}");
    sandbox.write("tasks/large.desc", room(50, "X(2,2)"));
    sandbox.write("tasks/no-x.desc", room(20, ""));
    sandbox.write("tasks/tiny.desc", room(4, "X(2,2)"));
    sandbox.write("tasks/other.maze", "#####\nS   E\n#####\n");
    let run = |coins| {
        let flags =
            format!("--directory tasks --coins {coins} --work 20000 --cores 1 --seed 1 --json");
        sandbox.run(&flags).exits(0)
    };
    let clones = |coins| {
        let rows = sandbox.run(&format!("scores --coins {coins} --json")).exits(0).json_of("task");
        let count = |row: &Value| row["purchases"].as_str().map(|it| it.matches('C').count());
        rows.iter().map(count).collect::<Vec<_>>()
    };
    assert_eq!(run(5900).json_of("summary")[0]["new"], 4);
    assert_eq!(clones(5900), [Some(2), Some(0), None, Some(0)]);
    sandbox.run("check tasks/large.desc tasks/large.sol").exits(0);
    assert!(!sandbox.exists("tasks/bought/C/no-x.sol") && !sandbox.exists("tasks/large.buy"));

    run(3000);
    assert_eq!([clones(3000)[0], clones(5900)[0]], [Some(1), Some(2)]);
    let story = sandbox.run("history large --json").exits(0);
    assert_eq!(story.json_of("change").len(), 0);
}

#[test]
fn a_new_slot_is_filled_without_a_warning_of_a_recovered_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/long.desc", "(0,0),(102,0),(102,1),(0,1)#(0,0)##");
    sandbox.write("tasks/long.sol", "D".repeat(100));
    let run = sandbox.run("--directory tasks --coins 300 --work 2000 --seed 1 --cores 1").exits(0);
    assert!(sandbox.exists("tasks/bought/F/long.sol"));
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn only_an_answer_that_the_purchases_no_longer_allow_is_reported_as_moved() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", "(0,0),(9,0),(9,1),(0,1)#(0,0)##");
    for (answer, purchases, is_moved) in [("DDDDDDD", "R", false), ("FDDDD", "", true)] {
        sandbox.write("tasks/a.sol", answer);
        sandbox.write("tasks/a.buy", purchases);
        let output = sandbox.run("--directory tasks --strategy greedy").exits(0);
        assert_eq!(output.stderr.contains("for other purchases"), is_moved, "{}", output.stderr);
    }
}
