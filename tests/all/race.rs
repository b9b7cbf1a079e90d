//! `runner race`, and the commands of the loop around it: `try`, `pin` and `diff`.

use serde_json::{Value, json};

use crate::common::{Ran, Sandbox};

const KEYS: &str = "goal = 'max'\ninvalid = 'Wrong'\nsources = ['solver.sh']\nfeatures = 'N'\n\
    params.W = { default = 0, min = -500, max = 500 }";

/// Scores `base`, the parameter `W` and a little that depends on the task, and notes each call.
fn solver(name: &str, base: u32) -> String {
    format!("read n; echo {name} >> calls; echo $(({base} + W + n * {base} % 7))\n")
}

/// A contest of 40 tasks, with the run `old` on record.
fn contest(keys: &str) -> Sandbox {
    let tasks: Vec<_> = (0..40).map(|task| task.to_string()).collect();
    let tasks: Vec<_> = tasks.iter().map(String::as_str).collect();
    let sandbox = Sandbox::with_heuristic_contest(&tasks, &format!("{KEYS}\n{keys}"));
    sandbox.solve_with(&solver("old", 1000), "--name old --cores 2").exits(0);
    sandbox.write("calls", "");
    sandbox
}

fn calls(sandbox: &Sandbox, name: &str) -> usize {
    sandbox.read("calls").lines().filter(|line| *line == name).count()
}

#[track_caller]
fn verdict(ran: &Ran) -> Value {
    let last = ran.json().pop().unwrap();
    assert_eq!(last["type"], "race");
    last
}

#[test]
fn a_clear_change_ends_the_race_early_with_its_exit_code() {
    let sandbox = contest("");
    let ran = sandbox.solve_with(&solver("new", 1100), "race --cores 2 --json --name new").exits(0);
    let race = verdict(&ran);
    assert_eq!((&race["verdict"], &race["pairs"]), (&json!("better"), &json!(8)));
    let [low, ratio, high] =
        [&race["interval"][0], &race["ratio"], &race["interval"][1]].map(|it| it.as_f64().unwrap());
    assert!(1.05 < low && low < ratio && ratio < high && high < 1.15, "{race}");
    assert!(calls(&sandbox, "new") < 20 && calls(&sandbox, "old") == 0);
    sandbox.run("history").exits(0).prints("=> better");

    let ran = sandbox.solve_with(&solver("bad", 900), "race old --cores 2").exits(3);
    let ran = ran.prints("rules out only a rate of failures above 31.23%");
    assert!(ran.stdout.lines().last().unwrap().starts_with("worse: "), "{ran:?}");
    let ran = sandbox.solve_with(&solver("old", 1000), "race old --cores 2 --json").exits(3);
    assert_eq!(verdict(&ran)["verdict"], "same");
    let ran = sandbox.solve_with(&solver("new", 1100), "race old --range 0..5 --json").exits(3);
    assert_eq!(verdict(&ran)["verdict"], "unclear");

    sandbox.reconfigure("'max'", "'min'");
    assert!(!sandbox.run("history").exits(0).stdout.contains("=> better"));
}

#[test]
fn the_baseline_runs_from_its_snapshot_where_it_has_no_result() {
    let sandbox = contest("");
    sandbox.solve_with(&solver("mid", 1200), "--name mid --range 0..2 --set W=50").exits(0);
    let ran = sandbox.solve_with(&solver("new", 1100), "race --json --seed 1").exits(3);
    assert!((0.87..0.89).contains(&verdict(&ran)["ratio"].as_f64().unwrap()), "{ran:?}");
    // The results of that race serve the next one, and are never `last`.
    sandbox.write("calls", "");
    sandbox.run("race mid --seed 1 --cores 1").exits(3);
    assert!(calls(&sandbox, "mid") < 5);
    sandbox.run("diff last~2 last").exits(0).prints("W: 50 -> 0").prints("-read n; echo mid");
    sandbox.run("race old --fresh").exits(0);
    assert!(calls(&sandbox, "old") >= 8);
    // A result under another time limit is no fair baseline.
    sandbox.write("calls", "");
    sandbox.run("race old --seconds 30").exits(0);
    assert!(calls(&sandbox, "old") >= 8);
}

