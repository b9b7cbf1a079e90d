//! The summary of a finished run: its result on each task, and their totals.

use std::time::Duration;

use super::clock::rounded;
use super::result::TaskResult;
use crate::base::Error;
use crate::exchange::on_best::Pending;
use crate::results::{Gaps, RunTotals, SolverResult, Status};
use crate::store::RunEnd;

/// What a [`run`](crate::run) achieved.
#[derive(Debug, Clone)]
pub struct Summary {
    pub(crate) id: String,
    /// The totals of the run's own results.
    pub(crate) totals: RunTotals,
    pub(crate) results: Vec<TaskResult>,
    /// The results of trials with purchases that `--coins` chose.
    pub(crate) bought: Vec<TaskResult>,
    /// The gaps between the kept answers and the scores of the key `reference`.
    pub(crate) gaps: Option<Gaps>,
    /// The named solvers, with what each did in this command.
    pub(crate) solvers: Vec<SolverResult>,
    pub(crate) pending: Vec<Pending>,
    /// Folders and files that could not be read.
    pub(crate) unreadable: Vec<Error>,
    pub(crate) passed_over: usize,
    pub(crate) elapsed: Duration,
    pub(crate) cancelled: bool,
    /// Why the run was given up before its end.
    pub(crate) given_up: Option<Error>,
}

impl Summary {
    pub(crate) fn count(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status() == status).count()
    }

    pub(super) fn end(&self) -> RunEnd {
        let cancelled = self.cancelled || self.given_up.is_some();
        RunEnd { seconds: rounded(self.elapsed), cancelled, ..RunEnd::default() }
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
        let results = self.results.iter().chain(&self.bought);
        let pending = self
            .pending
            .iter()
            .filter_map(|it| Some(format!("{}: {}", it.task, it.failure.as_ref()?)));
        of_run.chain(pending).chain(results.filter_map(|it| it.total.failure.clone())).collect()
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
