//! What the live commands are doing. It reads no record of a trial, and so is cheap to repeat.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::base::{Digest, Stamp};
use crate::report::contest::{Contest, KeptAnswer};
use crate::results::{SolverResult, points_per_hour, time_shares};
use crate::store::{Run, RunStatus, SolverStatus, SolverTotals, Store};

#[derive(Serialize)]
pub(crate) struct LiveRun {
    id: String,
    label: String,
    command: String,
    started: Timestamp,
    /// The length of a night.
    night: Option<f64>,
    /// None until the run has written its status file.
    status: Option<RunStatus>,
    solvers: Vec<SolverShare>,
}

/// A named solver's work in one run, or in all of them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SolverShare {
    kind: String,
    solver: String,
    #[serde(flatten)]
    totals: SolverTotals,
    /// Its share of the time of all solvers.
    share: f64,
    points_per_hour: f64,
    /// Over all runs: the kept answers that it found, and whether most of its trials have failed.
    bests: Option<usize>,
    failing: bool,
}

pub(crate) fn live_runs(store: &Store) -> Vec<LiveRun> {
    let describe = |run: Run| {
        let status = run.status().map(with_scores_as_text);
        LiveRun {
            label: run.label().into(),
            command: format!("runner {}", shell_words::join(&run.start.arguments)),
            started: run.start.started,
            night: run.start.night_seconds,
            solvers: SolverShare::all(status.iter().flat_map(|it| it.solvers.clone()).collect()),
            status,
            id: run.start.id,
        }
    };
    store.live_runs().into_iter().map(describe).collect()
}

/// Changes when a run records a trial on this task, and when its kept answer changes.
pub(crate) fn task_revision(contest: &Contest, task: &str) -> Option<Digest> {
    let file = &contest.folder.tasks[contest.place_of(task)?];
    let trials = file.store.latest_trials_on(task);
    let answer = Stamp::of(KeptAnswer::slot(file).path());
    Some(Digest::of([format!("{trials:?}{answer:?}").as_bytes()]))
}

fn with_scores_as_text(mut status: RunStatus) -> RunStatus {
    let gains = status.gains.iter_mut().flat_map(|gain| [&mut gain.before, &mut gain.after]);
    let results = status.results.iter_mut().map(|result| &mut result.own);
    let bests = status.working.iter_mut().map(|working| &mut working.best);
    for score in gains.chain(results).chain(bests).filter(|score| score.is_number()) {
        *score = Value::String(score.to_string());
    }
    status
}

impl SolverShare {
    pub(super) fn over_all_runs(results: Vec<SolverResult>) -> Vec<Self> {
        let status = |it: &SolverResult| SolverStatus {
            kind: it.kind.clone(),
            solver: it.solver.clone(),
            totals: it.totals,
        };
        let shares = Self::all(results.iter().map(status).collect()).into_iter().zip(results);
        shares
            .map(|(share, it)| Self { bests: Some(it.bests), failing: it.failing, ..share })
            .collect()
    }

    fn all(solvers: Vec<SolverStatus>) -> Vec<Self> {
        let shares = time_shares(&solvers.iter().map(|it| it.totals).collect::<Vec<_>>());
        let with = |(SolverStatus { kind, solver, totals }, share)| Self {
            kind,
            solver,
            totals,
            share,
            points_per_hour: points_per_hour(&totals),
            bests: None,
            failing: false,
        };
        solvers.into_iter().zip(shares).map(with).collect()
    }
}
