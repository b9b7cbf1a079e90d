//! The key `tester`, and what a command is told of its trial.

use serde_json::Value;

use crate::common::Sandbox;

/// Tells the solver the task, and passes on its reply, but not its exit code.
const PATIENT: &str = "reply=$(\"$1\"); echo $reply; echo Score = $reply >&2";
/// Sets `reply`, and leaves the solver running with its input open.
const ONE_LINE: &str = "mkfifo to from; \"$1\" < to > from & exec 3> to 4< from; rm to from; read reply <&4; echo $reply";

fn contest(tester: &str) -> Sandbox {
    let keys = "goal = 'max'\ninvalid = '^Score = 0$'\ntester = 'sh tester.sh'\nseconds = 60";
    let sandbox = Sandbox::with_heuristic_contest(&["5"], keys);
    sandbox.write("tester.sh", tester);
    sandbox
}

fn task_of(sandbox: &Sandbox, solver: &str, flags: &str) -> Value {
    let ran = sandbox.solve_with(solver, &format!("--json --fresh {flags}"));
    ran.json_of("task").pop().unwrap_or_else(|| panic!("{ran:?}"))
}

#[test]
fn a_crash_is_the_solvers_only_if_the_tester_did_not_cause_it() {
    let (kills, leaves) = (format!("{ONE_LINE}; kill -9 $!; wait"), ONE_LINE);
    let (rejects, fails) = (format!("{kills}; echo Score = 0 >&2"), format!("{leaves}; exit 1"));
    let fails_at_the_end = "echo 7; read more; sleep 0.3; exit 3";
    for (tester, solver, verdict) in [
        (PATIENT, "cat", "accepted"),
        (PATIENT, "echo Score = 0 >&2; cat", "accepted"),
        (PATIENT, "cat; exit 3", "crashed"),
        (PATIENT, "kill -SEGV $$", "crashed"),
        (leaves, fails_at_the_end, "crashed"),
        (&kills, "echo 7; sleep 600", "accepted"),
        (&rejects, "echo 7; read more; exit 3", "invalid"),
        (&fails, fails_at_the_end, "invalid"),
        ("\"$1\"; \"$1\" < /dev/null", "read n && echo $n", "crashed"),
        ("echo Usage >&2", "cat", "invalid"),
    ] {
        let task = task_of(&contest(tester), solver, "");
        assert_eq!(task["verdict"], verdict, "{tester} with {solver}: {task}");
    }
}

#[test]
fn the_limits_hold_the_solver_and_not_its_tester() {
    let large = "x=$(head -c 30000000 /dev/zero | tr '\\0' x)";
    let sandbox = contest(&format!("{large}; sleep 2.2; {PATIENT}"));
    let task = task_of(&sandbox, "cat", "--seconds 2 --memory-mb 20");
    assert_eq!(task["verdict"], "accepted", "{task}");
    sandbox.write("tester.sh", PATIENT);
    assert_eq!(task_of(&sandbox, large, "--memory-mb 20")["verdict"], "over_memory");
    assert_eq!(task_of(&sandbox, "sleep 600", "--seconds 0.1")["verdict"], "over_time");

    sandbox.reconfigure("seconds = 60", "seconds = 60\njudge_seconds = 2");
    assert_eq!(task_of(&sandbox, "sleep 2.2; cat", "")["verdict"], "accepted");
    sandbox.write("tester.sh", format!("{PATIENT}; sleep 600"));
    assert_eq!(task_of(&sandbox, "cat", "")["verdict"], "unjudged");
}

#[test]
fn a_tester_may_take_the_solver_anywhere_and_print_the_only_score() {
    let sandbox = contest("echo Score = $(echo $4 | $2)");
    sandbox.reconfigure("sh tester.sh", "sh tester.sh -exec {solver} -seed {stem}");
    sandbox.reconfigure("judge =", "sources = ['solver.sh']\n# judge =");
    let solver = "echo 'exit 9' > solver.sh; echo Score = 1 >&2; read n; echo $((n + 4))";
    sandbox.solve_with(solver, "--repeat 2 --cores 1").exits(0).prints("2 accepted");
    assert_eq!(sandbox.read("best/0.txt.sol"), "Score = 4\n");
    sandbox.run("log last 0").exits(0).prints("Score = 1");

    sandbox.write("solver.sh", "exec ./absent");
    sandbox.run("").exits(2).warns("the solver cannot start");
    sandbox.reconfigure("sh tester.sh", "./absent");
    sandbox.run("").exits(2).warns("the tester cannot start");
}

#[test]
fn a_tasks_name_stays_text_in_a_script() {
    let sandbox = Sandbox::with_heuristic_contest(&[], "goal = 'max'");
    let stem = "a  b'\"$(touch ran)`touch ran`;*";
    sandbox.write(&format!("in/{stem}.txt"), "5\n");
    let script = "name=own; printf '%s\\n' {stem} \"<{name}>\" '<{stem}>' \"$(echo {stem})\" ${name} \
                  \"$1\" > told; [ $RUNNER_SEED/$RUNNER_SECONDS = {seed}/7 ] && cat $RUNNER_TASK";
    let solver = shell_words::join(["sh", "-c", script, "-", "{name}"]);
    sandbox.run(&shell_words::join(["--seconds", "7", "--solver", &solver])).exits(0);
    let expected = format!("{stem}\n<{stem}.txt>\n<{stem}>\n{stem}\nown\n{stem}.txt\n");
    assert_eq!(sandbox.read("told"), expected);
    assert!(!sandbox.exists("ran"));
}
