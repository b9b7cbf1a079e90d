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
