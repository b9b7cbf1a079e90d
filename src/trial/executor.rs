//! The boundary between a run and whatever runs its trials.

use std::sync::Arc;

use super::spec::{TrialResult, TrialSpec};
use crate::solve::Cancel;
use crate::store::Judged;

pub(crate) trait Executor: Sync {
    /// Runs one trial to its end. A run calls this from one thread for each trial at a time.
    fn execute(&self, spec: &TrialSpec, control: &Control) -> TrialResult;
}

/// How a running trial is stopped, and how it reports.
#[derive(Clone)]
pub(crate) struct Control {
    /// Ends the solver. What it has found is still judged.
    pub(crate) stop: Cancel,
    /// Ends the judge too.
    pub(crate) abandon: Cancel,
    pub(crate) on_event: Arc<dyn Fn(TrialEvent) + Send + Sync>,
}

pub(crate) enum TrialEvent {
    /// A better answer than the trial had, so that it can be saved at once.
    Improved(Judged),
    /// The trial's search can use more threads.
    Joinable(Arc<dyn SharedSearch>),
}

/// A search that idle threads of this process may join.
pub(crate) trait SharedSearch: Send + Sync {
    /// The number of a further thread, which the caller must then run; None if one would not help.
    fn join(&self) -> Option<usize>;

    fn run_thread(&self, number: usize);

    /// How many have joined, with the first.
    fn threads(&self) -> usize;
}
