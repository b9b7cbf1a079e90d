//! The scores of a kind without a judge. Only the solver ever told them, so they are written down.

use std::fs;
use std::path::PathBuf;

use super::disk;
use super::entry::{Entry, Judge};
use super::files::read_if_present;
use super::slot::Slot;
use crate::base::{Digest, decode};

/// More than a slot has earlier answers.
const MOST_CLAIMS: usize = 32;

impl Slot {
    /// The score with which this answer was saved here, be it kept now or an earlier one.
    pub(crate) fn claimed(&self, judge: &dyn Judge, answer: Digest) -> Option<String> {
        let filed = || Some(decode(&read_if_present(&self.claim_file(judge, answer)).ok()??));
        self.notes().read(judge, answer).map(|note| note.score).or_else(filed)
    }

    /// Makes the score of the kept answer outlast its note. If that fails, only `restore` misses it.
    pub(crate) fn claim(&self, judge: &dyn Judge, kept: &Entry) {
        let score = kept.score.to_string();
        let _ = disk::write_whole(&self.claim_file(judge, kept.digest()), score.as_bytes());
        let files = fs::read_dir(self.private("claims", "")).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            files.map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.path())).collect();
        files.sort();
        files.iter().rev().skip(MOST_CLAIMS).for_each(|(_, path)| drop(disk::remove(path)));
    }

    fn claim_file(&self, judge: &dyn Judge, answer: Digest) -> PathBuf {
        self.private("claims", "").join(format!("{}-{answer}", judge.digest()))
    }
}
