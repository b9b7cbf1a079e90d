//! Saving and stopping go on while something else stalls, and a passing fault is tried again.

use std::fs::{self, File};
use std::io::Write;

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::Signal;

use crate::common::{CORRIDOR, HONEST_JUDGE, Running, Sandbox, wait_for};

#[test]
fn output_that_nobody_reads_holds_up_neither_saving_nor_stopping() {
    let sandbox = Sandbox::new();
    (0..20).for_each(|task| sandbox.write(&format!("work/{task}.desc"), CORRIDOR));
    let (_unread, mut full) = std::io::pipe().unwrap();
    fcntl_setfl(&full, OFlags::NONBLOCK).unwrap();
    while full.write(&[0; 512]).is_ok() {}
    fcntl_setfl(&full, OFlags::empty()).unwrap();

    let mut command = sandbox.command("--directory work --json --solver 'echo DDDD'");
    let run = Running::start(command.stdout(full.try_clone().unwrap()).stderr(full));
    wait_for(|| (0..20).all(|task| sandbox.exists(&format!("work/{task}.sol"))));
    run.signal(Signal::TERM);
    run.finish().exits(143);
}

#[test]
fn a_lock_that_is_never_released_is_named_and_the_answer_waits_for_the_next_run() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("work/.runner/lock", "");
    let lock = File::open(sandbox.path("work/.runner/lock")).unwrap();
    lock.lock().unwrap();
    let mut command = sandbox.command("--directory work --solver 'echo DDDD'");
    let run = Running::start(command.stderr(File::create(sandbox.path("log")).unwrap()));
    wait_for(|| sandbox.read("log").contains(".runner/lock"));
    run.signal(Signal::TERM);
    run.finish().exits(143);

    lock.unlock().unwrap();
    sandbox.run("--directory work --solver 'echo DDDDZ'").exits(0);
    assert_eq!(sandbox.read("work/a.sol"), "DDDD\n");
}

#[test]
fn an_answer_whose_judge_is_stopped_with_the_run_is_judged_by_the_next() {
    let sandbox = Sandbox::with_contest("max");
    sandbox
        .write("judge.sh", format!("[ -e go ] || {{ touch judging; sleep 600; }}; {HONEST_JUDGE}"));
    sandbox.write("next", "9");
    let run = sandbox.start("--directory work");
    wait_for(|| sandbox.exists("judging"));
    run.signal(Signal::TERM);
    run.finish().exits(143).warns("archived for the next run");

    sandbox.write("go", "");
    sandbox.offer("2").exits(0);
    assert_eq!(sandbox.read("work/a.in.sol"), "9");
}

#[test]
fn a_task_that_is_away_for_a_moment_is_tried_again() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc", "work/b.desc"]);
    let solver = "sh -c \"mkdir once && mv work/b.desc away; echo DDDD\"";
    let mut command = sandbox.command(&format!("--directory work --cores 1 --solver '{solver}'"));
    let run = Running::start(command.stderr(File::create(sandbox.path("log")).unwrap()));
    wait_for(|| sandbox.read("log").contains("trying again"));
    fs::rename(sandbox.path("away"), sandbox.path("work/b.desc")).unwrap();
    run.finish().exits(0).prints("2 new");
}

#[test]
fn the_best_of_the_answers_that_crashed_the_judge_is_kept_once_it_is_mended() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("judge.sh", "kill -KILL $$");
    (0..12).for_each(|answer| drop(sandbox.offer(&answer.to_string()).exits(1)));
    sandbox.write("judge.sh", HONEST_JUDGE);
    sandbox.offer("2").exits(0);
    assert_eq!(sandbox.read("work/a.in.sol"), "11");
}
