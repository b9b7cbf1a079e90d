//! `runner tune`, on a stand-in solver.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{Ran, Running, Sandbox, wait_for};

const KEYS: &str = "invalid = 'Score = 0\\b'\ngoal = 'min'\n[kind.ahc.params]\n\
    STEP = { default = 90, min = 0, max = 100 }\n\
    MOVE = { default = 'swap', values = ['swap', \"it's $(x)\", 'crash', 'wrong'] }\n\
    IDLE = { default = 0.01, min = 0.001, max = 1.0, log = true }\n\
    NOTE = 'never tuned'";

/// Its cost is least at a step of 30 and with the second move. It logs each call, and holds the
/// calls from the 25th on for as long as there is a file `hold`.
const SOLVER: &str = r#"read size; echo "$STEP $NOTE" >> calls
if [ -e hold ] && [ $(wc -l < calls) -ge 25 ]; then touch held; while [ -e hold ]; do sleep 0.02; done; fi
case $MOVE in crash) exit 3 ;; wrong) echo no; exit ;; swap) extra=900 ;; *) extra=0 ;; esac
echo $((size * (10000 + extra + (STEP - 30) * (STEP - 30))))"#;

fn contest() -> Sandbox {
    let sandbox = Sandbox::with_heuristic_contest(&["1", "20", "300"], KEYS);
    sandbox.write("solver.sh", SOLVER);
    sandbox
}

fn tuned(ran: Ran) -> Value {
    let last = ran.exits(0).json().pop().unwrap();
    assert_eq!(last["type"], "tuned", "{last}");
    last
}

/// A tuning whose solver is waiting, after 24 calls.
fn held(sandbox: &Sandbox, arguments: &str) -> Running {
    sandbox.write("hold", "");
    let running = sandbox.start(arguments);
    wait_for(|| sandbox.exists("held") && sandbox.records("best", "tuning trial").len() == 24);
    running
}

fn release(sandbox: &Sandbox) {
    fs::remove_file(sandbox.path("hold")).unwrap();
}

#[test]
fn a_tuning_avoids_failures_beats_the_defaults_and_keeps_better_answers() {
    let sandbox = contest();
    let tuned = tuned(sandbox.run("tune --runs 120 --seed 1 --cores 2 --json"));
    assert_eq!((&tuned["runs"], &tuned["gain_shown"]), (&json!(120), &json!(true)), "{tuned}");
    assert_eq!(sandbox.read("calls").lines().count(), 120);
    assert!((25..=35).contains(&tuned["params"]["STEP"].as_i64().unwrap()), "{tuned}");
    assert_eq!(tuned["params"]["MOVE"], "it's $(x)");
    assert!(tuned["params"]["IDLE"].is_f64() && tuned["params"]["NOTE"].is_null(), "{tuned}");
    assert!(tuned["failed"].as_u64().unwrap() < 40, "{tuned}");
    assert!(tuned["importance"]["IDLE"].as_f64().unwrap() < 0.05, "{tuned}");

    let trials = sandbox.records("best", "tuning trial");
    let scores =
        trials.iter().filter(|it| it["task"] == "0.txt").filter_map(|it| it["score"].as_f64());
    assert_eq!(sandbox.read("best/0.txt.sol").trim().parse().ok(), scores.reduce(f64::min));

    let run = sandbox.run(&format!("--json {}", tuned["set"].as_str().unwrap())).exits(0);
    assert_eq!(run.json_of("start")[0]["params"]["MOVE"], "it's $(x)");
}

#[test]
fn its_words_give_the_interval_the_importance_and_the_set_line_with_what_was_pinned() {
    let sandbox = contest();
    let ran = sandbox.run("tune --runs 60 --seed 1 --cores 1 --set MOVE=swap --set NOTE=hi");
    let ran = ran.exits(0).warns("Tuning STEP, IDLE on 3 tasks").prints("% interval +");
    let ran = ran.prints("importance").prints("It beats the defaults");
    let last = ran.stdout.lines().last().unwrap();
    assert!(
        last.starts_with("--set IDLE=")
            && last.contains(" --set MOVE=swap --set NOTE=hi --set STEP=")
    );
    assert!(sandbox.read("calls").lines().all(|call| call.ends_with(" hi")));
}

#[test]
fn parameters_that_do_nothing_leave_the_defaults() {
    let sandbox = contest();
    let ran = sandbox.run("tune --runs 30 --set MOVE=swap --set STEP=5").exits(0);
    ran.prints("none seen").prints("No gain is shown. Keep the defaults:\n--set IDLE=0.01 ");
}

