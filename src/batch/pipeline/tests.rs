//! The pipeline with a fake executor, which answers a corridor as each test says.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use tempfile::TempDir;

use super::Site;
use crate::base::Error;
use crate::batch::planning::planner;
use crate::batch::{Options, Prepared, Summary};
use crate::program::Parameters;
use crate::results::Status;
use crate::solve::{Cancel, Score};
use crate::store::{Ending, Judged, Verdict};
use crate::tasks::{Folder, Kinds, OpenTask};
use crate::trial::{Control, Executor, SolverSpec, TrialEvent, TrialResult, TrialSpec};

/// Runs `solve` in place of a solver. Specs and results go through JSON, as they would to and
/// from another machine.
struct Fake<F>(F);

impl<F: Fn(&TrialSpec, &Control) -> TrialResult + Sync> Executor for Fake<F> {
    fn execute(&self, spec: &TrialSpec, control: &Control) -> TrialResult {
        let sent = serde_json::from_str(&serde_json::to_string(spec).unwrap()).unwrap();
        assert_eq!(*spec, sent);
        let result = self.0(&sent, control);
        let returned = serde_json::from_str(&serde_json::to_string(&result).unwrap()).unwrap();
        assert_eq!(result, returned);
        returned
    }
}

/// Corridors whose best answer takes four steps. They differ only in their trailing spaces.
struct Contest(TempDir);

impl Contest {
    fn new(tasks: usize) -> Self {
        let folder = TempDir::new().unwrap();
        for task in 0..tasks {
            let text = format!("(0,0),(6,0),(6,1),(0,1)#(0,0)##{}", " ".repeat(task));
            fs::write(folder.path().join(format!("{task}.desc")), text).unwrap();
        }
        Self(folder)
    }

    fn options(&self) -> Options {
        Options::new(self.0.path()).solver("true").cores(2)
    }

    fn answer(&self, task: usize) -> Option<String> {
        fs::read_to_string(self.0.path().join(format!("{task}.sol"))).ok()
    }

    fn trials(&self) -> usize {
        let runs = Folder::find(&self.options().selection).unwrap().history().runs;
        runs.iter().map(|run| run.trials().unwrap().len()).sum()
    }
}

fn run(
    options: Options,
    solve: impl Fn(&TrialSpec, &Control) -> TrialResult + Sync,
) -> Result<Vec<Summary>, Error> {
    let mut prepared = Prepared::new(options)?;
    let threads = prepared.options.effort.cores;
    let mut planner = planner(&prepared.options, &prepared.folder, &prepared.profiles, threads);
    let mut recording = prepared.start_recording()?;
    let site = Site::Here(&Fake(solve));
    prepared.run_with((&mut *planner, site), threads, &mut recording, &Cancel::default())
}

/// The answer that takes so many steps, as the task's judge sees it.
fn judged(spec: &TrialSpec, steps: usize) -> Judged {
    let kind = Kinds::load(None).unwrap().named(&spec.task.kind).unwrap();
    let task = OpenTask::new(spec.task.path.as_ref(), kind, spec.task.bytes.clone(), "").unwrap();
    Judged::by(&task, format!("DDDD{}", "Z".repeat(steps - 4)).as_bytes())
}

fn answering(spec: &TrialSpec, steps: usize) -> TrialResult {
    let (found, verdict) = (Some(judged(spec, steps)), Some(Verdict::Accepted));
    TrialResult { found, verdict, log: b"a log".into(), ..TrialResult::default() }
}

#[test]
fn each_task_gets_one_trial_and_only_a_better_answer_is_kept() {
    let contest = Contest::new(40);
    let first = run(contest.options(), |spec, _| answering(spec, 6)).unwrap();
    assert_eq!((first[0].new_answers(), contest.trials()), (40, 40));
    let steps = |spec: &TrialSpec| {
        if std::path::Path::new(&spec.task.path).ends_with("7.desc") { 5 } else { 7 }
    };
    let second = run(contest.options(), |spec, _| {
        assert_eq!(spec.start.as_ref().map(|start| &start.score), Some(&Score::Cost(6)));
        answering(spec, steps(spec))
    });
    let second = &second.unwrap()[0];
    assert_eq!((second.improved(), second.unchanged()), (1, 39));
    assert_eq!([7, 8].map(|task| contest.answer(task).unwrap()), ["DDDDZ", "DDDDZZ"]);
}

