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
