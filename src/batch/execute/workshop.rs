//! What all the threads of a run share.

use std::path::Path;
use std::sync::atomic::AtomicU32;

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::memory::Memories;
use super::message::Message;
use super::recall::Recall;
use crate::batch::options::Options;
use crate::batch::plan::Profile;
use crate::batch::solver::Solver;
use crate::batch::state::{Event, Monitor};
use crate::solve::{Cancel, MemoryPool};
use crate::store::{PackWriter, Writer};
use crate::tasks::Folder;

/// What the executor is given. The slices have an item for each task.
pub(crate) struct Job<'a> {
    pub(crate) options: &'a Options,
    pub(crate) folder: &'a Folder,
    pub(crate) solvers: &'a [Solver<'a>],
    pub(crate) profiles: &'a [Profile],
    pub(crate) threads: usize,
    pub(crate) monitor: &'a Monitor,
}

pub(super) struct Workshop<'a> {
    pub(super) job: &'a Job<'a>,
    /// Ends the solvers.
    pub(super) stop: Cancel,
    /// Ends the judges and every wait, a little later.
    pub(super) abandon: Cancel,
    pub(super) writer: Writer,
    pub(super) pack: Mutex<PackWriter>,
    pub(super) memories: Memories,
    pub(super) recall: Recall,
    pub(super) pool: MemoryPool,
    /// Saves in a row that found the disk unwritable.
    pub(super) disk_faults: AtomicU32,
    pub(super) dispatcher: Sender<Message>,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        journal: &Path,
        cancel: &Cancel,
        dispatcher: Sender<Message>,
    ) -> Self {
        let (abandon, monitor) = (Cancel::default(), job.monitor.clone());
        Self {
            job,
            stop: cancel.child(),
            writer: Writer::new(abandon.clone(), move |it| monitor.apply(Event::Warning(it))),
            abandon,
            pack: Mutex::new(PackWriter::beside(journal)),
            memories: Memories::new(job.folder.layout.journals()),
            recall: Recall::default(),
            pool: job.options.effort.memory_pool(job.threads),
            disk_faults: AtomicU32::new(0),
            dispatcher,
        }
    }

    pub(super) fn send(&self, message: Message) {
        // The dispatcher leaves last, unless a thread has panicked.
        let _ = self.dispatcher.send(message);
    }

    /// Runs a thread's work so that the dispatcher does not wait for ever if it panics.
    pub(super) fn watch(&self, work: impl FnOnce()) {
        if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
            self.send(Message::Panicked);
            std::panic::resume_unwind(panic);
        }
    }
}
