//! A run's own results, in a contest whose judge gives 0 to a wrong answer.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{Ran, Sandbox, wait_for};

const MIN: &str = "goal = 'min'\ninvalid = 'Score = 0\\b'";
const MAX: &str = "goal = 'max'\ninvalid = 'Score = 0\\b'";

fn totals(ran: &Ran) -> Value {
    ran.json_of("summary")[0]["totals"][0].clone()
}

#[test]
fn a_wrong_late_or_stopped_answer_never_replaces_a_good_one() {
    let sandbox = Sandbox::with_heuristic_contest(&["500"], MIN);
    sandbox.solve_with("cat", "").exits(0);
    sandbox.solve_with("echo oops", "").exits(1).prints("invalid answer: Wrong: oops / Score = 0");
    sandbox.solve_with("echo oops; sleep 600", "--seconds 0.2").exits(1).prints("1 over time");
    sandbox.write("solver.sh", "echo oops; touch held; sleep 600");
    let run = sandbox.start("");
    wait_for(|| sandbox.exists("held"));
    run.signal(Signal::INT);
    run.finish().exits(130);
    assert_eq!(sandbox.read("best/0.txt.sol"), "500\n");
}

#[test]
fn a_score_that_the_judge_also_gives_to_nonsense_replaces_nothing() {
    let sandbox = Sandbox::with_heuristic_contest(&["500"], "goal = 'min'");
    sandbox.solve_with("cat", "").exits(0);
    sandbox
        .solve_with("echo oops", "")
        .exits(1)
        .warns("a nonsense answer too")
        .warns("the key `invalid`");
    assert_eq!(sandbox.read("best/0.txt.sol"), "500\n");
}

#[test]
fn lines_summary_and_history_give_the_runs_own_result() {
    let sandbox = Sandbox::with_heuristic_contest(&["100", "200", "300", "400", "500"], MAX);
    sandbox.solve_with("cat", "").exits(0);
    let worse = "read n; case $n in 100) echo 101;; 200) echo 100;; 300) echo x;; 400) exit 3;; *) echo 500; esac";
    (sandbox.solve_with(worse, "--name worse").exits(1))
        .warns("1.txt: 100, 50.00% of the best, ")
        .warns("; kept: 200, unchanged")
        .prints("This run on 5 tasks of ahc: 50.00% of the best on average (sum 701)")
        .prints("3 accepted, 1 invalid, 0 over time, 0 over memory, 1 crashed")
        .prints("1 better, 1 equal, 3 worse");
    sandbox.run("history").prints("50.00%  3 accepted, 1 invalid, 1 crashed");

    sandbox.reconfigure("goal", "total = 'sum'\ngoal");
    let summed = totals(&sandbox.run("--json").exits(1));
    assert_eq!(summed["total"], 701.0);
    assert_eq!(sandbox.run("history --json").json()[2]["totals"][0], summed);
}

#[test]
fn a_late_answer_is_named_and_is_judged_or_fails_as_the_kind_says() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], &format!("{MAX}\nseconds = 1"));
    let ran = sandbox.solve_with("echo 5; sleep 600", "--json").exits(0);
    let row = &ran.json_of("task")[0];
    assert_eq!([&row["verdict"], &row["own"]], [&json!("over_time"), &json!(5)]);

    sandbox.reconfigure("seconds", "over_time = 'fail'\nseconds");
    sandbox.reconfigure("solver.sh", "solver.sh {answer}");
    sandbox.solve_with("echo 9 > $1; sleep 600", "").exits(1).prints("0.txt: over time");
    assert_eq!(sandbox.read("best/0.txt.sol"), "5\n");
    sandbox.solve_with("sleep 1.2; echo 7 > $1", "--seconds 600").exits(0).prints("1 accepted");
}

#[test]
#[cfg(target_os = "linux")]
fn a_solver_over_its_memory_is_named_and_its_answer_is_not_kept() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], &format!("{MAX}\nmemory_mb = 20"));
    let hungry = "echo 5; head -c 60000000 /dev/zero | tail -n 1 > /dev/null";
    sandbox.solve_with(hungry, "").exits(1).prints("1 over memory").prints("limit of 20 MB");
    assert!(!sandbox.exists("best/0.txt.sol"));
    let used = totals(&sandbox.run("--memory-mb 500 --json").exits(0))["most_memory_mb"].as_f64();
    assert!(used > Some(50.0), "{used:?}");
}

#[test]
fn without_a_judge_the_solvers_word_is_kept_and_marked() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], MIN);
    sandbox.reconfigure("judge =", "# judge =");
    let claim = |answer: &str, score| {
        sandbox.solve_with(&format!("echo {answer}; echo Score = {score} >&2"), "")
    };
    claim("first", 50).exits(0).warns("50 unchecked");
    claim("second", 40).exits(0).prints("50 -> 40");
    claim("wrong", 0).exits(1).prints("1 invalid");
    claim("second", 45).exits(0);
    sandbox.run("scores").exits(0).prints("total 40");
    claim("second", 30).exits(0).prints("40 -> 30");
    sandbox.solve_with("echo silent", "").exits(1).prints("no score on standard error");
    sandbox.run("restore 0.txt --score 50").exits(0);
    sandbox
        .run("check in/0.txt best/0.txt.sol")
        .exits(0)
        .prints("ok 50\nunconfirmed: this kind has no judge");
}

#[test]
fn a_second_set_of_tasks_with_the_same_names_gets_its_own_answers() {
    let sandbox = Sandbox::with_heuristic_contest(&["100"], MAX);
    sandbox.write("more/0.txt", "900\n");
    sandbox.solve_with("cat", "").exits(0);
    sandbox.run("--directory more").exits(0);
    sandbox.run("--problem-file in/0.txt").exits(0).prints("1 unchanged");
    assert_eq!(
        [sandbox.read("best/0.txt.sol"), sandbox.read("best/more/0.txt.sol")],
        ["100\n", "900\n"]
    );
}

#[test]
fn a_group_named_score_comes_before_the_first() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], MAX);
    sandbox.reconfigure(r"'Score = (\d+)'", r"'(Score) = (?<score>\d+)'");
    sandbox.solve_with("echo 12", "").exits(0).prints("(sum 12)");
}
