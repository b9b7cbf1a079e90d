//! The one thread of a run that saves answers and writes the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::clock::NightEnd;
use super::event::{Event, Watcher};
use super::{OpenTask, TaskFile, TaskResult};
use crate::base::Error;
use crate::solve::{Cancel, Ranking, Score};
use crate::store::{Attempt, Conclusion, Entry, Journal, folder_of, sync_folder};

/// The most that a kill loses of answers already found.
const SAVE_EVERY: Duration = Duration::from_millis(500);
/// After the night's end, attempts have this long to finish before they are stopped.
const NIGHT_GRACE: Duration = Duration::from_millis(300);
/// Saves in a row that may find the disk unwritable before the run gives up.
const MOST_DISK_FAULTS: u32 = 8;
/// Further attempts that change nothing share a line until they have taken this long. Otherwise a
/// fast solver would write gigabytes of journal in a night.
const SECONDS_PER_IDLE_LINE: f64 = 60.0;

pub(super) struct Candidate {
    pub(super) task: Arc<OpenTask>,
    pub(super) entry: Entry,
}

/// A finished attempt.
pub(super) struct Report {
    pub(super) index: usize,
    /// Complete but for what the store will say.
    pub(super) record: Attempt,
    pub(super) best: Option<Candidate>,
    pub(super) weight: Option<f64>,
}

pub(super) enum Message {
    Event(Event),
    /// A task's new best, from an attempt that goes on.
    Gain(usize, Candidate),
    Done(Box<Report>),
    /// There is no point in going on.
    Fatal(Error),
}

pub(super) struct Writer<'a> {
    tasks: &'a [TaskFile],
    journal: &'a mut Journal,
    watcher: &'a mut dyn Watcher,
    cancel: &'a Cancel,
    pub(super) results: Vec<TaskResult>,
    /// Why the run was given up.
    pub(super) fatal: Option<Error>,
    unsaved: BTreeMap<usize, Candidate>,
    /// The score on disk after each task's latest save, until its attempt is recorded.
    saved: BTreeMap<usize, Score>,
    conflicts: BTreeMap<usize, Error>,
    unsynced: BTreeSet<&'a Path>,
    /// Attempts that changed nothing and are not yet in the journal, added up.
    idle: BTreeMap<usize, Attempt>,
    disk_faults: u32,
    journal_has_failed: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        tasks: &'a [TaskFile],
        journal: &'a mut Journal,
        watcher: &'a mut dyn Watcher,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            tasks,
            journal,
            watcher,
            cancel,
            results: tasks.iter().enumerate().map(TaskResult::untouched).collect(),
            fatal: None,
            unsaved: BTreeMap::new(),
            saved: BTreeMap::new(),
            conflicts: BTreeMap::new(),
            unsynced: BTreeSet::new(),
            idle: BTreeMap::new(),
            disk_faults: 0,
            journal_has_failed: false,
        }
    }

    /// Returns when every worker has gone and all is saved.
    pub(super) fn serve(&mut self, inbox: Receiver<Message>, night: Option<NightEnd>) {
        let mut next_save = Instant::now() + SAVE_EVERY;
        loop {
            match inbox.recv_deadline(next_save) {
                Ok(Message::Event(event)) => self.watcher.event(event),
                Ok(Message::Gain(task, gain)) => {
                    self.watcher.event(Event::Found { task, score: gain.entry.score.clone() });
                    self.hold(task, gain);
                }
                Ok(Message::Done(report)) => self.record(*report),
                Ok(Message::Fatal(error)) => self.give_up(error),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if Instant::now() >= next_save {
                self.save_all();
                next_save = Instant::now() + SAVE_EVERY;
            }
            // Deadlines are on the steady clock, which stands still while the machine sleeps.
            if night.is_some_and(|night| night.remaining_with(NIGHT_GRACE).is_zero()) {
                self.cancel.cancel();
            }
        }
        self.save_all();
        while let Some((index, idle)) = self.idle.pop_first() {
            self.publish(index, idle);
        }
    }

    /// Keeps the newer of two candidates, unless the older is better for the very same task.
    fn hold(&mut self, index: usize, new: Candidate) {
        let is_beaten = self.unsaved.get(&index).is_some_and(|old| {
            old.task.is_same_as(&new.task) && old.entry.against(&new.entry) == Ranking::Better
        });
        if !is_beaten {
            self.unsaved.insert(index, new);
        }
    }

    fn save_all(&mut self) {
        for index in self.unsaved.keys().copied().collect::<Vec<_>>() {
            // The attempt's record will carry the error if it lasts.
            let _ = self.save(index);
        }
        std::mem::take(&mut self.unsynced).into_iter().for_each(sync_folder);
    }

    /// An answer that the disk would not take stays in `unsaved`, to be tried again.
    fn save(&mut self, index: usize) -> Result<(), Error> {
        let Some(candidate) = self.unsaved.remove(&index) else { return Ok(()) };
        let slot = &self.tasks[index].slot;
        let offered = match slot.offer_unsynced(&*candidate.task, &candidate.entry) {
            Ok(offered) => offered,
            Err(error) if slot.probe(candidate.entry.bytes.len()).is_err() => {
                self.unsaved.insert(index, candidate);
                self.disk_faults += 1;
                if self.disk_faults == MOST_DISK_FAULTS {
                    self.give_up(Error::failed(format_args!("saving keeps failing: {error}")));
                }
                return Err(error);
            }
            Err(error) => return Err(error),
        };
        self.disk_faults = 0;
        self.unsynced.extend(offered.replaced.then(|| folder_of(slot.path())));
        self.saved.insert(index, offered.after);
        if let Some(conflict) = offered.conflict {
            self.conflicts.insert(index, conflict);
        } else if let Some(aside) = offered.set_aside {
            let was = if offered.before.is_some() { "an unconfirmed claim" } else { "invalid" };
            let text = format!("the old answer was {was}; it is now in {}", aside.display());
            self.watcher.event(Event::Warning(Error::in_file(slot.path(), text)));
        }
        Ok(())
    }

    fn record(&mut self, Report { index, mut record, best, weight }: Report) {
        if let Some(best) = best {
            self.hold(index, best);
        }
        let fault = self.save(index).err().or(self.conflicts.remove(&index));
        record.kept = self.saved.remove(&index).or(record.start.clone());
        record.failure = fault.map(|error| error.to_string()).or(record.failure);
        record.repeat.take_if(|_| record.failure.is_none());
        let is_idle = self.results[index].reached
            && record.kept == record.start
            && record.failure.is_none()
            && matches!(record.ending, Conclusion::Finished | Conclusion::Limit);
        if !is_idle && let Some(idle) = self.idle.remove(&index) {
            self.publish(index, idle);
        }
        self.results[index].add(record.clone(), weight);
        if let Some(mut idle) = self.idle.remove(&index) {
            idle.followed_by(record);
            record = idle;
        }
        if is_idle && record.seconds < SECONDS_PER_IDLE_LINE {
            self.idle.insert(index, record);
        } else {
            self.publish(index, record);
        }
    }

    /// A journal that cannot be written costs history only, so it is worth one warning.
    fn publish(&mut self, index: usize, record: Attempt) {
        if let Err(error) = self.journal.record(record)
            && !std::mem::replace(&mut self.journal_has_failed, true)
        {
            self.watcher.event(Event::Warning(error));
        }
        self.watcher.event(Event::Recorded(Box::new(self.results[index].clone())));
    }

    fn give_up(&mut self, error: Error) {
        self.fatal.get_or_insert(error);
        self.cancel.cancel();
    }
}
