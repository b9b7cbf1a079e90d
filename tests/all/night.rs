//! `--hours` and `--until`: rounds, order and resuming.

use rustix::process::Signal;

use crate::common::{CORRIDOR, Sandbox, wait_for};

/// Notes each task's name in `order`, and stalls on a task for which there is a file `stall-NAME`.
const NOTING: &str = r#"
name=$(basename "$1" .desc)
echo "$name" >> order
[ -e "stall-$name" ] && exec sleep 600
echo DDDDZ
"#;

fn order(sandbox: &Sandbox) -> Vec<String> {
    let text = if sandbox.exists("order") { sandbox.read("order") } else { String::new() };
    text.lines().map(String::from).collect()
}

#[test]
fn a_night_goes_in_rounds_with_new_seeds_and_ends_by_itself() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    let solver = "sh -c \"echo $0 >> order; echo DDDD\" {seed}";
    let run = sandbox.start(&format!("--directory work --hours 1 --solver '{solver}'"));
    wait_for(|| order(&sandbox).len() >= 10);
    run.signal(Signal::TERM);
    run.finish().exits(143);
    assert_ne!(order(&sandbox)[0], order(&sandbox)[1]);
    assert!(sandbox.records("work", "trial").len() <= 3, "idle attempts share a line");
    sandbox
        .run("--directory work --hours 0.0001 --solver 'sleep 600'")
        .exits(0)
        .prints("1 not reached");
}

#[test]
fn a_night_ends_early_when_no_task_can_gain() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    let run = || sandbox.run("--directory work --hours 5 --strategy astar").exits(0);
    run().prints("1 new").warns("Expected end");
    run().prints("1 skipped as proved");
    sandbox.run("--directory work --hours 5 --fresh --solver false").exits(1).prints("1 failed");
}

#[test]
fn a_killed_run_is_taken_up_with_unsolved_tasks_and_then_those_not_reached() {
    for budget in ["--hours 1", "--minutes 10"] {
        let sandbox = Sandbox::new();
        for name in ["b", "c", "d"] {
            sandbox.write(&format!("work/{name}.desc"), CORRIDOR);
            sandbox.write(&format!("work/{name}.sol"), "DDDD");
        }
        sandbox.write("solver.sh", NOTING);
        let command =
            format!("--directory work --cores 1 {budget} --quiet --solver 'sh solver.sh {{task}}'");
        sandbox.write("stall-c", "");
        let first = sandbox.start(&command);
        wait_for(|| order(&sandbox).len() == 2 && !sandbox.records("work", "trial").is_empty());
        drop(first);

        std::fs::rename(sandbox.path("stall-c"), sandbox.path("stall-b")).unwrap();
        sandbox.write("work/z.desc", CORRIDOR);
        let _second = sandbox.start(&command);
        wait_for(|| order(&sandbox).len() == 6);
        assert_eq!(order(&sandbox), ["b", "c", "z", "c", "d", "b"], "{budget}");
    }
}

#[test]
fn the_first_of_three_tasks_is_told_a_third_of_the_night() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc", "work/b.desc", "work/c.desc"]);
    let solver = "sh -c \"echo $0 > draft; mv draft limit; exec sleep 600\" {seconds}";
    let _run =
        sandbox.start(&format!("--directory work --hours 0.25 --cores 1 --solver '{solver}'"));
    wait_for(|| sandbox.exists("limit"));
    let seconds: f64 = sandbox.read("limit").trim().parse().unwrap();
    assert!((250.0..=300.0).contains(&seconds), "{seconds} of 900 seconds");
}
