//! Past each stated limit comes a refusal, with little memory and CPU time to reach it.

use std::fs::File;
use std::process::Command;

use crate::common::{Ran, Sandbox};

const MINE: &str = "(0,0),(6,0),(6,3),(0,3)#(0,0)##";

/// Runs the binary with 1 GB of address space and 20 s of CPU time. The shell reads `arguments`.
fn capped(sandbox: &Sandbox, arguments: &str) -> Ran {
    let script = format!("ulimit -v 1000000 && ulimit -t 20 && exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_runner")]).current_dir(sandbox.path(""));
    shell.output().unwrap().into()
}

fn with_mine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", MINE);
    sandbox
}

/// Four gigabytes of zeros, which take no room on the disk.
fn write_huge(sandbox: &Sandbox, path: &str) {
    sandbox.write(path, "");
    File::create(sandbox.path(path)).unwrap().set_len(4 << 30).unwrap();
}

#[test]
fn oversized_tasks_are_refused() {
    let mine = |side: u32| format!("(0,0),({side},0),({side},{side}),(0,{side})#(0,0)##");
    let dungeon = |rows: String| format!("{{{rows}}}\n").repeat(4) + "0 0";
    let ragged_maze = format!("S{}E\n{}", "#".repeat(100_000), ".##\n".repeat(50_000));
    for (file, text, cause) in [
        ("a.desc", mine(2049), "past the limit of 2048 x 2048"),
        ("a.desc", mine(99_999_999), "past the limit of 2048 x 2048"),
        ("a.desc", mine(u32::MAX), "this number is over 100000000"),
        ("a.maze", format!("#S#\n{}#E#\n", "# #\n".repeat(99_999)), "at most 100000 lines"),
        ("a.maze", ragged_maze, "the limit is 50000000 squares"),
        ("a.dungeon", dungeon(format!("\"{}\"", "1".repeat(3001))), "the limit is 3000"),
        ("a.dungeon", dungeon(["\"1\""; 3001].join(",")), "at most 3000 levels"),
        ("a.rect", "65x1:65zzl".into(), "expected 1 to 64 columns"),
        ("a.rect", "1x4000000000:1".into(), "expected 1 to 64 rows"),
        ("a.rect", "1 1 1\n".repeat(100_000), "expected 1 to 64 rows"),
        ("a.rect", "10x10:100zzzu".into(), "a clue from 1 to 99"),
        ("a.troll", format!("{}\n", "#".repeat(2000)).repeat(2000), "a row of 18 cells"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        capped(&sandbox, &format!("solve {file}")).exits(1).warns(file).warns(cause);
    }
}

#[test]
fn no_generator_starts_on_a_size_that_could_not_be_read() {
    for kind in ["wrappers", "block", "maze", "dungeon", "rectangles", "troll"] {
        let ran = capped(&Sandbox::new(), &format!("generate {kind} --seed 1 --size 1000000"));
        assert_eq!(ran.exits(2).stdout, "");
    }
}

#[test]
fn oversized_answers_and_purchases_are_refused() {
    let sandbox = with_mine();
    for (answer, cause) in [
        ("Z".repeat(20_000_001), "at most 20000000 actions"),
        ("Z#".repeat(10_000_000), "at most 100000 routes"),
    ] {
        sandbox.write("a.sol", answer);
        capped(&sandbox, "check tasks/a.desc a.sol").exits(1).prints(cause);
    }
    sandbox.write("tasks/a.buy", "C".repeat(1001));
    capped(&sandbox, "solve tasks/a.desc").exits(1).warns("at most 1000 boosters");
}

#[test]
fn a_huge_file_is_refused_unread_and_costs_only_its_own_task() {
    let (sandbox, cause) = (with_mine(), "larger than the limit of 64 MiB");
    write_huge(&sandbox, "tasks/b.maze");
    capped(&sandbox, "--directory tasks --work 1000 --cores 2").exits(1).warns(cause);
    capped(&sandbox, "check tasks/a.desc tasks/a.sol").exits(0);
    capped(&sandbox, "solve --kind maze < tasks/b.maze").exits(1).warns(cause);
    capped(&sandbox, "check tasks/a.desc tasks/b.maze").exits(1).warns(cause);
    capped(&sandbox, "play < tasks/b.maze").exits(1).warns("longer than the limit of 64 KiB");
}

#[test]
fn a_huge_journal_or_note_is_passed_over() {
    let sandbox = with_mine();
    capped(&sandbox, "--directory tasks --work 1000 --cores 1 --name first").exits(0);
    write_huge(&sandbox, "tasks/.runner/runs/huge.jsonl");
    write_huge(&sandbox, "tasks/.runner/notes/a.sol.json");
    capped(&sandbox, "history --directory tasks").prints("first");
    capped(&sandbox, "scores --directory tasks").exits(0).prints("1 of 1 answered");
}

#[test]
fn an_oversized_configuration_is_refused() {
    let sandbox = with_mine();
    let kind = "[kind.a]\njudge = 'j {answer}'\nscore = 's'\ngoal = 'max'";
    sandbox.write("runner.toml", format!("{kind}\ntasks = '{}'", "*a".repeat(2_000_000)));
    let ran = capped(&sandbox, "scores --directory tasks");
    ran.exits(2).warns("runner.toml: larger than the limit of 64 KiB");
}

#[test]
fn an_oversized_table_is_refused() {
    let sandbox = with_mine();
    sandbox.write("a.csv", format!("task,time\n{}", "a,1\n".repeat(15_000_000)));
    capped(&sandbox, "compare a.csv a.csv --directory tasks")
        .exits(2)
        .warns("at most 1000000 rows");
}

#[test]
fn a_task_too_large_for_a_picture_is_refused() {
    let sandbox = Sandbox::new();
    let wall = "#".repeat(70_002);
    sandbox.write("a.maze", format!("{wall}\nS{}E\n{wall}\n", " ".repeat(70_000)));
    for (picture, cause) in [("a.html", "a replay holds at most"), ("a.gif", "GIF")] {
        let ran = capped(&sandbox, &format!("show a.maze --output {picture}")).warns(cause);
        assert!(matches!(ran.code, Some(1 | 2)) && !sandbox.exists(picture), "{ran:?}");
    }
}
