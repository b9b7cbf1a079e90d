//! The data that all the threads of a run share: the job that they were given, and what they
//! remember of each task.
//!
//! It holds no task's content and no answer, so memory grows with the cores and not with the tasks'
//! sizes.

use std::collections::HashMap;
use std::time::Instant;

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::verify::Verifier;
use crate::base::machine::cpus;
use crate::base::{Digest, Stamp};
use crate::batch::options::Options;
use crate::batch::solvers::Solvers;
use crate::batch::state::Monitor;
use crate::plan::{Profile, Trial};
use crate::remote::RemoteExecutor;
use crate::solve::{Cancel, Score};
use crate::store::{Judge, Standing};
use crate::tasks::{Features, Folder, OpenTask};
use crate::trial::Executor;

/// The fewest worker threads for a run on other machines, so that one slow judge does not leave all
/// the hosts without trials.
const LEAST_THREADS_FOR_HOSTS: usize = 4;

/// What the pipeline is given.
pub(crate) struct Job<'a> {
    pub(in crate::batch) options: &'a Options,
    pub(in crate::batch) folder: &'a Folder,
    pub(in crate::batch) solvers: &'a Solvers,
    /// `profiles` and `features` have an entry for each task.
    pub(in crate::batch) profiles: &'a [Profile],
    pub(in crate::batch) features: &'a [Features],
    pub(in crate::batch) site: Site<'a>,
    pub(in crate::batch) threads: usize,
    pub(in crate::batch) began: Instant,
    pub(in crate::batch) monitor: &'a Monitor,
    /// Ends the judges and every wait for a lock. It is set a little after the solvers are stopped.
    pub(in crate::batch) abandon: &'a Cancel,
    /// Gets the index of each task with `on_best` whose kept answer may have changed.
    pub(in crate::batch) saved: Sender<usize>,
}

/// Where the trials run.
#[derive(Clone, Copy)]
pub(crate) enum Site<'a> {
    Here(&'a dyn Executor),
    Remote(&'a RemoteExecutor),
}

impl Site<'_> {
    /// How many worker threads this many slots need. For other machines, the threads only read,
    /// judge and stage.
    pub(in crate::batch) fn threads(self, slots: usize) -> usize {
        if self.is_remote() { cpus().max(LEAST_THREADS_FOR_HOSTS) } else { slots }
    }

    pub(super) fn is_remote(self) -> bool {
        matches!(self, Site::Remote(_))
    }
}

impl Job<'_> {
    pub(super) fn tell_on_best(&self, task: usize) {
        if self.folder.tasks[task].kind.settings().on_best.is_some() {
            let _ = self.saved.send(task);
        }
    }
}

/// A run, a task and its variant.
type MemoKey = (usize, usize, Option<String>);

pub(super) struct RunContext<'a> {
    pub(super) job: &'a Job<'a>,
    /// Ends the solvers.
    pub(super) stop: Cancel,
    tasks: Mutex<HashMap<MemoKey, TaskMemo>>,
    /// The version that each kind's judge had at first.
    judges: Mutex<HashMap<String, String>>,
    pub(super) verifier: Verifier,
}

/// What a run remembers of a task between trials. The task itself is read again for each trial, and
/// its answers are in the store.
#[derive(Debug, Clone, Default)]
pub(super) struct TaskMemo {
    /// The digest of the version of the task to which the other fields apply.
    digest: Option<Digest>,
    /// Whether the answers in other slots have been looked at.
    pub(super) has_adopted: bool,
    /// The file with the contest's name for the answer, as it was when it was last offered.
    pub(super) named_file: Option<Stamp>,
    pub(super) has_had_quick_pass: bool,
    pub(super) has_had_main_pass: bool,
    /// The run's own best, which a `--fresh` run goes on from.
    pub(super) own_best: Option<(Digest, Score, Standing)>,
}

impl<'a> RunContext<'a> {
    pub(super) fn new(job: &'a Job<'a>, cancel: &Cancel) -> Self {
        let judges = Mutex::new(match job.site {
            Site::Here(_) => HashMap::new(),
            Site::Remote(remote) => remote.judge_versions.clone(),
        });
        let (tasks, verifier) = Default::default();
        Self { job, stop: cancel.child(), tasks, judges, verifier }
    }

    /// The version of the task's judge that the hosts have, or that the first call for its kind saw.
    pub(super) fn first_judge_version(&self, task: &OpenTask) -> String {
        self.judges.lock().entry(task.kind.name().into()).or_insert_with(|| task.version()).clone()
    }

    pub(super) fn has_judge_changed(&self, task: &OpenTask) -> bool {
        self.first_judge_version(task) != task.version()
    }

    /// Changes the memo of a trial's task, and returns it. It starts anew if the task's `digest`
    /// has changed.
    pub(super) fn memo(
        &self,
        trial: &Trial,
        digest: Digest,
        change: impl FnOnce(&mut TaskMemo),
    ) -> TaskMemo {
        let tasks = &mut *self.tasks.lock();
        let memo = tasks.entry((trial.run, trial.task, trial.variant.clone())).or_default();
        if memo.digest != Some(digest) {
            *memo = TaskMemo { digest: Some(digest), ..TaskMemo::default() };
        }
        change(memo);
        memo.clone()
    }
}
