//! What a run remembers of each task between trials.
//!
//! The task is read afresh each time, and the run's own best answers wait in a file without a
//! name. So memory grows with the cores, and not with the answers.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::base::Digest;
use crate::solve::{Ranking, Score};
use crate::store::{Entry, Standing};

/// A task by its place in the run, with the purchases of a trial's variant.
pub(super) type Key = (usize, Option<String>);

#[derive(Default)]
pub(super) struct Memory {
    /// Of the task that all the rest is about.
    pub(super) digest: Option<Digest>,
    /// Whether the store has been searched for a better answer than the kept one.
    pub(super) is_recovered: bool,
    pub(super) has_had_quick_pass: bool,
    pub(super) has_had_main_pass: bool,
    /// The kept answer as it was last seen, which need not be judged again.
    pub(super) kept: Option<(Digest, Score)>,
    /// Whether the disk has refused the run's own best.
    pub(super) is_unsaved: bool,
    own: Option<Held>,
}

/// The run's own best, which may never be saved.
struct Held {
    score: Score,
    standing: Standing,
    bytes: Place,
}

enum Place {
    Spool {
        offset: u64,
        length: usize,
        room: usize,
    },
    /// The disk would not take it.
    Here(Arc<[u8]>),
}

pub(super) struct Memories {
    tasks: Mutex<HashMap<Key, Arc<Mutex<Memory>>>>,
    folder: PathBuf,
    /// With its length.
    spool: Mutex<Option<(Arc<File>, u64)>>,
}

impl Memories {
    /// The spool will be made in `folder`.
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { tasks: Mutex::default(), folder, spool: Mutex::default() }
    }

    pub(super) fn of(&self, key: Key) -> Arc<Mutex<Memory>> {
        self.tasks.lock().entry(key).or_default().clone()
    }

    pub(super) fn unsaved(&self) -> Vec<(Key, Arc<Mutex<Memory>>)> {
        let tasks = self.tasks.lock();
        let unsaved = tasks.iter().filter(|(_, memory)| memory.lock().is_unsaved);
        unsaved.map(|(key, memory)| (key.clone(), memory.clone())).collect()
    }

    pub(super) fn own_best(&self, memory: &Memory) -> Option<Entry> {
        let Held { score, standing, bytes } = memory.own.as_ref()?;
        let bytes = match *bytes {
            Place::Here(ref bytes) => bytes.clone(),
            Place::Spool { offset, length, .. } => {
                let (file, mut bytes) = (self.spool.lock().as_ref()?.0.clone(), vec![0; length]);
                file.read_exact_at(&mut bytes, offset).ok()?;
                bytes.into()
            }
        };
        Some(Entry { score: score.clone(), bytes, standing: *standing })
    }

    /// Makes `entry` the run's own best, if it is.
    pub(super) fn hold(&self, memory: &mut Memory, entry: &Entry) {
        if memory.own.as_ref().is_none_or(|own| entry.score.against(&own.score) == Ranking::Better)
        {
            let spooled = self.write(memory.own.take().map(|own| own.bytes), &entry.bytes);
            let bytes = spooled.unwrap_or_else(|_| Place::Here(entry.bytes.clone()));
            memory.own = Some(Held { score: entry.score.clone(), standing: entry.standing, bytes });
        }
    }

    /// Places have room to spare and are used again, so the spool does not grow with the night.
    fn write(&self, old: Option<Place>, bytes: &[u8]) -> io::Result<Place> {
        let mut spool = self.spool.lock();
        let (file, end) = match &mut *spool {
            Some(spool) => spool,
            none => none.insert((Arc::new(tempfile::tempfile_in(&self.folder)?), 0)),
        };
        let length = bytes.len();
        let (offset, room) = match old {
            Some(Place::Spool { offset, room, .. }) if length <= room => (offset, room),
            _ => (*end, length.next_power_of_two()),
        };
        file.write_all_at(bytes, offset)?;
        *end = (*end).max(offset + room as u64);
        Ok(Place::Spool { offset, length, room })
    }
}

impl Memory {
    /// Forgets all unless it is about this very task.
    pub(super) fn focus_on(&mut self, digest: Digest) {
        if self.digest != Some(digest) {
            *self = Self { digest: Some(digest), ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_gets_its_own_best_back_and_the_spool_stays_small() {
        let folder = tempfile::tempdir().unwrap();
        let memories = Memories::new(folder.path().into());
        let entry = |cost: u64, letter: u8| Entry {
            score: Score::Cost(cost),
            bytes: vec![letter; 1000 - cost as usize].into(),
            standing: Standing::Solved,
        };
        let mut tasks = [Memory::default(), Memory::default()];
        for cost in (1..900).rev().chain([500]) {
            for (memory, letter) in tasks.iter_mut().zip(*b"ab") {
                memories.hold(memory, &entry(cost, letter));
            }
        }
        assert_eq!(memories.own_best(&tasks[0]), Some(entry(1, b'a')));
        assert_eq!(memories.own_best(&tasks[1]), Some(entry(1, b'b')));
        assert!(memories.spool.lock().as_ref().unwrap().1 < 4096);
    }
}