#[test]
fn a_tuning_is_one_entry_in_the_history_and_no_run_to_compare() {
    let sandbox = contest();
    sandbox.run("--name plain").exits(0);
    sandbox.run("tune --runs 30 --name search --set MOVE=swap").exits(0);
    let history = sandbox.run("history --json").json_of("run");
    assert_eq!(history.len(), 2);
    assert_eq!((&history[1]["tuned"]["runs"], &history[1]["totals"]), (&json!(30), &json!([])));
    sandbox.run("history").prints("=> --set IDLE=");
    sandbox.run("compare plain search").exits(2).warns("search is a tuning");
    let [by_name, as_last] =
        ["plain", "last"].map(|name| sandbox.run(&format!("compare best {name}")).exits(0));
    assert_eq!(
        as_last.stdout.split_whitespace().count(),
        by_name.stdout.split_whitespace().count()
    );
}

#[test]
fn the_same_command_carries_on_after_a_stop_or_a_kill() {
    for signal in [Signal::TERM, Signal::KILL] {
        let (sandbox, command) = (contest(), "tune --runs 40 --cores 1 --json");
        let running = held(&sandbox, command);
        sandbox.run(command).exits(2).warns("already running");
        running.signal(signal);
        let stopped = running.finish();
        if signal == Signal::TERM {
            assert_eq!(stopped.exits(143).json_of("stopped")[0]["runs"], 24);
        }
        release(&sandbox);
        assert_eq!(tuned(sandbox.run(command).warns("after 24 runs"))["runs"], 40);
        // The call that was cut short is made up for.
        assert_eq!(sandbox.read("calls").lines().count(), 41);
        let history = sandbox.run("history --json").json_of("run");
        assert_eq!((history.len(), &history[0]["state"]), (1, &json!("finished")));

        sandbox.run(command).exits(0);
        assert_eq!(sandbox.records("best", "tuned").len(), 2);
    }
}

#[test]
fn a_changed_solver_starts_afresh() {
    let (sandbox, command) = (contest(), "tune --runs 30 --cores 1");
    let running = held(&sandbox, command);
    running.signal(Signal::TERM);
    running.finish().prints("the same command carries on");
    release(&sandbox);
    sandbox.solve_with(&SOLVER.replace("900", "800"), command).exits(0).warns("Starting afresh");
    assert_eq!(sandbox.records("best", "tuning trial").len(), 24 + 30);
}

#[test]
fn a_tuning_by_the_clock_ends_by_itself() {
    let sandbox = contest();
    let tuned = tuned(sandbox.run("tune --hours 0.001 --json --set MOVE=swap"));
    assert_eq!(tuned["runs"], sandbox.records("best", "tuning trial").len());
    assert_eq!(tuned["failed"], 0);
}

#[test]
fn a_solver_that_never_scores_fails_the_tuning() {
    let ran = contest().solve_with("echo broken >&2; exit 1", "tune --runs 6 --seconds 20");
    let ran = ran.exits(1).warns("broken").warns("no run scored");
    ran.warns("repeat: runner ").warns(" --seconds 20 --cores 1 --set ");
}

#[test]
fn what_cannot_be_tuned_is_refused_before_any_run() {
    let sandbox = contest();
    for (flags, cause) in [
        ("", "--runs <N>|--hours <H>|--until <HH:MM>"),
        ("--apply", "no tuning of these tasks has finished"),
        ("--apply --by N", "--runs <N>|--hours <H>|--until <HH:MM>"),
        ("--runs 0", "0 is not in"),
        ("--runs 9 --hours 1", "cannot be used with"),
        ("--runs 9 --work 5", "cannot be used with"),
        ("--runs 9 --set STEP=1,2", "only a plain run takes a list"),
        ("--runs 9 --set STEB=1", "did you mean `STEP`?"),
        ("--runs 9 --set STEP=1 --set MOVE=swap --set IDLE=1", "pinned every parameter"),
        ("--runs 9 --only nothing", "no task matches"),
    ] {
        sandbox.run(&format!("tune {flags}")).exits(2).warns(cause);
    }
    sandbox.write("in/hall.maze", "#####\nS   E\n#####\n");
    sandbox.run("tune --runs 9").exits(2).warns("one kind, and here are ahc, maze");
    sandbox.run("tune --runs 9 --only '*.maze'").exits(2).warns("maze has no parameters");
    assert!(!sandbox.exists("calls") && sandbox.records("best", "run").is_empty());

    let bare = Sandbox::with_heuristic_contest(&["1"], "goal = 'min'\nparams.FREE = 1");
    bare.solve_with("echo 1", "tune --runs 9").exits(2).warns("no parameter has a range or values");
}

