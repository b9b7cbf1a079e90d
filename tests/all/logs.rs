//! What earlier runs wrote, and the judge's pictures of it.

use rustix::process::Signal;

use crate::common::{Sandbox, wait_for};

/// Draws the answer that it was given, slowly enough for two judges to overlap. It reads a file
/// beside the configuration and one above it.
const DRAWING_JUDGE: &str = "read a < $1; printf '<svg>%s' $a > out.svg; sleep 0.05; \
    cat tools/end ../contest/tools/end >> out.svg; grep -q \"^<svg>$a</\" out.svg || a=1; \
    case $a in *[!0-9]*) echo Wrong; a=0; esac; echo Score = $a";

fn contest(tasks: &[&str]) -> Sandbox {
    Sandbox::with_heuristic_contest(tasks, "goal = 'max'\ninvalid = 'Score = 0\\b'")
}

#[test]
fn each_run_keeps_its_own_log_and_answer_even_if_they_are_worse_or_invalid() {
    let sandbox = contest(&["1", "2"]);
    sandbox.solve_with("read n; echo first $n >&2; echo 9$n", "--name good").exits(0);
    sandbox.solve_with("read n; echo second $n >&2; echo 5$n", "--name worse").exits(0);
    sandbox.solve_with("echo third >&2; echo oops", "").exits(1);
    for (words, text) in [
        ("good 0", "first 1\n"),
        ("worse 1.txt", "second 2\n"),
        ("worse 1 --answer", "52\n"),
        ("last 0", "third\n"),
        ("last 0 --answer", "oops\n"),
    ] {
        assert_eq!(sandbox.run(&format!("log {words}")).exits(0).stdout, text);
    }
    sandbox.run("log last 0").warns("Wrong: oops");
    assert_eq!(sandbox.run("log worse 0 --json").json()[0]["own"], 51);
    sandbox.run("log wrose 0").exits(2).warns("did you mean `worse`?");
    sandbox.run("log good 7").exits(2).warns("no task is named 7");
}

#[test]
fn each_seed_of_a_repeated_run_is_kept() {
    let sandbox = contest(&["1"]);
    sandbox.solve_with("echo x >> calls; wc -l < calls", "--repeat 3 --cores 1").exits(0);
    for number in 1..=3 {
        let answer = sandbox.run(&format!("log last 0 --answer --repeat {number}")).stdout;
        assert_eq!(answer.trim(), number.to_string());
    }
    sandbox.run("log last 0 --repeat 4").exits(1).warns("no seed number 4");
}

#[test]
fn only_the_last_twenty_commands_keep_their_logs() {
    let sandbox = contest(&["1"]);
    sandbox.solve_with("echo 1", "--name first").exits(0);
    for number in 2..=21 {
        sandbox.run(&format!("--name run{number}")).exits(0);
    }
    assert_eq!(sandbox.count("best", "SELECT count(DISTINCT run) FROM outputs"), 20);
    sandbox.run("log first 0").exits(1).warns("the last 20 commands");
    sandbox.run("log run2 0 --answer").exits(0).prints("1");
}

#[test]
fn a_killed_run_has_the_logs_of_its_finished_tasks() {
    let sandbox = contest(&["0", "600"]);
    sandbox.write("solver.sh", "read n; echo said $n >&2; touch began$n; sleep $n; echo 7");
    let run = sandbox.start("--cores 1");
    wait_for(|| sandbox.exists("began600") && !sandbox.records("best", "trial").is_empty());
    run.signal(Signal::KILL);
    run.finish();
    sandbox.run("log last 0").exits(0).prints("said 0");
    sandbox.run("log last 1").exits(1).warns("has not tried");
}

#[test]
fn judges_draw_apart_and_show_gives_the_picture_of_any_answer() {
    let sandbox = Sandbox::new();
    let config = "directory = 'in'\n[kind.k]\ntasks = '*.txt'\nsolver = 'cat'\ngoal = 'max'\n\
        judge = 'sh vis.sh {answer}'\nscore = 'Score = (\\d+)'\ninvalid = 'Wrong'\npicture = 'out.svg'";
    sandbox.write("contest/runner.toml", config);
    sandbox.write("contest/vis.sh", DRAWING_JUDGE);
    sandbox.write("contest/tools/end", "</svg>");
    sandbox.write("contest/out.svg", "mine");
    (10..18).for_each(|number| {
        sandbox.write(&format!("contest/in/{number}.txt"), format!("{number}\n"))
    });
    let run = |words: &str| sandbox.run(&format!("{words} --config contest/runner.toml"));
    run("--cores 4").exits(0);
    let scores = sandbox.records("contest/in", "trial").into_iter().map(|it| it["own"].as_u64());
    assert_eq!(scores.flatten().sum::<u64>(), (10..18).sum::<u64>());
    assert_eq!(sandbox.read("contest/out.svg"), "mine");

    run("--solver 'echo 3'").exits(0);
    run("show 12").exits(0).prints("out.svg: ok 12");
    assert_eq!(sandbox.read("out.svg"), "<svg>12</svg></svg>");
    run("show contest/in/12.txt --run last").exits(0).prints("ok 3");
    assert_eq!(sandbox.read("out.svg"), "<svg>3</svg></svg>");
    sandbox.write("bad", "x\n");
    run("show contest/in/12.txt bad --output bad.svg").exits(1).prints("invalid: Wrong");
    assert_eq!(sandbox.read("bad.svg"), "<svg>x</svg></svg>");
    run("show 12 --output a.png").exits(2).warns("must end in .svg");
}

#[test]
fn a_wrong_picture_key_is_refused_with_its_line() {
    for (name, cause) in [("../vis.html", "inside this folder"), ("vis.pdf", "must end in")] {
        let keys = format!("goal = 'max'\npicture = '{name}'");
        let sandbox = Sandbox::with_heuristic_contest(&["1"], &keys);
        sandbox.run("").exits(2).warns("line 9").warns(cause);
    }
}
