//! What the dispatcher, the workers and the savers send each other.

use std::sync::Arc;

use crate::base::Error;
use crate::batch::plan::{Observation, Trial};
use crate::batch::solver::Search;
use crate::solve::Ranking;
use crate::store::Entry;
use crate::tasks::OpenTask;

/// Counts the trials of a run.
pub(super) type TrialId = u64;

pub(super) enum Order {
    Try(TrialId, Trial),
    /// Run this lane of another worker's search.
    Help(Arc<Search>, usize),
}

/// An answer on its way to the store, with the task as it was read.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) task: Arc<OpenTask>,
    pub(super) entry: Entry,
}

/// A trial that has been run.
pub(super) struct Report {
    pub(super) id: TrialId,
    pub(super) trial: Trial,
    pub(super) seen: Observation,
    /// Still to be saved.
    pub(super) best: Option<Candidate>,
    pub(super) weight: Option<f64>,
    /// False if there was nothing to do but to look at the task, or if it was stopped before that.
    pub(super) is_worth_a_record: bool,
}

pub(super) enum Message {
    /// A worker wants its next order.
    Free(usize),
    /// A trial's search can use more lanes.
    Recruiting(TrialId, Arc<Search>),
    /// A new best, from a trial that goes on.
    Gain(TrialId, Candidate),
    /// The save of a gain is over. If it failed, the gain comes back.
    GainSaved(TrialId, Option<Candidate>),
    Solved(Box<Report>),
    Saved(Box<Report>),
    Synced,
    /// There is no point in going on.
    Fatal(Error),
    /// A thread has met a bug, and will send nothing more.
    Panicked,
}

impl Candidate {
    /// `new`, unless `old` is better. Both are of one trial.
    pub(super) fn better(old: Option<Self>, new: Self) -> Self {
        old.filter(|old| old.entry.against(&new.entry) == Ranking::Better).unwrap_or(new)
    }
}
