//! The store's promises: where answers go, and what may replace them.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::common::{CORRIDOR, Running, Sandbox, in_repository, wait_for};

const NO_ROUTE: &str = "#####\nS # E\n#####\n";

/// A run on `work` whose solver prints `answer`.
fn offering(answer: &str) -> String {
    format!("--directory work --solver 'echo {answer}'")
}

#[test]
fn answers_are_mirrored_only_beside_a_solutions_folder_whichever_subfolder_is_named() {
    let sandbox = Sandbox::with_corridors(&["tasks/deep/a.desc"]);
    sandbox.run("--directory tasks --strategy greedy").exits(0).warns("beside their tasks");
    fs::remove_file(sandbox.path("tasks/deep/a.sol")).unwrap();
    fs::create_dir(sandbox.path("solutions")).unwrap();
    for place in
        ["--directory .", "--directory tasks/deep/../deep", "--problem-file tasks/deep/a.desc"]
    {
        sandbox.run(&format!("{place} --strategy greedy")).exits(0).warns("go to solutions/deep");
        fs::remove_file(sandbox.path("solutions/deep/a.sol")).unwrap();
    }
    sandbox.run("--directory tasks --strategy greedy --solutions out").exits(0);
    sandbox.run("check tasks/deep/a.desc out/deep/a.sol").exits(0);
    assert!(!sandbox.exists("tasks/deep/a.sol") && !sandbox.exists("solutions/deep/a.sol"));
}

#[test]
fn only_fewer_steps_replace_an_answer_however_long_the_text() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "D D D D Z\r\n\r\n");
    for worse_or_equal in ["DDDDZZ", "ZDDDD"] {
        sandbox.run(&offering(worse_or_equal)).exits(0).prints("1 unchanged");
        assert_eq!(sandbox.read("work/a.sol"), "D D D D Z\r\n\r\n");
    }
    sandbox.run(&offering("DD")).exits(1).prints("invalid answer");
    sandbox.run(&offering("D D D D")).exits(0).prints("5 -> 4");
    assert_eq!(sandbox.read("work/a.sol"), "D D D D\n");
}

#[test]
fn an_old_answer_beside_a_mirrored_task_is_copied_in_and_never_changed() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "DDDDZ");
    sandbox.write("out/a.sol", "DDDDZZ");
    sandbox.run(&(offering("DDDDZZZ") + " --solutions out")).exits(0);
    assert_eq!(sandbox.read("out/a.sol"), "DDDDZ");
    sandbox.run(&(offering("DDDD") + " --solutions out")).exits(0);
    assert_eq!([sandbox.read("out/a.sol"), sandbox.read("work/a.sol")], ["DDDD\n", "DDDDZ"]);
}

#[test]
fn tasks_with_one_stem_get_their_own_answers_and_real_clashes_are_errors() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc", "work/b.desc", "work/B.DESC"]);
    sandbox.write("work/a.maze", NO_ROUTE);
    sandbox.run("--directory work --strategy greedy").exits(1).prints("2 new").warns("clash");
    sandbox.run("--problem-file work/b.desc --strategy greedy").exits(1).warns("B.DESC");
    assert!(sandbox.exists("work/a.sol") && sandbox.exists("work/a.maze.sol"));
    assert!(!sandbox.exists("work/b.sol") && !sandbox.exists("work/B.sol"));
}

#[test]
fn a_runner_compares_with_what_another_has_saved_meanwhile() {
    let sandbox = Sandbox::with_corridors(&["work/deep/a.desc"]);
    let slow = sandbox.start_held("--directory work", "DDDDZ");
    sandbox.run("--directory work/deep --solver 'echo DDDD'").exits(0);
    sandbox.write("go", "");
    slow.finish().exits(0);
    assert_eq!(sandbox.read("work/deep/a.sol"), "DDDD\n");
}

#[test]
fn a_commit_waits_for_the_lock_in_the_answers_own_folder() {
    let sandbox = Sandbox::with_corridors(&["work/deep/a.desc"]);
    sandbox.write("work/deep/.runner/lock", "");
    let lock = fs::File::open(sandbox.path("work/deep/.runner/lock")).unwrap();
    lock.lock().unwrap();
    let mut command = sandbox.command("--directory work --solver 'echo DDDDZ'");
    let run = Running::start(command.stderr(fs::File::create(sandbox.path("log")).unwrap()));
    // Only a commit that is blocked by this lock prints the warning.
    wait_for(|| sandbox.read("log").contains("deep/.runner/lock"));
    assert!(!sandbox.exists("work/deep/a.sol"));
    sandbox.write("work/deep/a.sol", "DDDD");
    lock.unlock().unwrap();
    run.finish().exits(0);
    assert_eq!(sandbox.read("work/deep/a.sol"), "DDDD");
}

