//! A team's contest: several solvers, targets, points, references and submissions.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{CORRIDOR, Sandbox, wait_for};

/// Tasks `in/N.t` that hold these numbers. An answer is its own score, and higher is better.
fn contest(tasks: &[u32], keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("runner.toml", format!(
        "directory = 'in'\nsolutions = 'best'\n[kind.k]\ntasks = '*.t'\njudge = 'cat {{answer}}'\n\
         score = '^(\\d+)$'\ngoal = 'max'\nfeatures = 'N'\nseconds = 20\n{keys}\n"
    ));
    tasks.iter().for_each(|task| sandbox.write(&format!("in/{task}.t"), format!("{task}\n")));
    sandbox
}

/// A solver's table. It runs `script` with the task in `$n` and the best answer in `$b`, and notes the call.
fn solver(sandbox: &Sandbox, name: &str, script: &str, keys: &str) {
    sandbox.write(
        &format!("{name}.sh"),
        format!("read n; read b < ${{1:-/dev/null}}; echo {name} $n >> calls\n{script}\n"),
    );
    let best = if script.contains("$b") { "{best}" } else { "" };
    let table = format!("[kind.k.solvers.{name}]\ncommand = 'sh {name}.sh {best}'\n{keys}\n");
    sandbox.write("runner.toml", sandbox.read("runner.toml") + &table);
}

fn column(lines: &[Value], field: &str) -> Vec<Value> {
    lines.iter().map(|line| line[field].clone()).collect()
}

#[test]
fn a_plain_run_tries_each_solver_once_and_says_which_holds_each_best() {
    let sandbox = contest(&[1, 2], "total = 'sum'");
    solver(&sandbox, "polish", "echo $(($b + n / 2 * 5))", "needs_best = true");
    solver(&sandbox, "build", "echo $((BASE * n))", "params = { BASE = 100 }");
    solver(&sandbox, "broken", "exit 9", "");
    sandbox.run("--solver polish").exits(1).warns("not run on tasks without an answer");
    assert!(!sandbox.exists("calls"));
    let ran = sandbox
        .run("--cores 4")
        .exits(1)
        .prints("The solver broken keeps failing: 2 of its 2 trials");
    ran.prints("--solver broken")
        .prints("2 new, 0 improved, 0 unchanged, 0 failed")
        .prints("in/1.t: broken: ");
    assert_eq!(sandbox.read("calls").lines().count(), 6);
    let scores = sandbox.run("scores --json");
    assert_eq!(column(&scores.json_of("task"), "score"), [100, 205]);
    assert_eq!(column(&scores.json_of("task"), "solver"), ["build", "polish"]);
    let solvers = scores.json_of("solver");
    assert_eq!(column(&solvers, "solver"), ["broken", "build", "polish"]);
    assert_eq!(
        (column(&solvers, "bests"), column(&solvers, "points")),
        (vec![json!(0), json!(1), json!(1)], vec![json!(0.0), json!(0.0), json!(5.0)])
    );

    let ran = sandbox.run("--solver build --set BASE=300 --json").exits(0);
    assert_eq!(column(&ran.json_of("task"), "solver"), ["build", "build"]);
    assert_eq!(ran.json_of("summary")[0]["solvers"][0]["points"], 595.0);
    assert_eq!(sandbox.run("solve in/1.t --solver build").exits(0).stdout, "100\n");
    sandbox.run("--solver biuld").exits(2).warns("did you mean `build`?");
    for command in ["race", "--repeat 2", "--set BASE=1,2", "solve in/1.t", "tune --runs 9"] {
        sandbox.run(command).exits(2).warns("choose with --solver NAME");
    }
}