const SIZED_KEYS: &str = "goal = 'min'\nfeatures = 'N'\n[kind.ahc.params]\n\
    STEP = { default = 140, min = 0, max = 140 }  # the stride\n";

/// Its cost is least at a step of 20 + 2 N. It reports twice N as D, and logs each call. From the
/// call whose number is in the file `hold`, it waits for that file to go.
const SIZED_SOLVER: &str = r#"read N; echo "$N $STEP" >> calls; echo "[DATA] D = $((2 * N))" >&2
if [ -e hold ] && [ $(wc -l < calls) -ge $(cat hold) ]; then touch held; while [ -e hold ]; do sleep 0.02; done; fi
echo $((10000 + (STEP - 20 - 2 * N) * (STEP - 20 - 2 * N)))"#;

fn sized_contest(keys: &str) -> Sandbox {
    let sandbox = Sandbox::with_heuristic_contest(&["1", "7", "10", "13", "17"], keys);
    sandbox.write("solver.sh", SIZED_SOLVER);
    sandbox
}

/// Each different call from number `first` on, as N and the step.
fn calls_from(sandbox: &Sandbox, first: usize) -> BTreeSet<[i64; 2]> {
    let call =
        |line: &str| line.split_once(' ').map(|(n, it)| [n, it].map(|it| it.parse().unwrap()));
    sandbox.read("calls").lines().skip(first).filter_map(call).collect()
}

#[test]
fn the_expression_that_is_raced_across_a_stop_is_the_one_that_is_printed_and_applied() {
    let (sandbox, command) =
        (sized_contest(SIZED_KEYS), "tune --by N --runs 80 --seed 1 --cores 1");
    sandbox.write("hold", "66");
    let running = sandbox.start(&format!("{command} --apply"));
    wait_for(|| sandbox.exists("held") && sandbox.records("best", "tuning trial").len() == 65);
    running.signal(Signal::TERM);
    running.finish().exits(143);
    release(&sandbox);
    let before = sandbox.read("runner.toml");
    assert!(before.contains("default = 140"));

    let ran = sandbox.run(command).exits(0).warns("STEP by N").warns("after 65 runs");
    let ran = ran.prints("STEP = std::llround(std::clamp(").prints("let STEP: i64 = ");
    let tuned = sandbox.run("history --json").json_of("run")[0]["tuned"].clone();
    let expression = tuned["params"]["STEP"].as_str().unwrap();
    ran.prints(&format!("Use:\n--set STEP='{expression}'"));
    let trials = sandbox.records("best", "tuning trial");
    let raced: Vec<_> = trials.iter().filter(|it| it["role"] == "challenger").collect();
    assert!(raced.len() == 10 && raced.iter().all(|it| it["params"]["STEP"] == expression));
    let mut steps = calls_from(&sandbox, 60);
    steps.retain(|[_, step]| *step != 140);
    assert!(steps.iter().all(|[n, step]| (step - 20 - 2 * n).abs() <= 3), "{steps:?}");

    let applied = sandbox.run("tune --apply --json").exits(0).json_of("applied");
    assert_eq!(applied[0]["params"], tuned["params"]);
    let written = format!("default = \"{expression}\"");
    assert_eq!(sandbox.read("runner.toml"), before.replace("default = 140", &written));
    sandbox.run("tune --apply").exits(0).warns("already has");
    sandbox.run("").exits(0);
    assert_eq!(calls_from(&sandbox, 81), steps);
    sandbox.run("report --output pages").exits(0);
}

