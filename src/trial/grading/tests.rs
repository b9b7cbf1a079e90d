//! Grades made-up exits of a solver, so that no test waits for a limit.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::process::Usage;
use crate::tasks::Kinds;

/// A mine whose shortest answer is `DDDD`. Each further `Z` adds a step.
const CORRIDOR: &str = "(0,0),(6,0),(6,1),(0,1)#(0,0)##";
const LIMIT: Duration = Duration::from_secs(2);
/// A kind without a judge, in which a program's `Score = N` is believed.
const UNCHECKED: &str = "[kind.own]\ntasks = '*.desc'\nscore = 'Score = (\\S+)'\ngoal = 'min'\n";

struct Case {
    _folder: TempDir,
    task: OpenTask,
    command: CommandLine,
    memory_limit: Option<u64>,
    stop: Cancel,
}

impl Case {
    fn new(config: &str, command: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let (file, path) = (folder.path().join("runner.toml"), folder.path().join("a.desc"));
        fs::write(&file, config).unwrap();
        let kind = Kinds::load(Some(&file)).unwrap().detect(&path, CORRIDOR.as_bytes()).unwrap();
        Self {
            task: OpenTask::new(&path, kind, CORRIDOR.as_bytes(), "").unwrap(),
            command: CommandLine::parse(command, None).unwrap(),
            memory_limit: None,
            stop: Cancel::default(),
            _folder: folder,
        }
    }

    /// `earlier` is an answer that was judged while the solver ran.
    fn grade_after(&self, earlier: Option<&str>, outcome: Outcome) -> TrialResult {
        let Self { task, command, memory_limit, stop, .. } = self;
        let (known, limit, budget) = (None, LIMIT, 64 << 20);
        let rules =
            Rules { task, command, known, limit, memory_limit: *memory_limit, budget, stop };
        grade(&rules, outcome, earlier.map(|answer| Judged::by(task, answer.as_bytes())))
    }

    fn grade(&self, outcome: Outcome) -> TrialResult {
        self.grade_after(None, outcome)
    }
}

fn exit(cause: Cause, errors: &str) -> Exit {
    let (output, progress, usage) = (Vec::new(), Vec::new(), Usage::default());
    Exit { cause, output, errors: errors.into(), usage, progress }
}

fn saying(cause: Cause, answer: &str, errors: &str) -> Outcome {
    Outcome { exit: exit(cause, errors), tester: None, answer: Ok(answer.into()), scores: vec![] }
}

fn ended(cause: Cause, answer: &str) -> Outcome {
    saying(cause, answer, "")
}

/// The verdict, and the score of the answer that may be kept.
fn earned(result: &TrialResult) -> (Verdict, Option<f64>) {
    let entry = result.found.as_ref().and_then(Judged::entry);
    (result.verdict.unwrap(), entry.and_then(|entry| entry.score.value()))
}

#[track_caller]
fn assert_fails(result: &TrialResult, text: &str) {
    let failure = result.failure.as_deref().unwrap_or_default();
    assert!(failure.contains(text), "{failure:?} lacks {text:?}");
}

#[test]
fn each_ending_has_its_verdict_and_a_valid_answer_survives_a_crash() {
    let case = Case::new("", "solver");
    for (cause, answer, expected, failure) in [
        (Cause::Exited(0), "DDDD", (Verdict::Accepted, Some(4.0)), None),
        (Cause::Exited(0), "DD", (Verdict::Invalid, None), Some("invalid answer: ")),
        (Cause::Exited(0), "", (Verdict::Invalid, None), Some("gave no answer")),
        (Cause::Exited(3), "DDDD", (Verdict::Crashed, Some(4.0)), Some("code 3")),
        (Cause::Exited(3), "", (Verdict::Crashed, None), Some("code 3")),
        (Cause::TooMuchOutput, "DDDD", (Verdict::Crashed, None), Some("the solver")),
        (Cause::OverTime, "DDDD", (Verdict::OverTime, Some(4.0)), None),
        (Cause::OverTime, "DD", (Verdict::OverTime, None), Some("at the time limit")),
        (Cause::OverTime, "", (Verdict::OverTime, None), Some("without an answer")),
    ] {
        let result = case.grade(ended(cause, answer));
        assert_eq!(earned(&result), expected, "{cause:?} with {answer:?}");
        match failure {
            Some(text) => assert_fails(&result, text),
            None => assert_eq!(result.failure, None, "{cause:?} with {answer:?}"),
        }
    }
}

#[test]
fn what_a_late_answer_earns_depends_on_the_command_and_the_keys() {
    let (accepted, late) = ((Verdict::Accepted, Some(4.0)), (Verdict::OverTime, Some(4.0)));
    let discarded = (Verdict::OverTime, None);
    for (keys, command, if_stopped, if_just_late) in [
        ("", "solver", late, late),
        ("", "solver {seconds}", late, accepted),
        ("", "solver {answer}", accepted, accepted),
        ("grace_seconds = 1", "solver", accepted, accepted),
        ("over_time = 'judge'", "solver", accepted, accepted),
        ("over_time = 'fail'", "solver {seconds} {answer}", discarded, discarded),
    ] {
        let case = Case::new(&format!("[kind.wrappers]\n{keys}"), command);
        let after = |cause, wall| {
            let mut outcome = ended(cause, "DDDD");
            outcome.exit.usage.wall = wall;
            earned(&case.grade(outcome))
        };
        let just_late = LIMIT + Duration::from_millis(1);
        assert_eq!(after(Cause::Exited(0), LIMIT), accepted, "{keys} {command}");
        assert_eq!(after(Cause::Exited(0), just_late), if_just_late, "{keys} {command}");
        assert_eq!(after(Cause::OverTime, just_late), if_stopped, "{keys} {command}");
    }
}

