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
