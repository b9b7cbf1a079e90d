//! `--solver`: the user's own program, and all the ways in which it can misbehave.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::common::{CORRIDOR, Ran, Sandbox, wait_for};

/// Runs `script` on the task `bad.desc`, and gives `good.desc` its answer.
fn misbehaving(script: &str, flags: &str) -> (Sandbox, Ran) {
    let sandbox = Sandbox::with_corridors(&["work/bad.desc", "work/good.desc"]);
    sandbox.write("solver.sh", format!("case $1 in *good.desc) echo DDDD;; *) {script};; esac"));
    let ran = sandbox.run(&format!("--directory work --solver 'sh solver.sh {{task}}' {flags}"));
    (sandbox, ran)
}

/// Waits until the process whose id is in the file `child` is gone, or is a zombie.
fn wait_for_its_end(sandbox: &Sandbox) {
    let state = format!("/proc/{}/stat", sandbox.read("child").trim());
    wait_for(|| fs::read_to_string(&state).map_or(true, |state| state.contains(") Z ")));
}

#[test]
fn placeholders_stand_for_scratch_copies_and_no_shell_sees_the_names() {
    let name = "work/it's $(touch x) {seed}";
    let sandbox = Sandbox::with_corridors(&[&format!("{name}.desc")]);
    sandbox.write(&format!("{name}.sol"), "DDDDZ");
    let script = r#"cat - "$1" "$2" > seen; echo " $4 $5" >> seen; rm "$1" "$2"; echo DDDD > "$3"; echo noise"#;
    sandbox.write("solver.sh", script);
    let solver = "sh solver.sh {task} {best} {answer} --seconds={seconds} {seed}";
    sandbox.run(&format!("--directory work --minutes 1.5 --solver '{solver}'")).exits(0);
    let seed = &sandbox.records("work", "trial")[0]["seed"];
    assert_eq!(sandbox.read("seen"), format!("{CORRIDOR}{CORRIDOR}DDDDZ --seconds=90 {seed}\n"));
    assert_eq!(sandbox.read(&format!("{name}.sol")), "DDDD\n");
    assert!(sandbox.exists(&format!("{name}.desc")) && !sandbox.exists("x"));
}

#[test]
fn at_the_limit_the_whole_group_ends_and_the_answer_file_is_judged() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    sandbox.write("solver.sh", "trap '' TERM; sleep 600 & echo $! > child; echo DDDD > $1; wait");
    sandbox.run("--directory work --minutes 0.04 --solver 'sh solver.sh {answer}'").exits(0);
    assert_eq!(sandbox.read("work/a.sol"), "DDDD\n");
    wait_for_its_end(&sandbox);
}

#[test]
fn a_solver_that_runs_out_of_time_leaves_no_answer() {
    let (sandbox, ran) = misbehaving("sleep 600", "--minutes 0.002 --only bad.desc");
    ran.exits(1).prints("reached the time limit without an answer");
    assert!(!sandbox.exists("work/bad.sol"));
}

#[test]
fn endless_output_a_crash_or_a_wrong_answer_costs_one_task() {
    for (script, cause) in [
        ("yes DDDDDDDDDDDDDDDD", "wrote more than the limit of 64 MiB"),
        ("kill -SEGV $$", "was killed by SIGSEGV"),
        ("echo out of cheese >&2; exit 3", "exited with code 3: out of cheese"),
        ("echo DDW", "invalid answer: "),
        ("true", "gave no answer"),
    ] {
        let (sandbox, ran) = misbehaving(script, "");
        ran.exits(1).prints(cause).prints("1 new, 0 improved, 0 unchanged, 1 failed");
        assert!(sandbox.exists("work/good.sol") && !sandbox.exists("work/bad.sol"), "{script}");
    }
}

#[test]
fn a_valid_answer_is_kept_even_if_the_solver_then_crashes() {
    let (sandbox, ran) = misbehaving("echo DDDDZ; exit 1", "");
    ran.exits(1).prints("exited with code 1");
    assert_eq!(sandbox.read("work/bad.sol"), "DDDDZ\n");
}

#[test]
fn a_child_left_behind_is_ended_and_does_not_hold_up_the_run() {
    let (sandbox, ran) = misbehaving("sleep 600 & echo $! > child; echo DDDD", "");
    ran.exits(0).prints("2 new");
    wait_for_its_end(&sandbox);
}

#[test]
fn a_solver_does_not_outlive_a_killed_runner() {
    let sandbox = Sandbox::with_corridors(&["work/a.desc"]);
    let solver = "sh -c \"echo $$ > draft; mv draft child; exec sleep 600\"";
    let run = sandbox.start(&format!("--directory work --solver '{solver}'"));
    wait_for(|| sandbox.exists("child"));
    drop(run);
    wait_for_its_end(&sandbox);
}

#[test]
fn a_solver_need_not_read_a_large_task() {
    let sandbox = Sandbox::new();
    sandbox.write("work/a.desc", CORRIDOR.to_owned() + &" ".repeat(1 << 20));
    sandbox.run("--directory work --solver 'echo DDDD'").exits(0).prints("1 new");
}

#[test]
fn the_end_of_standard_error_is_kept_and_the_summary_points_to_it() {
    let (sandbox, ran) = misbehaving("seq 200000 >&2; exit 1", "");
    let log = "work/.runner/logs/bad.sol.failed.log";
    ran.exits(1).prints(&format!("standard error: {log}"));
    let kept = sandbox.read(log);
    assert!(kept.starts_with("1\n2\n") && kept.ends_with("\n200000\n") && kept.len() < 81 << 10);
}

#[test]
fn the_summarys_command_repeats_a_failure_with_the_same_seed() {
    let sandbox = Sandbox::with_corridors(&["work/deep/it's here.desc"]);
    let solver = "sh -c \"echo seed $0 >&2; exit 1\" {seed}";
    let first =
        sandbox.run(&format!("--directory work --solutions out --solver '{solver}'")).exits(1);
    let repeat = first.stdout.lines().find_map(|line| line.trim().strip_prefix("repeat: runner "));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {}", repeat.unwrap()), env!("CARGO_BIN_EXE_runner")]);
    let again = Ran::from(shell.current_dir(sandbox.path("")).output().unwrap());
    let seed = &sandbox.records("out", "trial")[0]["seed"];
    again.exits(1).prints(&format!("code 1: seed {seed}\n")).prints("out/deep/.runner/logs");
}

#[test]
fn a_command_that_cannot_start_fails_once() {
    let sandbox = Sandbox::new();
    (0..30).for_each(|task| sandbox.write(&format!("work/{task}.desc"), CORRIDOR));
    sandbox.write("not-executable", "#!/bin/sh\n");
    for (name, first_line) in
        [("no-interpreter", "#!/no/such/shell"), ("no-program", "#!/usr/bin/env no-such-program")]
    {
        sandbox.write(name, format!("{first_line}\n"));
        fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    for solver in
        ["no-such-program", "./absent", "./not-executable", "./no-interpreter", "./no-program"]
    {
        let ran = sandbox.run(&format!("--directory work --solver {solver}")).exits(2);
        assert_eq!(ran.stderr.matches("error:").count(), 1, "{}", ran.stderr);
        ran.warns("the solver cannot start").warns(solver);
    }
}