#[test]
fn a_corrupt_answer_is_archived_and_stays_until_a_valid_one_replaces_it() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "<<<<<<< HEAD");
    sandbox.run("scores --directory work").exits(1).prints("invalid");
    sandbox.run(&offering("D")).exits(1);
    assert_eq!(sandbox.read("work/a.sol"), "<<<<<<< HEAD");
    let replacing = sandbox.run(&offering("DDDDZ")).exits(0);
    let id = &replacing.stderr.split_once("--answer ").unwrap().1[..12];
    sandbox.run(&format!("restore a --directory work --answer {id} --output old")).exits(0);
    assert_eq!(sandbox.read("old"), "<<<<<<< HEAD");
    assert_eq!(sandbox.read("work/a.sol"), "DDDDZ\n");
}

#[test]
fn an_unreadable_answer_is_an_error_and_not_an_absence() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc", "work/b.desc"]);
    symlink("unmounted/a.sol", sandbox.path("work/a.sol")).unwrap();
    sandbox.run(&offering("DDDD")).exits(1).warns("a.sol: dead link").prints("1 new");
    assert!(sandbox.path("work/a.sol").is_symlink());
}

#[test]
fn a_proof_holds_only_for_its_task_its_answer_and_its_solver() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    let run = || sandbox.run("--directory work --strategy astar").exits(0);
    run().prints("Proved in this run");
    run().prints("1 skipped as proved");
    sandbox.write("work/a.sol", "DDDDZ");
    run().warns("an earlier answer that scores 4 is the best");
    sandbox.edit_store("work", "UPDATE judgements SET judge = 'built-in 99'");
    run().prints("1 unchanged");
    run().prints("1 skipped as proved");
    sandbox.write("work/a.desc", CORRIDOR.replace('6', "7"));
    run().prints("1 new");
}

#[test]
fn a_count_of_unknown_origin_ranks_last_and_is_made_again() {
    let sandbox = Sandbox::new();
    sandbox
        .write("work/a.rect", fs::read(in_repository("tasks/rectangles/dominoes.rect")).unwrap());
    sandbox.write("work/a.rect.sol", "Answers: 99999999999999999999\n");
    sandbox.run("scores --directory work").prints("unconfirmed");
    sandbox.run("--directory work").exits(0).prints("1 new");
    assert_eq!(sandbox.read("work/a.rect.sol").trim(), "Answers: 53060477521960000");
    sandbox.run("restore a.rect --directory work").exits(0).prints("99999999999999999999");
}

#[test]
fn two_trusted_counts_that_differ_are_both_kept_and_fail_the_run() {
    let sandbox = Sandbox::new();
    sandbox
        .write("work/a.rect", fs::read(in_repository("tasks/rectangles/dominoes.rect")).unwrap());
    sandbox.run("--directory work").exits(0);
    // Stands in for a faulty solver: a wrong count, with the rows that it would have left.
    let wrong = "Answers: 99999999999999999999\n";
    let mut hasher = blake3::Hasher::new();
    hasher.update(&(wrong.len() as u64).to_le_bytes()).update(wrong.as_bytes());
    let digest = &hasher.finalize().to_hex()[..32];
    sandbox.edit_store("work", &format!("UPDATE answers SET answer = '{digest}'"));
    let score = "score = '99999999999999999999'";
    sandbox.edit_store("work", &format!("UPDATE judgements SET answer = '{digest}', {score}"));
    sandbox.write("work/a.rect.sol", wrong);

    sandbox.run("--directory work --fresh").exits(1).warns("conflicts with the kept");
    assert_eq!(sandbox.read("work/a.rect.sol"), wrong);
    sandbox.run("restore a.rect --directory work").exits(0).prints("53060477521960000");
}

#[test]
fn purchases_are_read_beside_the_answer_or_the_task_and_must_agree() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    let with_wheels = offering("FDD") + " --solutions out";
    sandbox.run(&with_wheels).exits(1);
    sandbox.write("work/a.buy", "FL");
    sandbox.run(&with_wheels).exits(0);
    assert!(!sandbox.exists("out/a.buy"));
    sandbox.write("out/a.buy", "LF\r\n");
    sandbox.run("check work/a.desc out/a.sol").exits(0).prints("ok 3");
    sandbox.write("out/a.buy", "F");
    sandbox.run(&with_wheels).exits(1).warns("out/a.buy: differs from work/a.buy");
    assert_eq!(sandbox.read("out/a.sol"), "FDD\n");
}

