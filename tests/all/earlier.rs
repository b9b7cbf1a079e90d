//! A good answer that was replaced can be had back, and often comes back by itself.

use std::fs;

use serde_json::{Value, json};

use crate::common::{HONEST_JUDGE, Sandbox, wait_for};

fn earlier_scores(sandbox: &Sandbox) -> Vec<Value> {
    let lines = sandbox.run("restore a.in --directory work --json").exits(0).json();
    lines.iter().filter(|line| line["type"] == "earlier").map(|it| it["score"].clone()).collect()
}

#[test]
fn restore_lists_the_earlier_answers_and_puts_one_back() {
    let sandbox = Sandbox::with_contest("max");
    (1..=9).for_each(|score| drop(sandbox.offer(&score.to_string()).exits(0)));
    assert_eq!(earlier_scores(&sandbox)[..5], [8, 7, 6, 5, 4].map(|score| json!(score)));

    sandbox.run("restore a.in --directory work --score 20").exits(2).warns("there are: 8, 7");
    sandbox.run("restore a.in --directory work --score 6").exits(0).prints("9 -> 6");
    sandbox.offer("1").exits(0);
    assert_eq!(sandbox.read("work/a.in.sol"), "6");
    assert!(earlier_scores(&sandbox).contains(&json!(9)));
}

#[test]
fn the_best_earlier_answer_returns_when_a_mended_judge_rejects_the_kept_one() {
    let sandbox = Sandbox::with_contest("min");
    for answer in ["600", "500", "0"] {
        sandbox.offer(answer).exits(0);
    }
    sandbox.write("judge.sh", format!("grep -qx 0 $1 && exit 1; {HONEST_JUDGE}"));
    sandbox.offer("700").exits(0).warns("an earlier answer that scores 500");
    assert_eq!(sandbox.read("work/a.in.sol"), "500");
}

#[test]
fn an_answer_that_a_run_has_only_scored_outlasts_a_crash_of_the_judge() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("work/a.in.sol", "100");
    sandbox.offer("5").exits(0);
    sandbox.write("judge.sh", format!("grep -q 100 $1 && exit 1; {HONEST_JUDGE}"));
    sandbox.offer("5").exits(0);
    sandbox.write("judge.sh", HONEST_JUDGE);
    sandbox.offer("5").exits(0).warns("an earlier answer that scores 100");
    assert_eq!(sandbox.read("work/a.in.sol"), "100");
}

#[test]
fn each_set_of_purchases_keeps_its_best_when_a_purchase_is_tried_and_undone() {
    let sandbox = Sandbox::new();
    sandbox.write("work/a.desc", "(0,0),(12,0),(12,1),(0,1)#(0,0)##");
    let offer = |answer| sandbox.run(&format!("--directory work --solver 'printf {answer}'"));
    offer("DDDDDDDDDD").exits(0);
    sandbox.write("work/a.buy", "F");
    offer("FDDDDD").exits(0);
    assert_eq!(sandbox.read("work/a.sol"), "FDDDDD");

    fs::remove_file(sandbox.path("work/a.buy")).unwrap();
    offer("DDDDDDDDDDZZ").exits(0);
    assert_eq!(sandbox.read("work/a.sol"), "DDDDDDDDDD");
    sandbox.run("check work/a.desc work/bought/F/a.sol").exits(0).prints("ok 6");

    sandbox.write("work/a.buy", "F");
    offer("DDDDDDDDDDZZ").exits(0);
    assert_eq!(sandbox.read("work/a.sol"), "FDDDDD");
}

#[test]
fn an_answer_file_is_saved_while_its_solver_runs_and_outlasts_a_kill() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("solver.sh", "echo 7 > $1.new; mv $1.new $1; exec sleep 600");
    let run = sandbox.start("--directory work --solver 'sh solver.sh {answer}'");
    wait_for(|| sandbox.exists("work/a.in.sol"));
    drop(run);
    assert_eq!(sandbox.read("work/a.in.sol"), "7\n");
}

#[test]
fn a_night_saves_its_best_again_when_the_answer_is_deleted() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("solver.sh", "if mkdir once; then echo 100; else sleep 0.05; echo 5; fi");
    let _night = sandbox.start("--directory work --cores 1 --hours 1 --solver 'sh solver.sh'");
    wait_for(|| sandbox.exists("work/a.in.sol"));
    fs::remove_file(sandbox.path("work/a.in.sol")).unwrap();
    wait_for(|| fs::read(sandbox.path("work/a.in.sol")).is_ok_and(|answer| answer == b"100\n"));
}

#[test]
fn a_rejected_best_returns_when_the_judge_works_again_though_its_files_are_the_same() {
    for fault in ["exit 1", "kill -KILL $$", "{ echo Score = 0; exit; }"] {
        let sandbox = Sandbox::with_contest("max");
        let judge = format!("grep -qx 10 $1 || [ -e installed ] || {fault}; {HONEST_JUDGE}");
        sandbox.write("judge.sh", judge);
        ["10", "100", "10", "10", "10"].into_iter().for_each(|answer| drop(sandbox.offer(answer)));
        assert_eq!(sandbox.read("work/a.in.sol"), "10");
        sandbox.write("installed", "");
        sandbox.offer("10").exits(0);
        assert_eq!(sandbox.read("work/a.in.sol"), "100", "{fault}");
    }
}

#[test]
fn without_a_judge_a_rejected_claim_erases_no_earlier_claim() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.reconfigure("judge = \"sh judge.sh {answer}\"\n", "");
    for (answer, claim) in [("A", 100), ("A", 0), ("B", 2)] {
        sandbox.write("solver.sh", format!("echo {answer}; echo Score = {claim} >&2"));
        sandbox.run("--directory work --solver 'sh solver.sh'").exits(i32::from(claim == 0));
    }
    assert_eq!(sandbox.read("work/a.in.sol"), "A\n");
}

#[test]
fn an_answer_that_moves_with_its_task_or_vanishes_during_a_run_is_not_withdrawn() {
    let sandbox = Sandbox::with_contest("max");
    let rename = |from: &str, to: &str| fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    sandbox.offer("100").exits(0);
    rename("work/a.in", "work/b.in");
    rename("work/a.in.sol", "work/b.in.sol");
    sandbox.offer("5").exits(0);
    rename("work/b.in", "work/a.in");
    sandbox.offer("5").exits(0);
    assert_eq!(sandbox.read("work/a.in.sol"), "100");

    sandbox.write("solver.sh", "rm work/a.in.sol; echo 20");
    sandbox.run("--directory work --solver 'sh solver.sh'").exits(0).warns("is back");
    assert_eq!(sandbox.read("work/a.in.sol"), "100");
}

#[test]
fn a_merge_takes_a_best_that_is_only_in_the_sources_archive() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("theirs/a.in", "task");
    sandbox.run("--directory theirs --solver 'echo 100'").exits(0);
    fs::remove_file(sandbox.path("theirs/a.in.sol")).unwrap();
    sandbox.run("merge theirs --directory work").exits(0).prints("1 new");
    assert_eq!(sandbox.read("work/a.in.sol"), "100\n");
}