#[test]
fn a_night_gives_its_trials_to_the_solver_that_gains_and_ends_at_the_targets() {
    let sandbox = contest(&[0, 1, 2], "total = 'sum'\ntarget = '40 + N'");
    for number in 0..3 {
        solver(&sandbox, &format!("s{number}"), &format!("echo $(($b + (n == {number})))"), "");
    }
    (0..3).for_each(|task| sandbox.write(&format!("best/{task}.t.sol"), "1\n"));
    let ran = sandbox.run("--hours 1 --cores 1 --json").exits(0);
    let calls = sandbox.read("calls");
    let right = calls.lines().filter(|line| line[1..2] == line[3..]).count();
    assert!(
        right >= 120 && right * 10 >= calls.lines().count() * 6,
        "{right} of {}",
        calls.lines().count()
    );
    let solvers = ran.json_of("summary")[0]["solvers"].as_array().unwrap().clone();
    assert_eq!(column(&solvers, "points"), [39.0, 40.0, 41.0]);
    assert_eq!(
        column(&solvers, "trials").iter().filter_map(Value::as_u64).sum::<u64>(),
        calls.lines().count() as u64
    );
    sandbox.run("").exits(0).prints("3 skipped as proved");
    assert_eq!(sandbox.read("calls"), calls);
    assert_eq!(
        sandbox.count("best", "SELECT count(*) FROM solvers WHERE history ->> '$.rate.points' > 0"),
        3
    );
}

#[test]
fn a_night_runs_several_seeds_of_a_task_at_once() {
    let sandbox = contest(&[1, 2], "");
    solver(&sandbox, "wait", "touch seed-$n-$RUNNER_SEED; sleep 600", "");
    let running = sandbox.start("--hours 1 --cores 8");
    wait_for(|| sandbox.files_in(".").iter().filter(|name| name.contains("seed-")).count() == 8);
    running.signal(Signal::TERM);
    running.finish().exits(143);
}

#[test]
fn a_built_in_kind_takes_further_solvers() {
    let sandbox = Sandbox::new();
    sandbox.write("tasks/a.desc", CORRIDOR);
    sandbox.write("runner.toml", "[kind.wrappers.solvers.mine]\ncommand = 'echo DDDD'");
    sandbox.run("--directory tasks --solver mine").exits(0).prints("by mine");
    let ran = sandbox.run("--directory tasks --fresh --seconds 20 --json").exits(0);
    let solvers = ran.json_of("summary")[0]["solvers"].as_array().unwrap().clone();
    assert_eq!(column(&solvers, "solver"), ["built-in", "mine"]);
    assert_eq!(column(&solvers, "bests"), [0, 1]);
}

#[test]
fn a_tasks_table_sets_its_limit_and_parameters() {
    let tables = "margin_seconds = 2\nparams.W = { default = 1, min = 0, max = 50 }\n\
        [kind.k.task.'2*']\nseconds = 32\nparams = { W = 'N * 2' }\n[kind.k.task.'x*']\nseconds = 1";
    let sandbox = contest(&[1, 20], tables);
    solver(&sandbox, "echo", "echo $((RUNNER_SECONDS * 100 + W))", "seconds = 12");
    sandbox.run("").exits(0).warns("x*: it matches none");
    assert_eq!(column(&sandbox.run("scores --json").json_of("task"), "score"), [1001, 3040]);
    sandbox.run("--seconds 92 --set W=7").exits(0);
    assert_eq!(column(&sandbox.run("scores --json").json_of("task"), "score"), [9007, 9007]);
}

#[test]
fn a_proof_finishes_a_task_unless_the_kept_answer_refutes_it() {
    let sandbox = contest(&[1, 2, 3], "proved = '^OPTIMUM'\nexit_codes = [30]");
    solver(&sandbox, "exact", "echo OPTIMUM >&2; [ $n = 3 ] && echo x || echo 7; exit 30", "");
    sandbox.write("best/2.t.sol", "8\n");
    sandbox.run("").exits(1).warns("says that 7 is optimal, but 8 is kept");
    assert_eq!(
        column(&sandbox.run("scores --json").json_of("task"), "status"),
        ["proved", "valid", "missing"]
    );
    sandbox.run("").exits(1).prints("1 skipped as proved");
    sandbox.write("runner.toml", sandbox.read("runner.toml").replace("proved =", "# proved ="));
    sandbox.run("--solver 'echo 9'").exits(0).prints("1 new, 2 improved");
}

#[test]
fn a_proof_is_refuted_by_the_solvers_own_earlier_answer() {
    let sandbox = contest(&[1], "proved = 'OPTIMUM'\nsolver = 'sh solve.sh {answer}'");
    let wait = "until [ -e best/1.t.sol ]; do sleep 0.05; done";
    sandbox.write("solve.sh", format!("echo 9 > $1; {wait}; echo 5 > $1; echo OPTIMUM"));
    let task = sandbox.run("--json").exits(0).json_of("task").remove(0);
    assert_eq!((&task["score"], &task["proved"]), (&json!(9), &json!(false)));
}