#[test]
fn todays_solver_never_stands_in_for_a_baseline_without_a_snapshot() {
    let sandbox = contest("");
    sandbox.reconfigure("sources = ['solver.sh']", "");
    sandbox.solve_with(&solver("mid", 1200), "--name mid --range 0..10").exits(0);
    let ran = sandbox.solve_with(&solver("new", 1100), "race mid").exits(3);
    ran.warns("only the 10 of 40 tasks").warns("solver.sh has changed since").prints("worse: ");
    sandbox.run("race mid --fresh").exits(2).warns("mid cannot be run again");
}

#[test]
fn a_merged_run_is_never_run() {
    let (ours, theirs) = (contest(""), contest(""));
    theirs.solve_with(&solver("theirs", 1300), "--name theirs").exits(0);
    ours.run("pin old").exits(0);
    theirs.run("pin theirs").exits(0);
    ours.run(&format!("merge {}", theirs.path("best").display())).exits(0);
    ours.run("race theirs --fresh").exits(2).warns("no snapshot");
    ours.run("race theirs").exits(3).prints("worse: ");
    ours.run("race").warns("Racing against old");
    assert_eq!(calls(&ours, "theirs"), 0);
}

#[test]
fn settings_that_are_behind_are_dropped() {
    let sandbox = contest("");
    let ran = sandbox.solve_with(&solver("new", 1000), "race --set W=-200,100,0 --json").exits(0);
    assert_eq!(verdict(&ran)["winner"], json!({ "W": "100" }));
    assert_eq!(ran.json_of("dropped").len(), 2);
    assert!(calls(&sandbox, "new") < 60);
    sandbox.run("race --set W=1,200").exits(0).prints("--set W=200");
    sandbox.run("race old --set W=1,2").exits(2).warns("not both");
}

#[test]
fn where_a_failure_voids_the_run_only_a_flawless_solver_is_better() {
    let sandbox = contest("on_failure = 'run'");
    sandbox.solve_with(&solver("new", 1100), "race old").exits(0).prints("none of the 40 tasks");
    let flawed = solver("new", 1200) + "[ $n != 23 ]";
    sandbox.solve_with(&flawed, "race old").exits(3).prints("worse: a failure voids");
    let ran = sandbox.run("--name flawed --json").exits(1);
    let totals = &ran.json_of("summary")[0]["totals"][0];
    assert_eq!((&totals["void"], &totals["total"]), (&json!(true), &json!(0.0)));
    sandbox.run("compare old flawed").prints("flawed is worse").prints("voids a run");
}

#[test]
fn a_wrong_name_or_range_stops_before_any_task() {
    let sandbox = contest("");
    for (command, message) in [
        ("race odl", "did you mean `old`?"),
        ("race last~1", "there is only one run"),
        ("race --margin 0.5", "write 0.5%"),
        ("race --range 40..50", "starts after the last of its 40 tasks"),
        ("--range 5..5", "empty"),
        ("--where 'n/2 > 3'", "`n/2`, column 1: no task has a feature `n`; did you mean `N`?"),
        ("--where 'N = five'", "no task has a feature `five`"),
        ("--set 'W=2 * (N'", "column 5: this bracket is never closed"),
        ("--set 'W=100 / N'", "is no finite number on 0.txt, which has N = 0"),
        ("try 77", "no task is named 77"),
        ("diff old nwe", "no run is named nwe"),
    ] {
        sandbox.run(command).exits(2).warns(message);
    }
    sandbox.reconfigure("default = 0", "default = '3 * M'");
    sandbox
        .run("")
        .exits(2)
        .warns("runner.toml: line 12, column 8: W: `3 * M`, column 5: no task has a feature `M`");
    assert_eq!(sandbox.read("calls"), "");
}

