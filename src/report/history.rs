//! What the journals say: each run in brief, and how one task's best came about.

use std::collections::BTreeMap;

use serde::Serialize;

use super::totals::{Field, Totals};
use crate::base::Error;
use crate::exchange::names::recorded_as;
use crate::solve::{Formula, Ranking, Score};
use crate::store::{History, Results, Run, RunStart, TrialRecord, Tuned};
use crate::tasks::TaskFile;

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
    /// The outcome of a tuning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tuned: Option<Tuned>,
}

impl<'a> RunBrief<'a> {
    pub(crate) fn of(
        run: &'a Run,
        field: &Field,
        formulas: &BTreeMap<String, Formula>,
    ) -> Result<Self, Error> {
        let Results { tasks: results, end, tuned } = run.results()?;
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
            tuned,
        })
    }
}

/// What happened to a task.
pub(crate) enum Event<'a> {
    /// All of one run's work on it, and whether that gave a new best.
    Run { run: &'a Run, total: Box<TrialRecord>, is_best: bool },
    /// A better answer turned up that no recorded run found, as after merging a zip.
    Arrived(Score),
    /// The task or its purchases were edited, so earlier scores no longer count.
    Changed,
}

/// Follows one task's best through the runs that tried it, oldest first.
#[derive(Default, Clone)]
pub(crate) struct Reading {
    best: Option<Score>,
    digest: String,
}

/// What one run's total says of a task's best.
pub(crate) struct News {
    /// Whether the task or its purchases were edited before the run.
    pub(crate) changed: bool,
    /// A better answer that the run found already there.
    pub(crate) arrived: Option<Score>,
    /// The new best that it found itself.
    pub(crate) gained: Option<Score>,
}

impl Reading {
    pub(crate) fn follow(&mut self, total: &TrialRecord) -> News {
        let changed = self.turn_to(&total.digest);
        let arrived = raise(&mut self.best, total.start.as_ref());
        News { changed, arrived, gained: raise(&mut self.best, total.gained()) }
    }

    /// Goes on with this version of the task, and tells if it was on another.
    pub(crate) fn turn_to(&mut self, digest: &str) -> bool {
        if digest.is_empty() || digest == self.digest {
            return false;
        }
        self.best = None;
        !std::mem::replace(&mut self.digest, digest.into()).is_empty()
    }

    /// Today's `kept` score, if it arrived after the last run.
    pub(crate) fn end(&mut self, kept: Option<&Score>) -> Option<Score> {
        raise(&mut self.best, kept)
    }
}

/// A task's story, oldest first. `kept` is the score of today's kept answer.
pub(crate) fn story<'a>(
    history: &'a History,
    task: &TaskFile,
    kept: Option<&Score>,
    warn: impl Fn(Error),
) -> Vec<Event<'a>> {
    let names = recorded_as(task);
    let (mut events, mut reading) = (Vec::new(), Reading::default());
    for run in &history.runs {
        let total = names.iter().find_map(|name| run.result_for(name).map_err(&warn).ok()?);
        let Some(total) = total else { continue };
        let News { changed, arrived, gained } = reading.follow(&total);
        events.extend(changed.then_some(Event::Changed));
        events.extend(arrived.map(Event::Arrived));
        events.push(Event::Run { run, total: Box::new(total), is_best: gained.is_some() });
    }
    events.extend(reading.end(kept).map(Event::Arrived));
    events
}

/// Takes `score` as the best, and returns it, if it is better.
fn raise(best: &mut Option<Score>, score: Option<&Score>) -> Option<Score> {
    let score = score?;
    let is_better = best.as_ref().is_none_or(|best| score.against(best) == Ranking::Better);
    is_better.then(|| best.insert(score.clone()).clone())
}
