//! Wrong arguments stop a command before it starts.

use crate::common::Sandbox;

#[test]
fn an_unknown_kind_is_refused_with_the_known_ones() {
    Sandbox::new().run("generate chess --seed 1").exits(2).warns("the kinds are");
}

#[test]
fn a_missing_file_is_named() {
    Sandbox::new().run("check absent.desc absent.sol").exits(2).warns("absent.desc");
}

#[test]
fn text_that_is_no_puzzle_is_not_solved() {
    Sandbox::new().run_with_input("solve", "buy milk").exits(1).warns("standard input");
}

#[test]
fn help_and_version_describe_the_program() {
    let sandbox = Sandbox::new();
    sandbox.run("--version").exits(0).prints(concat!("runner ", env!("CARGO_PKG_VERSION"), "\n"));
    sandbox.run("--help").exits(0).prints("Examples:").prints("runner --directory tasks");
    sandbox.run("check --help").exits(0).prints("Examples:\n  # Judge an answer\n  runner check ");
}

#[test]
fn help_lists_commands_and_flags_by_job() {
    let sandbox = Sandbox::new();
    sandbox.run("--help").exits(0).prints("Improve your solver:\n  race ");
    sandbox.run("tune --help").exits(0).prints("Choosing tasks:\n      --directory ");
    sandbox.run("help check").exits(0).prints("runner check ");
    sandbox.run("scroes").exits(2).warns("scores");
}

#[test]
fn man_pages_describe_each_visible_command() {
    let sandbox = Sandbox::new();
    sandbox.run("man --output man/man1").exits(0);
    let page = sandbox.read("man/man1/runner.1");
    for part in [".TH runner 1", env!("CARGO_PKG_VERSION"), r"\-\-until", r"runner\-check(1)"] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    assert!(sandbox.read("man/man1/runner-check.1").contains("Judge an answer"));
    assert!(!sandbox.exists("man/man1/runner-remote.1"));
    sandbox.run("man --output man/man1/runner.1").exits(2).warns("man/man1/runner.1");
}

#[test]
fn completions_know_the_flags_and_the_kinds() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new()
            .run(&format!("completions {shell}"))
            .exits(0)
            .prints("shard")
            .prints("dungeon");
    }
    Sandbox::new().run("completions cmd").exits(2).warns("bash");
}

#[test]
fn every_pattern_of_only_must_match_a_task() {
    let sandbox = Sandbox::with_corridors(&["tasks/a-1.desc", "tasks/b-2.desc", "tasks/c-3.desc"]);
    sandbox.run("--directory tasks --only 1 --only 'z*'").exits(2).warns("matches --only 'z*'");
    assert_eq!(sandbox.files_in("tasks").len(), 3);
    let listed = sandbox.run("scores --only 1 --only 'a*' --only b-2 --json").exits(0);
    assert_eq!(listed.json_of("task").len(), 2);
}

#[test]
fn an_error_about_the_tasks_says_what_to_do_next() {
    let sandbox = Sandbox::with_corridors(&["tasks/a.desc"]);
    sandbox.run("tasks --until 07:00").exits(2).warns("use 'runner --directory tasks'");
    sandbox.run("tasks/a.desc").exits(2).warns("use 'runner --problem-file tasks/a.desc'");
    sandbox.run("history b").exits(2).warns("`runner scores` lists the tasks");
    sandbox.run("scores --directory absent").exits(2).warns("check the path");
    sandbox.write("runner.toml", "directory = 'absent'");
    sandbox.run("").exits(2).warns("change the key `directory`");
}
