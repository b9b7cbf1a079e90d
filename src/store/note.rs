//! What is known of a kept answer but cannot be replayed.
//!
//! A note counts only for the very task, answer and solver revision that it names. A stale, torn
//! or missing one is ignored, so notes need no sync. A new one is written beside the old one
//! before its answer is renamed into place, so either answer has its note at every moment.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::disk;
use super::entry::{Entry, Judge, Standing};
use super::files::read_if_present;
use crate::base::Digest;

const FORMAT: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Note {
    format: u32,
    task: String,
    answer: String,
    revision: Option<u32>,
    pub(super) score: String,
    solved: bool,
    proved: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    judge: Option<String>,
}

/// The two places of a slot's note.
pub(super) struct NoteFiles {
    pub(super) current: PathBuf,
    pub(super) next: PathBuf,
}

impl Note {
    /// None if a built-in judge can tell as much from the answer alone.
    pub(super) fn on(entry: &Entry, judge: &dyn Judge) -> Option<Self> {
        let is_plain_plan = entry.score.value().is_some() && entry.standing < Standing::Proved;
        (!is_plain_plan || judge.revision().is_none()).then(|| Self {
            format: FORMAT,
            task: judge.digest().to_string(),
            answer: entry.digest().to_string(),
            revision: judge.revision(),
            score: entry.score.to_string(),
            solved: entry.standing >= Standing::Solved,
            proved: entry.standing == Standing::Proved,
            judge: judge.version().map(|version| version.to_string()),
        })
    }

    pub(super) fn standing(&self) -> Standing {
        match (self.solved, self.proved) {
            (_, true) => Standing::Proved,
            (true, false) => Standing::Solved,
            (false, false) => Standing::Judged,
        }
    }

    /// Whether it was made under the judge as that is now.
    pub(super) fn is_by(&self, judge: &dyn Judge) -> bool {
        self.judge.is_some() && self.judge == judge.version().map(|version| version.to_string())
    }

    /// Whether a judge that now rejects the answer is likelier to be right than it was then: it
    /// has been changed, or it gave the 0 that some judges give to a wrong answer.
    pub(super) fn is_suspect(&self, judge: &dyn Judge) -> bool {
        let now = judge.version().map(|version| version.to_string());
        self.score.parse() == Ok(0.0) || (self.judge.is_some() && self.judge != now)
    }
}

impl NoteFiles {
    pub(super) fn read(&self, judge: &dyn Judge, answer: Digest) -> Option<Note> {
        [&self.current, &self.next].into_iter().find_map(|path| {
            let note: Note = serde_json::from_slice(&read_if_present(path).ok()??).ok()?;
            let applies = note.format == FORMAT
                && note.revision == judge.revision()
                && note.task == judge.digest().to_string()
                && note.answer == answer.to_string();
            applies.then_some(note)
        })
    }

    /// Runs `change`, after which the slot holds the answer that `note` is about.
    pub(super) fn replace(
        &self,
        note: Option<Note>,
        change: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(note) = note else { return change() };
        disk::write(&self.next, &serde_json::to_vec(&note)?)?;
        change()?;
        // Where it is, it is found too.
        let _ = disk::rename(&self.next, &self.current);
        Ok(())
    }
}
