//! The messages that worker threads send to the thread that commits. The answers in them are
//! written to disk only by the store.

use std::sync::Arc;

use super::context::RunContext;
use crate::plan::{Observation, Trial};
use crate::remote::Receipt;
use crate::results::Worth;
use crate::store::{Entry, Judged, Staged, TrialRecord};
use crate::tasks::OpenTask;

/// A trial's serial number within its run.
pub(super) type TrialId = u64;

/// The solver's log and answer, for `runner log`.
type SolverOutput = (Vec<u8>, Option<Arc<[u8]>>);

pub(super) enum Message {
    /// A new best from a trial that is still running. The committer stages it at its next periodic
    /// save.
    Improved(TrialId, Save),
    /// An answer that is ready to be committed.
    Staged(Box<(Save, Staged)>),
    /// A trial that has nothing to save.
    Finished(Box<Report>),
    /// A worker is waiting for what is not committed yet.
    Flush,
    /// The workers have ended.
    Close,
}

/// A trial that has been run.
pub(super) struct Report {
    pub(super) id: TrialId,
    pub(super) trial: Trial,
    pub(super) seen: Observation,
    /// Set once the task has been read.
    pub(super) worth: Option<Worth>,
    /// False if there was nothing to do but to read the task, or if it was stopped before that.
    pub(super) should_record: bool,
    pub(super) output: Option<SolverOutput>,
    /// Keeps a result from another machine on disk until the trial is committed.
    pub(super) receipt: Option<Arc<Receipt>>,
}

/// The parts of a spec that are needed again with its result.
pub(super) struct Start {
    pub(super) entry: Option<Entry>,
    pub(super) known: Option<Judged>,
}

/// What this machine keeps of a trial while it runs on another one.
pub(super) struct RemoteTrial {
    pub(super) report: Box<Report>,
    pub(super) task: Arc<OpenTask>,
    pub(super) start: Start,
}

/// An answer on its way to the store.
pub(super) struct Save {
    /// The task's index in the folder, and the task as it was read.
    pub(super) place: usize,
    pub(super) task: Arc<OpenTask>,
    pub(super) answer: Judged,
    /// The trial, if this is its last answer. It is recorded once the answer is saved.
    pub(super) report: Option<Box<Report>>,
    /// For an answer of a trial that is still running: the trial's id, its run's index, and its
    /// record as it began.
    pub(super) running: Option<Arc<(TrialId, usize, TrialRecord)>>,
    /// How often saving has met a transient fault.
    pub(super) retries: u32,
}

impl Save {
    pub(super) fn new(place: usize, task: &Arc<OpenTask>, answer: Judged) -> Self {
        Self { place, task: task.clone(), answer, report: None, running: None, retries: 0 }
    }

    /// Has the store decide whether the answer is the best, and write its draft. This may run the
    /// judge.
    pub(super) fn stage(self, context: &RunContext) -> Message {
        let file = &context.job.folder.tasks[self.place];
        self.answer
            .entry()
            .filter(|_| !self.answer.is_reported)
            .inspect(|entry| self.task.remember(entry));
        let staged = file.store.stage(&file.slot_for(&self.task), &*self.task, Some(&self.answer));
        Message::Staged(Box::new((self, staged)))
    }
}
