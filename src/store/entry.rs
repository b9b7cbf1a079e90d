//! A judged answer, and how far its word is trusted.

use std::sync::Arc;

use crate::base::{Digest, Error};
use crate::solve::{Ranking, Score};

/// What the store must know of a task.
pub(crate) trait Judge {
    fn check(&self, answer: &[u8]) -> Result<Entry, Refusal>;
    /// Covers the task and its purchases as they were read.
    fn digest(&self) -> Digest;
    /// The revision of the built-in solver, or None if the judge is the user's own program.
    fn revision(&self) -> Option<u32>;
    /// Tells one version of the user's judge from another; None for a built-in one.
    fn version(&self) -> Option<Digest> {
        None
    }
    /// Fails if the files on disk are no longer those that were read.
    fn confirm_unchanged(&self) -> Result<(), Error>;
}

/// Why an answer got no score.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0}")]
    Invalid(String),
    /// The judge ended with an error code or without a score. That means invalid, but a judge
    /// that runs out of memory looks the same.
    #[error("{0}")]
    Unscored(String),
    /// The judge crashed or hung, which says nothing about the answer.
    #[error("{0}")]
    JudgeFailed(String),
    /// The judge could not start, or was stopped with the run. It may do better another time.
    #[error("{0}")]
    JudgeAway(String),
}

/// What is known of an answer beyond its replay.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// Nothing: it may have come from anywhere.
    Judged,
    /// A built-in strategy of this revision found it, so its count can be believed.
    Solved,
    /// No answer can beat it.
    Proved,
}

/// An answer that the judge has accepted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub(crate) score: Score,
    /// Clean UTF-8 for a built-in kind; untouched for a user-defined one.
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) standing: Standing,
}

impl Entry {
    /// A plan can be replayed; a count or "impossible" is only as good as its source.
    pub(crate) fn is_trusted(&self) -> bool {
        self.score.value().is_some() || self.standing > Standing::Judged
    }

    /// As [`Score::against`], except that a claim of unknown origin ranks last.
    pub(crate) fn against(&self, old: &Entry) -> Ranking {
        match (self.is_trusted(), old.is_trusted()) {
            (true, false) => Ranking::Better,
            (false, true) => Ranking::NotBetter,
            _ => self.score.against(&old.score),
        }
    }

    /// The better of two answers; `old` unless `new` beats it.
    pub(crate) fn better(old: Option<Entry>, new: Option<Entry>) -> Option<Entry> {
        match (old, new) {
            (Some(old), Some(new)) if new.against(&old) == Ranking::Better => Some(new),
            (old, new) => old.or(new),
        }
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::of([&*self.bytes])
    }
}
