//! Block puzzles through the binary.

use std::fs;

use crate::common::{Sandbox, in_repository};

const PUZZLE: &str = "1,1,10,6,8,1,0,0,0,0,1#(0,0),(8,1)#(9,9),(5,5)\n";

#[test]
fn the_answer_is_a_mine_that_passes_the_judge_and_can_be_wrapped() {
    let sandbox = Sandbox::new();
    sandbox.write("puzzle.cond", sandbox.run("generate block --seed 1 --size 30").exits(0).stdout);
    sandbox.run("solve puzzle.cond --output mine.desc").exits(0);
    sandbox.run("check puzzle.cond mine.desc").exits(0).prints("ok 1");
    sandbox.run("show puzzle.cond mine.desc").exits(0).prints("+ to include");
    sandbox.run("solve mine.desc --strategy greedy").exits(0);
}

#[test]
fn the_samples_are_solved_and_a_rerun_skips_them() {
    let sandbox = Sandbox::new();
    for name in ["block-020.cond", "block-200.cond", "block-410.cond"] {
        let text = fs::read(in_repository("tasks/block").join(name)).unwrap();
        sandbox.write(&format!("work/{name}"), text);
    }
    sandbox.write("work/typed.txt", PUZZLE);
    let run = || sandbox.run("--directory work --work 1000000").exits(0);
    run().prints("4 new");
    run().prints("4 skipped as proved");
}

#[test]
fn a_contradiction_and_a_wrong_answer_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("both.cond", PUZZLE.replace("(5,5)", "(8,1)"));
    let cause = "both.cond: line 1, column 42: the conditions contradict each other: (8,1)";
    sandbox.run("solve both.cond").exits(1).warns(cause);
    sandbox.write("puzzle.cond", PUZZLE);
    sandbox.write("mine.desc", "(0,0),(9,0),(9,2),(6,2),(6,6),(0,6)#(0,0)##B(0,0);X(1,0)");
    sandbox.run("check puzzle.cond mine.desc").exits(1).prints("(5,5) is to be excluded");
}
