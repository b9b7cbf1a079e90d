//! Time and memory go to the work that needs them.

use rustix::process::Signal;

use crate::common::{CORRIDOR, Sandbox, wait_for};

fn room(side: usize, boosters: &str) -> String {
    format!("(0,0),({side},0),({side},{side}),(0,{side})#(0,0)##{boosters}")
}

fn kept_time(sandbox: &Sandbox) -> u64 {
    sandbox.run("scores --directory work --json").exits(0).json()[0]["score"].as_u64().unwrap()
}

#[test]
fn auto_never_ends_behind_greedy() {
    let sandbox = Sandbox::new();
    sandbox.write("work/a.desc", room(120, ""));
    sandbox.run("--directory work --strategy greedy").exits(0);
    let greedy = kept_time(&sandbox);
    let rows: Vec<_> = (0..120).map(|row| ["D", "A"][row % 2].repeat(119)).collect();
    sandbox.write("work/a.sol", rows.join("W"));
    assert!(kept_time(&sandbox) > 2 * greedy);
    sandbox.run("--directory work --work 2000 --cores 1 --seed 1").exits(0);
    assert!(kept_time(&sandbox) <= greedy);
}

#[test]
fn a_purchase_added_later_is_taken_up() {
    let sandbox = Sandbox::new();
    sandbox.write("work/a.desc", room(40, "X(1,1)"));
    let run = || sandbox.run("--directory work --work 30000 --cores 1 --seed 1").exits(0);
    run();
    let alone = kept_time(&sandbox);
    sandbox.write("work/a.buy", "CCC");
    run();
    assert!(kept_time(&sandbox) < alone / 2, "{} against {alone}", kept_time(&sandbox));
}

#[test]
fn a_task_too_large_for_the_memory_budget_costs_only_itself() {
    let sandbox = Sandbox::with_corridors(&["work/small.desc"]);
    sandbox.write("work/large.desc", room(600, ""));
    let ran = sandbox.run("--directory work --work 1000 --memory-budget 4 --cores 2").exits(1);
    ran.prints("large.desc: the search needs").prints("--memory-budget is 4");
    sandbox.run("check work/small.desc work/small.sol").exits(0);
}

#[test]
fn stopped_runs_carry_on_however_many_came_before() {
    let sandbox = Sandbox::new();
    for task in 10..35 {
        sandbox.write(&format!("work/{task}.desc"), CORRIDOR);
        sandbox.write(&format!("work/{task}.sol"), "DDDD");
    }
    // Each run finishes one task, and is stopped during the next.
    let script = "mkdir busy || { touch held; exec sleep 600; }; basename $1 >> seen; echo DDDD";
    sandbox.write("solver.sh", script);
    for _ in 0..25 {
        let run = sandbox.start("--directory work --cores 1 --solver 'sh solver.sh {task}'");
        wait_for(|| sandbox.exists("held"));
        run.signal(Signal::TERM);
        run.finish().exits(143);
        std::fs::remove_file(sandbox.path("held")).unwrap();
        std::fs::remove_dir(sandbox.path("busy")).unwrap();
    }
    let expected: String = (10..35).map(|task| format!("{task}.desc\n")).collect();
    assert_eq!(sandbox.read("seen"), expected);
}
