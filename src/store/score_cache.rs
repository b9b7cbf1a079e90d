//! Decides when a kept answer's cached score may be used, which halves the judging in a rerun.
//!
//! A judge's version covers only the files that its command names, so a cached score or rejection
//! can be stale. A command therefore checks the first few against the judge, and a sample of the
//! rest. After one mismatch it stops using the cache. A cached score never decides a replacement:
//! see `answers::review`.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::database::Judgement;
use super::slot::Slot;
use crate::base::Digest;

const CHECKED_FIRST: u64 = 16;
const CHECKED_ONE_IN: u64 = 32;

/// A slot's file that this command has confirmed no archived answer beats.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct SlotVersion {
    pub(super) task: Digest,
    pub(super) version: String,
    /// None for a missing file.
    pub(super) file: Option<Digest>,
}

#[derive(Default)]
pub(super) struct ScoreCache {
    settled: Mutex<HashMap<Slot, (SlotVersion, Option<Judgement>)>>,
    scores: AtomicU64,
    rejections: AtomicU64,
    was_wrong: AtomicBool,
}

impl ScoreCache {
    /// The file's judgement, if the slot is still as this command last saw it.
    pub(super) fn get(&self, slot: &Slot, now: &SlotVersion) -> Option<Option<Judgement>> {
        let settled = self.settled.lock();
        settled.get(slot).filter(|(then, _)| then == now).map(|(_, judgement)| judgement.clone())
    }

    pub(super) fn set(&self, slot: &Slot, settled: Option<(SlotVersion, Option<Judgement>)>) {
        let all = &mut *self.settled.lock();
        drop(match settled {
            Some(settled) => all.insert(slot.clone(), settled),
            None => all.remove(slot),
        });
    }

    pub(super) fn clear(&self) {
        self.settled.lock().clear();
    }

    /// Whether this command has seen a file in the slot.
    pub(super) fn had_file(&self, slot: &Slot) -> bool {
        self.settled.lock().get(slot).is_some_and(|(then, _)| then.file.is_some())
    }

    /// Whether the next score from an earlier command is to be checked.
    pub(super) fn wants_check(&self) -> bool {
        self.is_sampled(&self.scores)
    }

    /// The same for the next rejection of an archived answer.
    pub(super) fn wants_rejection_checked(&self) -> bool {
        self.is_sampled(&self.rejections)
    }

    fn is_sampled(&self, lookups: &AtomicU64) -> bool {
        let count = lookups.fetch_add(1, Relaxed);
        count < CHECKED_FIRST
            || count.is_multiple_of(CHECKED_ONE_IN)
            || self.was_wrong.load(Relaxed)
    }

    /// Notes that a cached score was wrong. Returns whether it is the command's first.
    pub(super) fn distrust(&self) -> bool {
        let is_first = !self.was_wrong.swap(true, Relaxed);
        if is_first {
            self.clear();
        }
        is_first
    }
}