#[test]
fn a_parameter_is_worked_out_for_each_task_within_its_range() {
    let sandbox = Sandbox::with_heuristic_contest(&["3", "10", "900"], KEYS);
    sandbox.reconfigure("default = 0", "default = 'N ^ 2 / 2'");
    let ran = sandbox.solve_with("echo $W; echo \"[DATA] steps = $((W * 2))\" >&2", "--name a");
    ran.exits(0);
    let kept = |task| sandbox.read(&format!("best/{task}.txt.sol"));
    assert_eq!([0, 1, 2].map(kept), ["5\n", "50\n", "500\n"]);
    sandbox.run("--name b --set 'W=min(N, 7)' --where 'sqrt(N) < 4'").exits(0);
    let scores = sandbox.run("scores --run b --json").json_of("task");
    assert_eq!(
        scores.iter().map(|it| it["data"]["steps"].clone()).collect::<Vec<_>>(),
        [6.0, 14.0]
    );
    sandbox.run("scores --run b").prints("steps");
    let compared = sandbox.run("compare a b --by 'N / 4' --json");
    assert_eq!(compared.json_of("pair")[0]["data"], json!({ "steps": [55.0, 10.0] }));
    assert_eq!(
        compared.json_of("group").iter().map(|it| it["group"].clone()).collect::<Vec<_>>(),
        ["0.75", "2.5"]
    );
}

#[test]
fn the_key_range_chooses_what_is_solved_and_hides_no_answer() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"; 6], KEYS);
    sandbox.reconfigure("directory", "range = '1..3'\ncores = 3\ndirectory");
    sandbox.solve_with("echo 5", "").exits(0).warns("2 tasks on 3 cores");
    sandbox.run("--range 4.. --only '[0-4].txt'").exits(0).prints("1 task");
    sandbox.run("try 5").exits(0);
    let listed = sandbox.run("scores --json").json_of("task");
    assert_eq!(
        listed.iter().map(|it| it["task"].clone()).collect::<Vec<_>>(),
        ["1.txt", "2.txt", "4.txt", "5.txt"]
    );
    assert_eq!(
        sandbox.run("zip --output all.zip --json").exits(0).json_of("total")[0]["packed"],
        4
    );
}

#[test]
fn a_try_shows_the_solvers_errors_and_keeps_a_better_answer_but_is_not_last() {
    let sandbox = contest("picture = 'vis.svg'");
    sandbox.write("vis.sh", sandbox.read("vis.sh") + "; echo \"<svg>$a</svg>\" > vis.svg");
    let ran = sandbox.solve_with("echo thinking >&2; echo 500", "try 0").exits(0);
    ran.warns("thinking").prints("0.txt: 500, 50.00% of the best").prints("Best: 1000\n");
    assert_eq!(sandbox.read("vis.svg"), "<svg>500</svg>\n");
    sandbox
        .solve_with("echo 2000", "try in/0.txt")
        .exits(0)
        .prints("1000 -> 2000")
        .prints("a new best");
    assert_eq!(sandbox.read("best/0.txt.sol"), "2000\n");
    sandbox.solve_with("echo x", "try 0").exits(1).warns("Wrong: x");
    assert_eq!(sandbox.run("scores --run last --json").json_of("total")[0]["name"], "old");
}

#[test]
fn a_pinned_run_outlasts_later_ones_and_tries_push_out_none() {
    let sandbox = Sandbox::with_heuristic_contest(&["1"], KEYS);
    sandbox.solve_with("echo first >&2; echo 5", "--name first").exits(0);
    sandbox.solve_with("echo second >&2; echo 6", "--name second").exits(0);
    sandbox.run("pin last~1 --note 'sent in'").exits(0);
    sandbox.run("pin").prints("first").prints("sent in");
    (0..21).for_each(|_| drop(sandbox.run("try 0").exits(0)));
    sandbox.run("log second 0").exits(0);
    (0..20).for_each(|_| drop(sandbox.run("").exits(0)));
    sandbox.run("log second 0").exits(1);
    sandbox.run("log first 0").exits(0).prints("first");
    sandbox.run("race").exits(3).warns("Racing against first");
    sandbox.run("pin first --remove").exits(0);
    sandbox.run("").exits(0);
    sandbox.run("log first 0").exits(1);
}