#[test]
fn commands_that_only_read_create_nothing() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "DDDD");
    for command in [
        "check work/a.desc work/a.sol",
        "scores --directory work",
        "solve work/a.desc --work 99999",
    ] {
        sandbox.run(command).exits(0);
    }
    assert_eq!(sandbox.files_in("work"), ["work/a.desc", "work/a.sol"]);
}

#[test]
fn the_history_shows_a_regression_that_the_kept_answer_hides() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/a.sol", "DDDD");
    sandbox.run(&(offering("DDDDZZ") + " --fresh --name trial --seed 7 --minutes 2")).exits(0);
    let (run, attempt) = (&sandbox.records("work", "run")[0], &sandbox.records("work", "trial")[0]);
    let fields = json!([run["format"], run["name"], run["seed"], run["fresh"], run["version"]]);
    assert_eq!(fields, json!([2, "trial", 7, true, env!("CARGO_PKG_VERSION")]));
    let fields = json!([attempt["start"], attempt["own"], attempt["kept"], attempt["limit"]]);
    assert_eq!(fields, json!([4, 6, 4, 120.0]));
    assert_eq!(sandbox.read("work/a.sol"), "DDDD");
}

#[test]
fn shards_hold_each_task_once_and_record_the_same_list() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc", "work/b.desc", "work/c/d.desc"]);
    let shard = |index| {
        sandbox
            .run(&format!("{} --shard {index}/2 --solutions {index}", offering("DDDD")))
            .exits(0);
        let answers = ["a", "b", "c/d"].map(|name| sandbox.exists(&format!("{index}/{name}.sol")));
        (answers, sandbox.records(&format!("{index}"), "run")[0]["list_digest"].clone())
    };
    let (first, second) = (shard(1), shard(2));
    assert_eq!((first.0, second.0), ([true, false, true], [false, true, false]));
    assert!(first.1.is_string() && first.1 == second.1);
    sandbox.run("--directory work --shard 3/2").exits(2);
}

#[test]
fn the_walk_skips_hidden_folders_links_to_folders_and_unknown_files() {
    let paths = ["work/a.desc", "work/.git/b.desc", "work/._a.desc", "work/c.bak", "far/d.desc"];
    let sandbox = Sandbox::with_corridors(&paths);
    symlink("../far", sandbox.path("work/link")).unwrap();
    symlink("../far/d.desc", sandbox.path("work/e.desc")).unwrap();
    sandbox.run(&offering("DDDD")).exits(0).prints("2 tasks").prints("Passed over: 3 files");
    assert!(sandbox.exists("work/e.sol") && !sandbox.exists("far/d.sol"));
}

#[test]
fn a_damaged_database_is_set_aside_and_costs_no_answer() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.run(&offering("DDDDZ")).exits(0);
    sandbox.write("work/.runner/store.db", "not a database".repeat(1000));
    sandbox.run("scores --directory work").prints("total 5");
    for command in ["restore a", "zip --output all.zip"] {
        sandbox.run(&format!("{command} --directory work")).warns("store.db: it is damaged");
    }
    sandbox.run(&offering("DDDDZZ")).exits(0).warns("store.db: it is damaged, and is set aside");
    assert_eq!(sandbox.read("work/a.sol"), "DDDDZ\n");
    assert!(sandbox.files_in("work/.runner").iter().any(|file| file.contains("damaged-")));
    sandbox.run(&offering("DDDD")).exits(0).prints("5 -> 4");
}

#[test]
fn a_copy_of_a_task_has_answers_of_its_own_and_a_renamed_task_keeps_them() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.run(&offering("DDDD")).exits(0);
    sandbox.write("work/copy.desc", CORRIDOR);
    sandbox.run(&offering("DDDDZ")).exits(0);
    assert_eq!(sandbox.read("work/copy.sol"), "DDDDZ\n");
    fs::rename(sandbox.path("work/a.desc"), sandbox.path("work/b.desc")).unwrap();
    sandbox.run(&offering("DDDDZ")).exits(0);
    assert_eq!(sandbox.read("work/b.sol"), "DDDD\n");
}