#[test]
fn a_solver_that_cannot_start_or_fails_costs_the_others_nothing() {
    let sandbox = contest(&[1], "target = 6");
    solver(&sandbox, "gone", "./gone", "");
    solver(&sandbox, "step", "echo $(($b + 1))", "");
    let ran = sandbox.run("--hours 1 --cores 1").exits(1);
    ran.warns("gone: the solver cannot start").warns("1.t: 6, new by step").prints("1 new");
}

#[test]
fn a_solver_may_take_the_answer_for_a_folder() {
    let sandbox = contest(&[1, 2], "solver = 'sh solve.sh {answer}'");
    sandbox.write("solve.sh", "read n; mkdir $1; echo 7 > $1/1.out; echo 8 > $1/$n.out");
    sandbox.run("").exits(1).warns("2.t: {answer} is a folder with 2 files");
    assert_eq!(sandbox.read("best/1.t.sol"), "8\n");
}

#[test]
fn a_tasks_gain_in_points_is_from_its_first_score_to_its_last() {
    let sandbox = contest(&[1], "points = 'score / best / 2'\ntarget = 4");
    solver(&sandbox, "step", "echo $(($b + 1))", "");
    sandbox.write("best/1.t.sol", "1\n");
    sandbox.run("--hours 1 --cores 1").exits(0).prints("Points gained: 0.375\n");
    sandbox
        .write("runner.toml", sandbox.read("runner.toml").replace("score / best", "best / score"));
    sandbox.run("--fresh --solver 'echo 8'").exits(0).warns("a better score fewer points");
}

#[test]
fn on_best_takes_what_is_merged_during_the_run_and_has_it_on_standard_input() {
    let sandbox = contest(&[1, 2], "on_best = 'sh -c \"cat >> sent-{stem}\"'");
    solver(&sandbox, "wait", "until [ $n = 1 -o -e go ]; do sleep 0.05; done; echo 5", "");
    sandbox.write("mate/1.t.sol", "50\n");
    let running = sandbox.start("--cores 2");
    wait_for(|| sandbox.exists("sent-1"));
    sandbox.run("merge mate").exits(0);
    sandbox.write("go", "");
    running.finish().exits(0);
    assert_eq!(sandbox.read("sent-1"), "5\n50\n");
}

#[test]
fn a_solver_with_a_grace_period_earns_what_it_prints_on_sigterm() {
    let sandbox = contest(&[1], "grace_seconds = 30");
    solver(&sandbox, "late", "trap 'sleep 0.3; echo 5; exit' TERM; sleep 600 & wait", "");
    let ran = sandbox.run("--seconds 1 --json").exits(0);
    assert_eq!(
        (&ran.json_of("task")[0]["verdict"], sandbox.read("best/1.t.sol")),
        (&json!("accepted"), "5\n".into())
    );
}

#[test]
fn points_and_a_reference_give_the_same_figures_everywhere() {
    let sandbox =
        contest(&[1, 2], "points = '1000 * N * score / best'\nreference = 'known.csv:UB'");
    sandbox.write("known.csv", "Instance,LB,UB\n1,0,200\n2,0,80\n9,0,5\n");
    solver(&sandbox, "fixed", "echo $V", "params = { V = 50 }");
    sandbox.run("--name old").exits(0).prints("1500 points").prints("+56.25% on average");
    let summary =
        sandbox.run("--name new --set V=100 --json").exits(0).json_of("summary").remove(0);
    assert_eq!(
        (&summary["totals"][0]["total"], &summary["totals"][0]["relative"]),
        (&json!(2500.0), &json!(0.75))
    );
    assert_eq!(summary["reference"], json!({ "tasks": 2, "matched": 1, "mean": 0.125 }));
    assert_eq!(summary["points_gained"], 250 + 1000);
    let scores = sandbox.run("scores --json");
    assert_eq!(column(&scores.json_of("task"), "gap"), [0.5, -0.25]);
    assert_eq!(scores.json_of("total")[0]["points"], 2500.0);
    let totals = sandbox.run("compare old new --json").json_of("pair")[0]["totals"].clone();
    assert_eq!(column(totals.as_array().unwrap(), "total"), [1250.0, 2500.0]);
    assert_eq!(sandbox.run("history --json").json_of("run")[0]["totals"][0]["total"], 1250.0);
}

