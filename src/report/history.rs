//! What the journals say: each run in brief, and how one task's best came about.

use std::collections::BTreeMap;

use serde::Serialize;

use super::totals::{Field, Totals};
use crate::base::Error;
use crate::catalog::TaskFile;
use crate::exchange::names::recorded_as;
use crate::solve::{Formula, Ranking, Score};
use crate::store::{Attempt, History, Results, Run, RunStart};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Finished,
    Stopped,
    /// Killed, or still going.
    Unfinished,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "run")]
pub(crate) struct RunBrief<'a> {
    #[serde(flatten)]
    pub(crate) start: &'a RunStart,
    pub(crate) state: State,
    /// From start to end, in seconds.
    pub(crate) elapsed: Option<f64>,
    pub(crate) attempted: usize,
    pub(crate) new: usize,
    pub(crate) improved: usize,
    pub(crate) failed: usize,
    /// Whether it is still going.
    pub(crate) live: bool,
    pub(crate) totals: Vec<Totals>,
}

impl<'a> RunBrief<'a> {
    pub(crate) fn of(
        run: &'a Run,
        field: &Field,
        formulas: &BTreeMap<String, Formula>,
    ) -> Result<Self, Error> {
        let Results { tasks: results, end } = run.results()?;
        let gains = || results.values().filter(|total| total.gained().is_some());
        let new = gains().filter(|total| total.start.is_none()).count();
        Ok(Self {
            start: &run.start,
            state: match &end {
                Some(end) if end.cancelled => State::Stopped,
                Some(_) => State::Finished,
                None => State::Unfinished,
            },
            elapsed: end.as_ref().map(|end| end.seconds),
            attempted: results.len(),
            new,
            improved: gains().count() - new,
            failed: results.values().filter(|total| total.failure.is_some()).count(),
            live: end.is_none() && run.is_live(),
            totals: Totals::of(&run.start.id, results.values(), field, formulas),
        })
    }
}

/// What happened to a task.
pub(crate) enum Event<'a> {
    /// All of one run's work on it, and whether that gave a new best.
    Run { run: &'a Run, total: Box<Attempt>, is_best: bool },
    /// A better answer turned up that no recorded run found, as after merging a zip.
    Arrived(Score),
    /// The task or its purchases were edited, so earlier scores no longer count.
    Changed,
}

/// A task's story, oldest first. `kept` is the score of today's kept answer.
pub(crate) fn story<'a>(
    history: &'a History,
    task: &TaskFile,
    kept: Option<&Score>,
    warn: impl Fn(Error),
) -> Vec<Event<'a>> {
    let names = recorded_as(task);
    let (mut events, mut best, mut digest) = (Vec::new(), None, String::new());
    for run in &history.runs {
        let total = names.iter().find_map(|name| run.result_for(name).map_err(&warn).ok()?);
        let Some(total) = total else { continue };
        if !total.digest.is_empty() && total.digest != digest {
            if !digest.is_empty() {
                events.push(Event::Changed);
            }
            (best, digest) = (None, total.digest.clone());
        }
        events.extend(raise(&mut best, total.start.as_ref()).map(Event::Arrived));
        let is_best = raise(&mut best, total.gained()).is_some();
        events.push(Event::Run { run, total: Box::new(total), is_best });
    }
    events.extend(raise(&mut best, kept).map(Event::Arrived));
    events
}

/// Takes `score` as the best, and returns it, if it is better.
fn raise(best: &mut Option<Score>, score: Option<&Score>) -> Option<Score> {
    let score = score?;
    let is_better = best.as_ref().is_none_or(|best| score.against(best) == Ranking::Better);
    is_better.then(|| best.insert(score.clone()).clone())
}
