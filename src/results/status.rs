//! The one status that a run gives a task, and the state of the run itself.
//!
//! The variants of both enums are declared in the order in which they are combined, so reordering
//! them changes the status of a sweep or of a sharded run.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::store::{Ending, Run, TrialRecord};
use crate::tasks::variant::is_variant_slot;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

impl Status {
    /// The status for `record`, which combines a run's trials on a task. A failure takes priority
    /// over a gain, so that no count hides it. Named solvers have their own failure counts, so with
    /// them a task fails only if no trial succeeded.
    pub(crate) fn of(record: &TrialRecord) -> Self {
        match (&record.start, record.gained()) {
            _ if record.failure.is_some() && record.trials == record.failed => Status::Failed,
            (None, Some(_)) => Status::New,
            (Some(_), Some(_)) => Status::Improved,
            _ if record.ending == Ending::Skipped => Status::Skipped,
            _ if record.is_whole() => Status::Unchanged,
            _ => Status::NotReached,
        }
    }

    /// The status that the runs of a sweep or a race give a task together. As with named solvers,
    /// it fails only if none of them succeeded.
    pub(crate) fn together(statuses: impl IntoIterator<Item = Self>) -> Option<Self> {
        statuses.into_iter().min()
    }
}

/// How many tasks have each of the statuses that every command counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct StatusCounts {
    pub(crate) new: usize,
    pub(crate) improved: usize,
    pub(crate) failed: usize,
}

impl StatusCounts {
    /// How many tasks a run tried, and their counts. As in its summary, trials with other purchases
    /// than the user's are left out.
    pub(crate) fn of_run(records: &BTreeMap<String, TrialRecord>) -> (usize, Self) {
        let own = || records.values().filter(|it| !is_variant_slot(it.task.as_ref()));
        (own().count(), Self::of(own().map(Status::of)))
    }

    pub(crate) fn of(statuses: impl IntoIterator<Item = Status>) -> Self {
        let mut counts = Self::default();
        for status in statuses {
            match status {
                Status::New => counts.new += 1,
                Status::Improved => counts.improved += 1,
                Status::Failed => counts.failed += 1,
                Status::Unchanged | Status::Skipped | Status::NotReached => {}
            }
        }
        counts
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RunState {
    Finished,
    Stopped,
    /// It has no end on record and no process: it was killed.
    Unfinished,
    Live,
}

impl RunState {
    pub(crate) fn of(run: &Run) -> Self {
        match &run.end {
            Some(end) if end.cancelled => RunState::Stopped,
            Some(_) => RunState::Finished,
            None if run.is_live() => RunState::Live,
            None => RunState::Unfinished,
        }
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            RunState::Finished => "finished",
            RunState::Stopped => "stopped",
            RunState::Unfinished => "unfinished",
            RunState::Live => "running",
        }
    }
}