#[test]
fn a_missing_reference_stops_only_the_commands_that_show_figures() {
    let sandbox = contest(&[1], "reference = 'known.csv'");
    sandbox.write("known.csv", "task,score\n1,9\n");
    sandbox.run("--solver 'echo 5'").exits(0);
    fs::remove_file(sandbox.path("known.csv")).unwrap();
    sandbox.run("zip --output all.zip").exits(0).prints("1 of 1 tasks packed");
    sandbox.run("check 1 best/1.t.sol").exits(0).prints("ok 5");
    let others = ["status", "merge all.zip", "export best --output out", "restore 1", "log last 1"];
    for command in others.into_iter().chain(["pin last", "diff last last"]) {
        sandbox.run(command).exits(0);
    }
    for command in ["scores", "history", "compare last last"] {
        sandbox.run(command).exits(2).warns("reference: known.csv");
    }
}

#[test]
fn a_wrong_key_table_or_formula_has_its_line() {
    for (keys, message) in [
        (
            "points = 'score / bset'",
            "line 10, column 10: `score / bset`, column 9: there is no feature `bset`; did you mean `best`?",
        ),
        ("points = 'score'\ntotal = 'rank'", "line 11, column 9: the key `points`"),
        ("target = '2 *'", "line 10, column 10: `2 *`, column 4"),
        ("reference = 'gone.csv:UB'", "line 10, column 13: reference: gone.csv"),
        ("proved = ''", "line 10, column 10: it matches any output"),
        ("exit_codes = [300]", "line 10"),
        (
            "[kind.k.solvers.a]\ncomand = 'x'",
            "line 11, column 1: unknown field `comand`; did you mean `command`?",
        ),
        (
            "[kind.k.solver.a]\ncommand = 'x'",
            "line 10, column 9: a solver's table is [kind.k.solvers.",
        ),
        ("[kind.k.tasks.'a*']", "the table for some tasks is [kind.k.task."),
        ("[kind.k.task.1.t]", "put a name that has one in quotes"),
        ("[kind.k.solvers]\na = 'x'", "expected a table with the key `command`"),
        (
            "[kind.k.task.a]\non_best = 'x'",
            "line 11, column 1: `on_best` belongs right below [kind.",
        ),
        ("[kind.k.params]\n[kind.k.params]", "line 11, column 9: this table is already declared"),
        ("cores = 2", "line 10, column 1: `cores` belongs at the top"),
        ("on_best = 'echo ${X} %{y} {anser}'", "on_best has no {anser}; did you mean `answer`?"),
        ("on_best = 'echo {best}'", "line 10, column 11: on_best has no {best}"),
        (
            "[kind.k.solvers.a]\ncommand = 'x'\nneeds_best = true",
            "line 11, column 11: with needs_best",
        ),
        (
            "params.BEAM = 1\n[kind.k.task.a]\nparams = { beam = 5 }",
            "line 12, column 12: no parameter is named beam",
        ),
        ("[kind.wrappers]\ngoal = 'min'", "line 11, column 8: wrappers is a built-in kind"),
        ("[kind.wrapers.solvers.a]\ncommand = 'x'", "did you mean `wrappers`?"),
    ] {
        contest(&[1], keys).run("--solver 'echo 1'").exits(2).warns(message);
    }
}

#[test]
fn on_best_is_retried_and_takes_each_latest_best_once() {
    let sandbox = contest(&[1, 2], "on_best = 'sh submit.sh {stem} {answer} {score}'");
    sandbox.write("submit.sh", "echo >> tries; [ $(wc -l < tries) -gt 2 ] || { echo busy >&2; exit 1; }\necho $1 $(cat $2) $3 >> sent");
    solver(&sandbox, "fixed", "echo $((V * n))", "params = { V = 5 }");
    sandbox.run("").exits(0).warns("on_best exited with code 1: busy");
    sandbox.run("--set V=4").exits(0);
    sandbox.write("best/1.t.sol", "2\n");
    sandbox.run("--set V=4").exits(0);
    sandbox.run("--set V=6 --only 2").exits(0);
    let mut sent: Vec<_> = sandbox.read("sent").lines().map(String::from).collect();
    sent.sort();
    assert_eq!(sent, ["1 5 5", "2 10 10", "2 12 12"]);

    sandbox.write("submit.sh", "exit 7");
    sandbox.run("--set V=9").exits(1).prints("Pending for on_best");
    assert_eq!(sandbox.read("best/2.t.sol"), "18\n");
    assert_eq!(
        column(&sandbox.run("status --json").json_of("pending"), "failure"),
        ["on_best exited with code 7"; 2]
    );
}

