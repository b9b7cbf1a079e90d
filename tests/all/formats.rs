//! Stores of every released format open whole, and can be merged from and exported.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Sandbox, in_repository};

/// A copy of a store that an earlier version wrote. Never write one again: add another.
fn with_fixture(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let fixture = in_repository("tests/fixtures").join(name);
    for entry in walkdir::WalkDir::new(&fixture).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&fixture).unwrap().to_str().unwrap();
        if entry.file_type().is_file() {
            sandbox.write(&name.replace("dot-runner", ".runner"), fs::read(entry.path()).unwrap());
        }
    }
    sandbox
}

/// The fixtures that hold the same four runs, each in its own format.
const WITH_EVERYTHING: [&str; 2] = ["store-1-with-earlier", "store-2"];

#[track_caller]
fn assert_is_whole(sandbox: &Sandbox) {
    sandbox.run("scores --coins 300").exits(0).prints("6  bought F").prints("total 7");
    sandbox.run("history").exits(0).prints("2 accepted");
    assert_eq!(sandbox.run("log first a.in --answer").exits(0).stdout, "answer 5\n");
    sandbox.run("source first --output old").exits(0);
    assert!(sandbox.read("old/solver.sh").starts_with("echo answer"));
    sandbox.run("restore a.in --score 5").exits(0).prints("7 -> 5");
    sandbox.run("restore strip --score 11").exits(0).prints("10 -> 11");
}

#[test]
fn a_store_with_earlier_answers_purchases_logs_and_sources_opens_whole() {
    for fixture in WITH_EVERYTHING {
        assert_is_whole(&with_fixture(fixture));
    }
}

#[test]
fn a_run_migrates_a_store_whole_and_removes_the_old_files() {
    let sandbox = with_fixture("store-1-with-earlier");
    sandbox.run("--directory tasks --only strip.desc --solver 'echo DDDDDDDDDDZZZZ'").exits(0);
    assert!(!sandbox.exists("solutions/.runner/runs"));
    assert_is_whole(&sandbox);
}

/// Some files of `store-1-with-earlier`.
const JOURNAL: &str = "runs/20261225-214454-2f4bca79.jsonl";
const PACK: &str = "packs/20261225-214454-2f4bca79.pack";

#[test]
fn a_damaged_file_of_format_1_is_named_and_kept() {
    for (file, (sound, damaged), cause) in [
        (JOURNAL, ("{\"run\"", "[\"run\""), "line 1 is damaged"),
        (JOURNAL, ("{\"attempt\"", "{,\"attempt\""), "line 2 is damaged at column 2"),
        (JOURNAL, ("\n", "\r"), "line 1 is damaged"),
        (JOURNAL, ("\"format\":1", "\"format\":9"), "it is not a journal of format 1"),
        (PACK, ("{\"trial\"", "{\"trail\""), "record 1 is damaged"),
        ("notes/a.in.sol.json", ("}", ",}"), "trailing comma"),
        ("sources/e069bff3a8f068ac1a4c221236c46260", ("[", ""), "invalid type"),
    ] {
        let sandbox = with_fixture("store-1-with-earlier");
        let (path, warning) = (format!("solutions/.runner/{file}"), format!("{file}: {cause}"));
        let text = sandbox.read(&path).replace(sound, damaged);
        sandbox.write(&path, &text);
        for command in ["history", "scores", "merge solutions --solutions new", "pin first"] {
            sandbox.run(command).warns(&warning);
        }
        let backups = fs::read_dir(sandbox.path("solutions/.runner/not-imported")).unwrap();
        let backup = backups.map(|it| it.unwrap().path()).next().unwrap();
        assert_eq!(fs::read_to_string(backup.join(file)).unwrap(), text);
        assert!(backup.join(PACK).exists() && !sandbox.exists(&path));
        assert_eq!(sandbox.run("history").exits(0).prints("first").stderr, "");
    }
}

#[test]
fn a_last_record_that_a_kill_cut_off_is_no_damage() {
    let sandbox = with_fixture("store-1-with-earlier");
    for file in [JOURNAL, PACK] {
        let path = format!("solutions/.runner/{file}");
        sandbox.write(&path, sandbox.read(&path) + "{\"att");
    }
    assert_eq!(sandbox.run("pin first").exits(0).stderr, "");
    assert!(!sandbox.exists("solutions/.runner/not-imported"));
    assert_is_whole(&sandbox);
}

#[test]
fn reading_a_store_of_format_1_or_merging_from_it_changes_nothing_in_it() {
    let sandbox = with_fixture("store-1-with-earlier");
    let files = sandbox.files_in("solutions/.runner");
    for command in ["scores", "history", "zip --output all.zip", "merge solutions --solutions new"]
    {
        sandbox.run(command).exits(0);
        assert_eq!(sandbox.files_in("solutions/.runner"), files, "{command}");
    }
}

#[test]
fn a_merge_takes_everything_from_a_store_of_either_format() {
    for fixture in WITH_EVERYTHING {
        let sandbox = with_fixture(fixture);
        fs::rename(sandbox.path("solutions"), sandbox.path("theirs")).unwrap();
        fs::create_dir(sandbox.path("solutions")).unwrap();
        sandbox.run("merge theirs").exits(0).prints("4 runs added");
        sandbox.run("merge theirs").exits(0).prints("0 runs added");
        fs::remove_dir_all(sandbox.path("theirs")).unwrap();
        assert_is_whole(&sandbox);
    }
}

#[test]
fn export_writes_a_runs_trials_with_their_answers_and_logs() {
    for fixture in WITH_EVERYTHING {
        let sandbox = with_fixture(fixture);
        sandbox.run("export first --output out").exits(0);
        let trials = sandbox.read("out/trials.jsonl");
        let mut trials = trials.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let trial = trials.find(|trial| trial["task"] == "a.in").unwrap();
        let file = |key: &str| sandbox.read(&format!("out/{}", trial[key].as_str().unwrap()));
        assert_eq!((&trial["own"], file("answer_file")), (&json!(5), "answer 5\n".into()));
        assert_eq!(file("log_file"), "Score = 5\n");
    }
}

#[test]
fn a_store_of_format_1_still_opens() {
    let sandbox = with_fixture("store-1");
    let rows = sandbox.run("scores --json").exits(0).json();
    let rows: Vec<_> = rows[..4].iter().map(|row| json!([row["status"], row["score"]])).collect();
    let expected = [
        ("proved", json!(4)),
        ("proved", json!("2")),
        ("valid", json!(5)),
        ("proved", json!("impossible")),
    ];
    assert_eq!(rows, expected.map(|row| json!(row)));
    sandbox
        .run("--directory tasks --solver 'echo DDDD'")
        .exits(0)
        .prints("5 -> 4")
        .prints("3 skipped");
}

#[test]
fn export_keeps_the_answers_of_namesakes_and_of_seeds_apart() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc", "tasks/sub/a.desc"]);
    sandbox.run("--directory tasks --repeat 2 --solver 'echo DDDD'").exits(0);
    sandbox.run("export last --output out").exits(0).prints("4 answers");
    for answer in ["a", "sub/a", "2/a", "2/sub/a"] {
        assert_eq!(sandbox.read(&format!("out/answers/{answer}.sol")), "DDDD\n");
    }
}