#[test]
fn an_improvement_is_saved_while_its_trial_runs() {
    let contest = Contest::new(1);
    let summaries = run(contest.options(), |spec, control| {
        (control.on_event)(TrialEvent::Improved(judged(spec, 5)));
        while contest.answer(0).is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        answering(spec, 5)
    });
    assert_eq!(summaries.unwrap()[0].new_answers(), 1);
}

#[test]
fn a_solver_that_cannot_start_is_tried_again_and_only_its_last_try_is_recorded() {
    let (contest, calls) = (Contest::new(1), AtomicUsize::new(0));
    let summaries = run(contest.options(), |spec, _| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => TrialResult {
            could_not_start: true,
            failure: Some("busy".into()),
            ..TrialResult::default()
        },
        _ => answering(spec, 4),
    });
    assert!(summaries.unwrap()[0].is_success());
    assert_eq!((calls.into_inner(), contest.trials()), (2, 1));
}

#[test]
fn a_fatal_result_ends_the_run_before_the_other_tasks() {
    let (contest, calls) = (Contest::new(20), AtomicUsize::new(0));
    let error = run(contest.options().cores(1), |_, _| {
        calls.fetch_add(1, Ordering::Relaxed);
        TrialResult { fatal: Some("no such solver".into()), ..TrialResult::default() }
    });
    assert_eq!((error.unwrap_err().exit_code(), calls.into_inner(), contest.trials()), (2, 1, 0));
}

#[test]
fn a_trial_without_an_answer_fails_only_its_task() {
    let contest = Contest::new(2);
    let summaries = run(contest.options(), |spec, _| {
        match std::path::Path::new(&spec.task.path).ends_with("0.desc") {
            true => TrialResult { ending: Ending::Limit, ..TrialResult::default() },
            false => answering(spec, 4),
        }
    });
    let summary = &summaries.unwrap()[0];
    assert_eq!((summary.count(Status::Failed), summary.new_answers()), (1, 1));
    assert!(summary.failures()[0].ends_with("0.desc: no answer within the limit"));
}

#[test]
fn an_answer_that_another_runner_saves_during_the_trial_is_compared_with() {
    let contest = Contest::new(1);
    let summaries = run(contest.options(), |spec, _| {
        fs::write(contest.0.path().join("0.sol"), "DDDD").unwrap();
        answering(spec, 5)
    });
    assert_eq!(
        (summaries.unwrap()[0].new_answers(), contest.answer(0).unwrap()),
        (0, "DDDD".into())
    );
}

#[test]
fn a_sweep_records_a_run_for_each_setting_and_counts_each_first_answer_once() {
    let (contest, order) = (Contest::new(6), Mutex::new(Vec::new()));
    let setting = |steps: usize| Parameters::from([("STEPS".into(), steps.to_string())]);
    let options = Options { sweep: vec![setting(6), setting(5)], ..contest.options().fresh() };
    let summaries = run(options, |spec, _| {
        let SolverSpec::Program { parameters, .. } = &spec.solver else { unreachable!() };
        order.lock().push(parameters["STEPS"].clone());
        answering(spec, parameters["STEPS"].parse().unwrap())
    });
    let summaries = summaries.unwrap();
    for (summary, steps) in summaries.iter().zip([6, 5]) {
        assert!(summary.results.iter().all(|it| it.total.own == Some(Score::Cost(steps))));
    }
    assert_eq!(summaries.iter().map(Summary::new_answers).sum::<usize>(), 6);
    assert!(order.into_inner()[..4].iter().any(|steps| steps == "5"));
    assert_eq!((contest.trials(), contest.answer(5).unwrap()), (12, "DDDDZ".into()));
}
