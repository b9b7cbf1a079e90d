//! What a run tells whoever is watching.

use std::time::{Duration, Instant};

use super::{Folder, TaskResult};
use crate::base::Error;
use crate::solve::Score;
use crate::store::RunStart;

/// Tasks are named by their place in [`Folder::tasks`].
pub(crate) enum Event {
    /// `deadline` is None under a work limit.
    Working {
        worker: usize,
        task: usize,
        deadline: Option<Instant>,
        best: Option<Score>,
    },
    Idle {
        worker: usize,
    },
    Found {
        task: usize,
        score: Score,
    },
    /// An attempt has been saved and recorded. The result covers all the task's attempts so far.
    Recorded(Box<TaskResult>),
    Warning(Error),
}

/// Is called on the thread that called the run.
pub(crate) trait Watcher {
    /// `expected` is how long the tasks that use all their time will take, if that can be known.
    fn started(&mut self, _folder: &Folder, _start: &RunStart, _expected: Option<Duration>) {}

    fn event(&mut self, _event: Event) {}
}

/// Nobody watches.
impl Watcher for () {}