#[test]
fn a_feature_that_the_solver_reports_is_known_after_a_run() {
    let sandbox = sized_contest(SIZED_KEYS);
    sandbox.run("tune --runs 9 --by D").exits(2).warns("[DATA] line is known once");
    sandbox.run("--range 0..4").exits(0);
    sandbox.run("tune --runs 9 --by D").exits(2).warns("4.txt has no feature `D`");
    sandbox.run("").exits(0);
    let tuned = tuned(sandbox.run("tune --runs 80 --seed 1 --cores 1 --json --by 'max(D, 1)'"));
    assert!(tuned["params"]["STEP"].as_str().unwrap().contains("max(D, 1)"), "{tuned}");
    assert_eq!((&tuned["failed"], &tuned["gain_shown"]), (&json!(0), &json!(true)));
    let calls = sandbox.read("calls");
    for (by, cause) in [
        ("NN", "did you mean `N`?"),
        (
            "2 * log(NN)",
            "--by: `2 * log(NN)`, column 9: no task has a feature `NN`; did you mean `N`?",
        ),
        ("N,", "column 1: expected a number"),
        ("1/(N-7)", "no finite number on 1.txt"),
        ("N,D,N+1,N+2,N+3", "limit of 4 features"),
    ] {
        sandbox.run(&format!("tune --runs 9 --by '{by}'")).exits(2).warns(cause);
    }
    assert_eq!(sandbox.read("calls"), calls);
}

#[test]
fn defaults_that_are_expressions_are_raced_and_stay_if_they_win() {
    let sandbox = sized_contest(&SIZED_KEYS.replacen("140", "'20 + 2 * N'", 1));
    let before = sandbox.read("runner.toml");
    let ran = sandbox.run("tune --runs 40 --seed 1 --cores 1 --apply").exits(0);
    ran.prints("Keep the defaults:\n--set STEP='20 + 2 * N'").warns("runner.toml is unchanged");
    assert!(calls_from(&sandbox, 30).is_superset(&[[1, 22], [7, 34], [17, 54]].into()));
    sandbox.run("tune --apply").exits(0).warns("keeps the defaults");
    assert_eq!(sandbox.read("runner.toml"), before);
}

#[test]
fn applying_follows_a_link_and_keeps_what_was_edited_meanwhile() {
    for (old, new, code) in
        [("the stride", "a later note", 0), ("default = 140", "default = 80", 1)]
    {
        let sandbox = sized_contest(SIZED_KEYS);
        let [link, real] = ["runner.toml", "real.toml"].map(|name| sandbox.path(name));
        fs::rename(&link, &real).unwrap();
        symlink("real.toml", &link).unwrap();
        sandbox.write("hold", "1");
        let running = sandbox.start("tune --runs 80 --seed 1 --cores 1 --by N --apply --json");
        wait_for(|| sandbox.exists("held"));
        let edited = sandbox.read("real.toml").replace(old, new);
        fs::write(&real, &edited).unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        release(&sandbox);
        let tuned = running.finish().exits(code).json().pop().unwrap();
        let written = format!("default = {}", tuned["params"]["STEP"]);
        assert_eq!(sandbox.read("real.toml"), edited.replace("default = 140", &written));
        assert!(
            link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640
        );
    }
}

#[test]
fn each_default_is_written_where_its_parameter_is_declared() {
    let sandbox = sized_contest(SIZED_KEYS);
    let config = |[shared, own]: [&str; 2]| {
        format!(
            "directory = 'in'\n[kind.k]\ntasks = '*.txt'\ngoal = 'min'\nscore = '(\\d+)'\n\
            [kind.k.params]\nSTEP = {{ default = 99, min = 0, max = 140 }}  # hidden\n\
            MOVE = {{ default = {shared}, values = [0, 1] }}  # shared\n\
            [kind.k.solvers.'a+']\ncommand = 'sh cost.sh'\n\
            params.STEP = {{ default = {own}, values = [5, 140] }}  # its own\n\
            [kind.k.solvers.b]\ncommand = 'sh cost.sh'\n\
            params.STEP = {{ default = 140, values = [5, 140] }}\n\
            [kind.k.task.1]\nparams.MOVE = 1\n"
        )
    };
    sandbox.write("in/1.txt", "1");
    sandbox.write("cost.sh", "echo $((1000 + STEP + 100 * MOVE)) | tee /dev/stderr");
    sandbox.write("runner.toml", config(["1", "140"]));
    sandbox.run("tune --runs 40 --apply").exits(2).warns("choose with --solver NAME");
    let ran = sandbox.run("tune --runs 40 --seed 1 --cores 1 --solver a+").exits(0);
    ran.warns("ignore this table's MOVE");
    sandbox.run("tune --apply").exits(0).warns("Wrote MOVE, STEP");
    assert_eq!(sandbox.read("runner.toml"), config(["0", "5"]));

    let renamed = config(["1", "140"]).replace("'a+'", "c");
    sandbox.write("runner.toml", &renamed);
    sandbox.run("tune --apply").exits(2).warns("[kind.k.solvers.a+.params]: STEP: it is no longer");
    assert_eq!(sandbox.read("runner.toml"), renamed);
}
