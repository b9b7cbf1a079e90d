//! What a run achieved.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::shares::relative_gain;
use super::{TaskFile, contest_points};
use crate::base::Error;
use crate::solve::Score;
use crate::store::{Attempt, Conclusion};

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
    pub(crate) total: Attempt,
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
        let total = Attempt { task, kind, ending: Conclusion::Cancelled, ..Attempt::default() };
        let had_file = file.slot.path().exists();
        Self { index, total, reached: false, attempts: 0, had_file, weight: None }
    }

    pub(super) fn add(&mut self, attempt: Attempt, weight: Option<f64>) {
        self.reached |= !matches!(attempt.ending, Conclusion::Quick | Conclusion::Cancelled);
        self.weight = weight.or(self.weight);
        self.attempts += 1;
        if self.attempts == 1 { self.total = attempt } else { self.total.followed_by(attempt) }
    }

    pub(crate) fn status(&self) -> Status {
        match (&self.total.start, self.gained()) {
            _ if self.total.failure.is_some() => Status::Failed,
            (None, Some(_)) => Status::New,
            (Some(_), Some(_)) => Status::Improved,
            _ if self.total.ending == Conclusion::Skipped => Status::Skipped,
            _ if self.reached => Status::Unchanged,
            _ => Status::NotReached,
        }
    }

    pub(crate) fn gained(&self) -> Option<&Score> {
        self.total.gained()
    }

    pub(crate) fn relative_gain(&self) -> Option<f64> {
        relative_gain(self.total.start.as_ref()?, self.gained()?)
    }

    /// The contest's points that the old answer would lose to the new one; all, if there was none.
    pub(crate) fn points_gained(&self) -> Option<u64> {
        let (weight, new) = (self.weight?, self.gained()?.value()?);
        let old = self.total.start.as_ref().and_then(Score::value);
        let points = |time| contest_points(weight, new, time);
        Some(points(new) - old.map_or(0, points))
    }

    fn lacks_an_answer(&self) -> bool {
        self.total.kept.is_none() && (self.attempts > 0 || !self.had_file)
    }
}

/// What a [`run`](crate::run) achieved.
#[derive(Debug, Clone)]
pub struct Summary {
    pub(crate) results: Vec<TaskResult>,
    /// Folders and files that could not be read.
    pub(crate) unreadable: Vec<Error>,
    pub(crate) passed_over: usize,
    pub(crate) journal: PathBuf,
    pub(crate) elapsed: Duration,
    pub(crate) cancelled: bool,
    /// Why the run was given up before its end.
    pub(crate) given_up: Option<Error>,
}

impl Summary {
    pub(crate) fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status() == status).count()
    }

    /// How many tasks got their first answer.
    pub fn new_answers(&self) -> usize {
        self.count(Status::New)
    }

    /// How many tasks got a better answer.
    pub fn improved(&self) -> usize {
        self.count(Status::Improved)
    }

    /// How many tasks kept their answer, be it that they were tried or proved before.
    pub fn unchanged(&self) -> usize {
        self.count(Status::Unchanged) + self.count(Status::Skipped)
    }

    /// A message for each failure, with the file, the place and the cause.
    pub fn failures(&self) -> Vec<String> {
        let of_run = self.given_up.iter().chain(&self.unreadable).map(Error::to_string);
        of_run.chain(self.results.iter().filter_map(|it| it.total.failure.clone())).collect()
    }

    /// Whether nothing failed and every task has an answer.
    pub fn is_success(&self) -> bool {
        self.failures().is_empty() && !self.results.iter().any(TaskResult::lacks_an_answer)
    }

    /// Whether the run was stopped by its [`Cancel`](crate::Cancel).
    pub fn was_cancelled(&self) -> bool {
        self.cancelled
    }
}