#[test]
fn after_a_kill_on_best_takes_the_final_best_and_a_slow_one_holds_up_nothing() {
    let sandbox = contest(&[1], "on_best = 'sh submit.sh {score}'\ntarget = 20");
    sandbox.write("submit.sh", "[ -e go ] || { touch held; sleep 600; }; echo $1 >> sent");
    solver(&sandbox, "step", "echo $(($b + 1))", "");
    let running = sandbox.start("--hours 1 --cores 1");
    wait_for(|| {
        sandbox.exists("held")
            && fs::read(sandbox.path("best/1.t.sol")).is_ok_and(|it| it == b"20\n")
    });
    running.signal(Signal::KILL);
    running.finish();
    sandbox.run("status").prints("Pending for on_best");
    sandbox.write("go", "");
    sandbox.run("").exits(0);
    assert_eq!(sandbox.read("sent"), "20\n");
    assert!(sandbox.run("status --json").stdout.is_empty());
}

#[test]
fn a_file_under_the_contests_name_is_a_candidate() {
    let sandbox = contest(&[1, 2], "answer_name = '{stem}.out'");
    solver(&sandbox, "fixed", "echo 50", "");
    sandbox.write("best/1.out", "70\n");
    sandbox.write("best/2.out", "rubbish");
    sandbox.run("export best --output early").exits(1).prints("1 answer");
    sandbox.run("").exits(0);
    sandbox.run("export best --output out").exits(0).prints("2 answers");
    let files = ["best/1.t.sol", "best/2.out", "early/1.out", "out/1.out", "out/2.out"];
    assert_eq!(files.map(|file| sandbox.read(file)), ["70\n", "rubbish", "70\n", "70\n", "50\n"]);
    sandbox.write("out/1.out", "90\n");
    sandbox.write("out/2.out", "10\n");
    sandbox.run("export best --output out").exits(0).warns("it scores 90, which beats the kept");
    assert_eq!([sandbox.read("out/1.out"), sandbox.read("out/2.out")], ["90\n", "50\n"]);
}

#[test]
fn runs_are_compared_as_they_stood_at_a_time() {
    let sandbox = contest(&[1], "progress = '^o (\\d+)'");
    solver(
        &sandbox,
        "slow",
        "echo o $A >&2; echo o 999 >&2; sleep 0.2; echo $B",
        "params = { A = 1, B = 1 }",
    );
    sandbox.run("--name early --set A=60 --set B=70").exits(0);
    sandbox.run("--name late --set A=10 --set B=90").exits(0);
    let curve = sandbox.records("best", "trial")[0]["curve"].as_array().unwrap().clone();
    assert_eq!(curve.iter().map(|point| point[1].clone()).collect::<Vec<_>>(), [60.0, 70.0]);
    // The times are the machine's, so the test sets its own.
    sandbox.edit_store(
        "best",
        "UPDATE trials SET record = json_set(record, '$.curve[0][0]', 1, '$.curve[1][0]', 3)",
    );
    let scores = |at| {
        column(
            &sandbox.run(&format!("compare early late --at {at} --json")).json_of("task"),
            "score",
        )
    };
    assert_eq!(
        [scores(0.5), scores(2.0), scores(3.0)],
        [[json!(null), json!(null)], [json!(60), json!(10)], [json!(70), json!(90)]]
    );
}

#[test]
fn a_task_that_is_read_where_it_lies_may_be_of_any_size() {
    let sandbox = contest(&[], "solver = 'sh -c \"cat {task_path}.hint; wc -c >&2\"'");
    sandbox.write("in/a b.t", "7 ");
    sandbox.write("in/a b.t.hint", "5\n");
    let grow = |bytes| {
        fs::File::options()
            .write(true)
            .open(sandbox.path("in/a b.t"))
            .unwrap()
            .set_len(bytes)
            .unwrap()
    };
    grow(65 << 20);
    sandbox.run("--where N=7").exits(0);
    sandbox.run("log last 'a b'").prints(&(65 << 20).to_string());
    sandbox.run("check 'in/a b.t' 'best/a b.t.sol'").prints("ok 5");
    grow(66 << 20);
    sandbox.run("scores --run last").prints("changed since");
}
