//! The interface through which the pipeline runs trials on other machines. It submits a group, and
//! later gets events about each trial.
//!
//! Every submitted trial gets exactly one last event with its result.

use std::collections::HashMap;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::messages::Outcome;
use super::spool::Spool;
use crate::base::Error;
use crate::solve::Cancel;
use crate::store::{HostStatus, Judged};
use crate::trial::TrialSpec;

/// Trials that are compared with each other. They run on one host, one after the other.
pub(crate) struct Group {
    pub(crate) trials: Vec<Submission>,
    /// How many more the planner can give before it needs results, if it knows.
    pub(crate) ahead: Option<usize>,
    /// Stops all trials.
    pub(crate) stop: Cancel,
}

pub(crate) struct Submission {
    pub(crate) spec: TrialSpec,
    /// Whether it is one of a night's trials, whose limit and start may be brought up to date.
    pub(crate) is_night_round: bool,
    /// Is called with each event. [`RemoteEvent::Ended`] comes exactly once, and last.
    pub(crate) on_event: Box<dyn Fn(RemoteEvent) + Send>,
}

pub(crate) enum RemoteEvent {
    Started {
        host: String,
    },
    /// It no longer runs. It may start again.
    Paused,
    Improved(Judged),
    Ended(Box<Returned>),
}

/// The result of a trial on another machine.
#[derive(Default)]
pub(crate) struct Returned {
    pub(crate) outcome: Outcome,
    /// None if it never ran to a result.
    pub(crate) host: Option<String>,
    /// To be held until the result is committed.
    pub(crate) receipt: Option<Arc<Receipt>>,
}

/// Removes a job's files from the spool when it is dropped, if all their content has been handed on.
pub(crate) struct Receipt {
    pub(super) spool: Spool,
    pub(super) job: String,
    pub(super) is_complete: OnceLock<()>,
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if self.is_complete.get().is_some() {
            self.spool.forget(&self.job);
        }
    }
}

/// Messages for the user while a run goes on.
pub(crate) enum RemoteMessage {
    Hosts(Vec<HostStatus>),
    Warning(Error),
}

pub(crate) type MessageSink = Arc<dyn Fn(RemoteMessage) + Send + Sync>;

/// Tells how long the night has left, if it is one.
pub(super) type NightClock = Arc<dyn Fn() -> Option<Duration> + Send + Sync>;

/// Dropping it ends all jobs, and removes the bundle from the hosts.
pub(crate) struct RemoteExecutor {
    /// How many trials could run at once at the start.
    pub(crate) slots: usize,
    /// By kind, the version of the judge in the bundle.
    pub(crate) judge_versions: HashMap<String, String>,
    room: Arc<AtomicIsize>,
    groups: Option<Sender<Group>>,
    dispatcher: Option<JoinHandle<()>>,
}

impl RemoteExecutor {
    /// `dispatch` runs on a thread of its own until its channel closes. It keeps the count of the
    /// trials that it wants up to date.
    pub(super) fn start(
        slots: usize,
        dispatch: impl FnOnce(Receiver<Group>, &AtomicIsize) + Send + 'static,
    ) -> Result<Self, Error> {
        let ((groups, inbox), room) = (unbounded(), Arc::new(AtomicIsize::new(0)));
        let wanted = room.clone();
        let dispatcher = thread::Builder::new().spawn(move || dispatch(inbox, &wanted));
        let dispatcher = Some(dispatcher.map_err(Error::cannot_start)?);
        Ok(Self { slots, judge_versions: HashMap::new(), room, groups: Some(groups), dispatcher })
    }

    /// Whether a free slot waits for more trials.
    pub(crate) fn has_room(&self) -> bool {
        self.room.load(Ordering::Relaxed) > 0
    }

    /// Whether the dispatcher has panicked, so that no more results will come.
    pub(crate) fn has_failed(&self) -> bool {
        self.dispatcher.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub(crate) fn submit(&self, group: Group) {
        self.room.fetch_sub(group.trials.len() as isize, Ordering::Relaxed);
        // A failed send means that the dispatcher has panicked, which `has_failed` reports.
        let _ = self.groups.as_ref().map(|groups| groups.send(group));
    }
}

impl Drop for RemoteExecutor {
    fn drop(&mut self) {
        self.groups = None;
        let _ = self.dispatcher.take().map(JoinHandle::join);
    }
}