#[test]
fn the_best_answer_counts_and_a_half_written_last_one_is_a_fault_only_after_a_normal_exit() {
    let case = Case::new("", "solver {answer}");
    let after = |cause, last| case.grade_after(Some("ZDDDD"), ended(cause, last));
    assert_eq!(earned(&after(Cause::Exited(0), "DDDD")), (Verdict::Accepted, Some(4.0)));
    assert_eq!(earned(&after(Cause::Exited(0), "ZZDDDD")), (Verdict::Accepted, Some(5.0)));
    assert_eq!(earned(&after(Cause::OverTime, "DD")), (Verdict::Accepted, Some(5.0)));
    let finished = after(Cause::Exited(0), "DD");
    assert_eq!(earned(&finished), (Verdict::Invalid, Some(5.0)));
    assert_eq!(&finished.refused.unwrap().bytes()[..], b"DD");
}

#[test]
fn only_a_stated_memory_limit_discards_the_answer() {
    let mut case = Case::new("", "solver");
    let over_budget = case.grade(ended(Cause::OverMemory, "DDDD"));
    assert_eq!(earned(&over_budget), (Verdict::OverMemory, Some(4.0)));
    assert!(over_budget.has_passed_the_budget);
    assert_fails(&over_budget, "the run's 64 MB");
    case.memory_limit = Some(8 << 20);
    let over_limit = case.grade(ended(Cause::OverMemory, "DDDD"));
    assert_eq!(earned(&over_limit), (Verdict::OverMemory, None));
    assert!(!over_limit.has_passed_the_budget);
    assert_fails(&over_limit, "its limit of 8 MB");
}

#[test]
fn a_solver_that_is_stopped_with_the_run_has_not_failed() {
    let case = Case::new("", "solver");
    case.stop.cancel();
    for cause in [Cause::Stopped, Cause::Signalled(2)] {
        let result = case.grade(ended(cause, "DD"));
        assert_eq!((result.ending, result.failure), (Ending::Cancelled, None), "{cause:?}");
    }
}

#[test]
fn a_proof_needs_a_valid_last_answer_that_no_earlier_one_beats() {
    let case = Case::new("[kind.wrappers]\nproved = 'OPTIMAL'", "solver {answer}");
    let claims = |earlier, cause, answer, errors| {
        case.grade_after(earlier, saying(cause, answer, errors)).claims_proof
    };
    assert!(claims(Some("ZDDDD"), Cause::Exited(0), "DDDD", "OPTIMAL"));
    assert!(!claims(None, Cause::Exited(0), "DDDD", "done"));
    assert!(!claims(None, Cause::Exited(0), "DD", "OPTIMAL"));
    assert!(!claims(None, Cause::Exited(1), "DDDD", "OPTIMAL"));
    assert!(!claims(Some("DDDD"), Cause::Exited(0), "ZDDDD", "OPTIMAL"));
}

#[test]
fn without_a_judge_a_claimed_score_counts_only_after_a_normal_exit() {
    let case = Case::new(UNCHECKED, "solver");
    let claiming = |cause| earned(&case.grade(saying(cause, "text", "Score = 7")));
    assert_eq!(claiming(Cause::Exited(0)), (Verdict::Accepted, Some(7.0)));
    assert_eq!(claiming(Cause::Exited(1)), (Verdict::Crashed, None));
    assert_eq!(claiming(Cause::OverTime), (Verdict::OverTime, None));
}

#[test]
fn a_solver_that_fails_after_its_tester_has_rejected_it_is_invalid_and_not_crashed() {
    let case = Case::new(&format!("{UNCHECKED}tester = 'tester'"), "solver");
    let verdict = |code, has_ended_first| {
        let exit = exit(Cause::Exited(code), "Score = 7");
        let tester = Some(TesterExit { exit, has_started_solver: true, has_ended_first });
        earned(&case.grade(Outcome { tester, ..ended(Cause::Signalled(13), "text") })).0
    };
    assert_eq!(verdict(1, true), Verdict::Invalid);
    assert_eq!(verdict(1, false), Verdict::Crashed);
    assert_eq!(verdict(0, true), Verdict::Crashed);
}

#[test]
fn a_judge_that_crashes_leaves_the_answer_unjudged_and_passes_it_on() {
    let config = format!("{UNCHECKED}judge = \"sh -c 'kill -KILL $$' {{answer}}\"");
    let result = Case::new(&config, "solver").grade(ended(Cause::Exited(0), "text"));
    assert_eq!(earned(&result), (Verdict::Unjudged, None));
    assert_eq!(&result.refused.unwrap().bytes()[..], b"text");
}
