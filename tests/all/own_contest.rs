//! Kinds from `runner.toml`.

use crate::common::{HONEST_JUDGE, Sandbox, in_repository};

#[test]
fn the_highest_or_the_lowest_score_is_kept() {
    for (goal, best) in [("max", "10"), ("min", "-2.5")] {
        let sandbox = Sandbox::with_contest(goal);
        sandbox.write("judge.sh", format!("echo 'Score = 0'; {HONEST_JUDGE}"));
        for answer in ["9.5", "10", "-2.5", "3"] {
            sandbox.offer(answer).exits(0);
        }
        assert_eq!(sandbox.read("work/a.in.sol"), best);
        sandbox.run("check work/a.in work/a.in.sol").exits(0).prints(&format!("ok {best}\n"));
        sandbox.run("scores --directory work").exits(0).prints(&format!("total {best}\n"));
        assert_eq!(sandbox.run("solve work/a.in").exits(0).stdout, "3");
    }
}

#[test]
fn a_failing_exit_or_no_finite_score_means_invalid() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("answer", "1");
    for (judge, reason) in [
        ("echo 'Score = 5'; echo too long >&2; exit 1", "the judge exited with code 1: too long"),
        ("echo fine", "the judge gave no score: fine"),
        ("echo 'Score = NaN'", "the judge's score NaN is not a finite number"),
    ] {
        sandbox.write("judge.sh", judge);
        sandbox.run("check work/a.in answer").exits(1).prints(&format!("invalid: {reason}"));
    }
    sandbox.write("judge.sh", "echo 'Score = 5' >&2");
    sandbox.run("check work/a.in answer").exits(0).prints("ok 5");
}

#[test]
fn a_judge_that_crashes_or_hangs_on_the_kept_answer_never_costs_it() {
    for fault in ["kill -SEGV $$", "sleep 600"] {
        let sandbox = Sandbox::with_contest("max");
        sandbox.offer("10").exits(0);
        if fault == "sleep 600" {
            sandbox.write("runner.toml", sandbox.read("runner.toml") + "judge_seconds = 0.2");
        }
        sandbox.write("judge.sh", format!("if grep -q 10 $1; then {fault}; fi; {HONEST_JUDGE}"));
        sandbox.offer("3").exits(1).warns("work/a.in.sol: the judge");
        assert_eq!(sandbox.read("work/a.in.sol"), "10", "{fault}");
    }
}

#[test]
fn an_answer_that_a_faulty_judge_rejects_returns_when_the_judge_is_mended() {
    for fault in ["exit 1", "exit 0"] {
        let sandbox = Sandbox::with_contest("max");
        sandbox.offer("10").exits(0);
        sandbox.write("judge.sh", format!("if grep -q 10 $1; then {fault}; fi; {HONEST_JUDGE}"));
        sandbox.offer("3").warns("runner restore TASK --answer");
        sandbox.write("judge.sh", HONEST_JUDGE);
        sandbox.offer("3").exits(0);
        assert_eq!(sandbox.read("work/a.in.sol"), "10", "{fault}");
    }
}

#[test]
fn a_new_answer_on_which_the_judge_crashes_is_archived() {
    let sandbox = Sandbox::with_contest("max");
    sandbox.write("judge.sh", "kill -ABRT $$");
    sandbox.offer("10").exits(1).prints("the judge was killed by SIGABRT");
    sandbox.write("judge.sh", HONEST_JUDGE);
    sandbox.offer("3").exits(0);
    assert_eq!(sandbox.read("work/a.in.sol"), "10");
}

#[test]
fn a_faulty_configuration_is_refused_with_its_place() {
    for (good, bad, cause) in [
        ("\"max\"", "\"most\"", "line 6, column 8"),
        ("solver", "solvr", "line 3, column 1: unknown field `solvr`"),
        ("(\\S+)", "(\\S+", "line 5, column 9: not a regular expression"),
        (" {answer}", "", "line 4, column 9: the judge's command needs {answer}"),
        ("kind.guess", "kind.maze", "line 2, column 9: maze is a built-in kind"),
        ("sh judge.sh", "./absent", "the judge cannot start: ./absent"),
        ("solver =", "# solver =", "names no solver; pass --solver"),
    ] {
        let sandbox = Sandbox::with_contest("max");
        sandbox.write("runner.toml", sandbox.read("runner.toml").replace(good, bad));
        sandbox.offer("1").exits(2).warns(cause);
    }
}

#[test]
fn a_configuration_saved_on_windows_reads_the_same() {
    let sandbox = Sandbox::with_contest("max");
    let text = format!("\u{FEFF}{}", sandbox.read("runner.toml").replace('\n', "\r\n"));
    sandbox
        .write("runner.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.offer("1").exits(0).prints("1 new");
}

#[test]
fn a_configuration_inside_the_task_folder_is_never_read() {
    let sandbox = Sandbox::with_contest("max");
    std::fs::rename(sandbox.path("runner.toml"), sandbox.path("work/runner.toml")).unwrap();
    sandbox.offer("1").exits(0).warns("no task to solve").prints("Passed over: 2 files");
}

#[test]
fn the_example_contest_works_from_any_folder() {
    if which::which("python3").is_err() {
        return eprintln!("skipped: the example needs python3");
    }
    let sandbox = Sandbox::new();
    let example = in_repository("examples/salesman");
    sandbox.write("work/square.tsp", "0 0\n1 1\n0 1\n1 0\n");
    let config = shell_words::quote(example.join("runner.toml").to_str().unwrap()).into_owned();
    sandbox.run(&format!("--directory work --config {config}")).exits(0);
    sandbox
        .run(&format!("check work/square.tsp work/square.tsp.sol --config {config}"))
        .prints("ok 4");
}
