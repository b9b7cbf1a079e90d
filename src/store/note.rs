//! What is known of a kept answer but cannot be replayed.
//!
//! A note counts only for the very task, answer and solver revision that it names. A stale, torn
//! or missing one is ignored, so notes need neither a sync nor an atomic write.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::files::with_folder;
use super::{Entry, Judge, Standing, read_if_present};
use crate::base::Digest;

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Note {
    format: u32,
    task: String,
    answer: String,
    revision: Option<u32>,
    pub(super) score: String,
    solved: bool,
    proved: bool,
}

impl Note {
    pub(super) fn read(path: &Path, judge: &dyn Judge, answer: Digest) -> Option<Self> {
        let note: Self = serde_json::from_slice(&read_if_present(path).ok()??).ok()?;
        let applies = note.format == FORMAT
            && note.revision == judge.revision()
            && note.task == judge.digest().to_string()
            && note.answer == answer.to_string();
        applies.then_some(note)
    }

    /// Writes a note, unless a built-in judge can tell as much from the answer alone.
    pub(super) fn write(path: &Path, judge: &dyn Judge, entry: &Entry) -> io::Result<()> {
        let is_plain_plan = entry.score.value().is_some() && entry.standing < Standing::Proved;
        if is_plain_plan && judge.revision().is_some() {
            return Ok(());
        }
        let note = Self {
            format: FORMAT,
            task: judge.digest().to_string(),
            answer: entry.digest().to_string(),
            revision: judge.revision(),
            score: entry.score.to_string(),
            solved: entry.standing >= Standing::Solved,
            proved: entry.standing == Standing::Proved,
        };
        let text = serde_json::to_vec(&note)?;
        with_folder(path, || fs::write(path, &text))
    }

    pub(super) fn standing(&self) -> Standing {
        match (self.solved, self.proved) {
            (_, true) => Standing::Proved,
            (true, false) => Standing::Solved,
            (false, false) => Standing::Judged,
        }
    }
}
