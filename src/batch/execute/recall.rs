//! Spares a run from judging every kept answer again, which would double its judge's work.
//!
//! A note gives the score that this very judge gave to this very answer. But a judge may also read
//! files that its command does not name. So notes are believed only once several have proved true
//! in this run, some are checked all along, and one that is wrong ends the trust.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::solve::Score;
use crate::store::Slot;
use crate::tasks::OpenTask;

const PROOFS_NEEDED: u64 = 16;
const CHECKED_ONE_IN: u64 = 32;

#[derive(Default)]
pub(super) struct Recall {
    proofs: AtomicU64,
    was_wrong: AtomicBool,
}

impl Recall {
    /// Tells the task its kept answer's score, or else returns the noted one to be checked.
    /// `lot` is a random number.
    pub(super) fn remind(&self, task: &OpenTask, slot: &Slot, lot: u64) -> Option<Score> {
        let (answer, score) = task.noted_score(slot)?;
        let is_believed = self.proofs.load(Relaxed) >= PROOFS_NEEDED
            && !self.was_wrong.load(Relaxed)
            && !lot.is_multiple_of(CHECKED_ONE_IN);
        if !is_believed {
            return Some(score);
        }
        task.remember(answer, score);
        None
    }

    pub(super) fn check(&self, noted: &Score, judged: Option<&Score>) {
        match judged == Some(noted) {
            true => drop(self.proofs.fetch_add(1, Relaxed)),
            false => self.was_wrong.store(true, Relaxed),
        }
    }
}
