//! What a run has done for one task.

use serde::Serialize;

use crate::solve::Score;
use crate::store::{Ending, TrialRecord};
use crate::tasks::{TaskFile, contest_points};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    New,
    Improved,
    Unchanged,
    /// Proved by an earlier run.
    Skipped,
    Failed,
    NotReached,
}

/// All of a run's attempts on one task.
#[derive(Debug, Clone)]
pub(crate) struct TaskResult {
    /// Its place among the run's tasks.
    pub(crate) index: usize,
    /// Set if it is that task with other purchases than the user's.
    pub(crate) bought_for: Option<usize>,
    pub(crate) total: TrialRecord,
    /// Whether it has had a main attempt that was not cut short.
    pub(crate) reached: bool,
    attempts: u32,
    had_file: bool,
    /// What the best entry earns on this task in the contest, if it is part of one.
    weight: Option<f64>,
}

impl TaskResult {
    pub(super) fn untouched((index, file): (usize, &TaskFile)) -> Self {
        let (task, kind) = (file.name.clone(), file.kind.name().into());
        let total = TrialRecord { task, kind, ending: Ending::Cancelled, ..TrialRecord::default() };
        let had_file = file.slot.path().exists();
        Self { index, bought_for: None, total, reached: false, attempts: 0, had_file, weight: None }
    }

    pub(super) fn with_purchases(&self, index: usize) -> Self {
        Self { index, bought_for: Some(self.index), reached: false, attempts: 0, ..self.clone() }
    }

    pub(super) fn add(&mut self, attempt: TrialRecord, weight: Option<f64>) {
        self.reached |= !matches!(attempt.ending, Ending::Quick | Ending::Cancelled);
        self.weight = weight.or(self.weight);
        self.attempts += 1;
        if self.attempts == 1 { self.total = attempt } else { self.total.followed_by(attempt) }
    }

    pub(crate) fn status(&self) -> Status {
        match (&self.total.start, self.gained()) {
            _ if self.total.failure.is_some() => Status::Failed,
            (None, Some(_)) => Status::New,
            (Some(_), Some(_)) => Status::Improved,
            _ if self.total.ending == Ending::Skipped => Status::Skipped,
            _ if self.reached => Status::Unchanged,
            _ => Status::NotReached,
        }
    }

    pub(crate) fn gained(&self) -> Option<&Score> {
        self.total.gained()
    }

    pub(crate) fn relative_gain(&self) -> Option<f64> {
        self.gained()?.gain_over(self.total.start.as_ref()?)
    }

    /// The contest's points that the old answer would lose to the new one; all, if there was none.
    pub(crate) fn points_gained(&self) -> Option<u64> {
        let (weight, new) = (self.weight?, self.gained()?.value()?);
        let old = self.total.start.as_ref().and_then(Score::value);
        let points = |time| contest_points(weight, new, time);
        Some(points(new) - old.map_or(0, points))
    }

    pub(super) fn lacks_an_answer(&self) -> bool {
        self.total.kept.is_none() && (self.attempts > 0 || !self.had_file)
    }
}
