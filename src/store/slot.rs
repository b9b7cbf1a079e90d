//! The place of one answer, and what it holds. Reading takes no lock and creates nothing.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::disk::{self, Draft};
use super::entry::{Entry, Judge, Refusal};
use super::files::{PRIVATE_FOLDER, folder_of, read_if_present};
use super::note::NoteFiles;
use crate::base::{Digest, Error};

/// The longest name that file systems take.
const NAME_BYTES: usize = 255;
/// How many files are kept in `aside/` for each slot.
const MOST_ASIDE: usize = 8;

/// What a slot holds.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kept {
    Missing,
    Invalid(String),
    Valid(Entry),
}

impl Kept {
    pub(crate) fn valid(self) -> Option<Entry> {
        match self {
            Kept::Valid(entry) => Some(entry),
            Kept::Missing | Kept::Invalid(_) => None,
        }
    }
}

/// A slot's file as it was read, and what the judge made of it.
pub(super) struct Reading {
    pub(super) bytes: Option<Vec<u8>>,
    pub(super) kept: Kept,
    /// Set if it is invalid only in that the judge gave it no score.
    pub(super) doubt: Option<Doubt>,
}

pub(super) enum Doubt {
    NeverScored,
    /// The judge gave this score to this very answer to this very task.
    OnceScored {
        score: String,
        is_suspect: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Slot {
    path: PathBuf,
}

impl Slot {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Replays the answer.
    pub(crate) fn load(&self, judge: &dyn Judge) -> Result<Kept, Error> {
        self.believe(self.read(judge)?).map(|reading| reading.kept)
    }

    /// The answer's digest and its score as text, if this very judge is on record as having given one.
    pub(crate) fn noted(&self, judge: &dyn Judge) -> Option<(Digest, String)> {
        let answer = Digest::of([&*read_if_present(&self.path).ok()??]);
        let note = self.notes().read(judge, answer).filter(|note| note.is_by(judge))?;
        Some((answer, note.score))
    }

    pub(super) fn read(&self, judge: &dyn Judge) -> Result<Reading, Error> {
        let Some(bytes) = read_if_present(&self.path)? else {
            return Ok(Reading { bytes: None, kept: Kept::Missing, doubt: None });
        };
        let note = |answer| self.notes().read(judge, answer);
        let (kept, doubt) = match judge.check(&bytes) {
            Ok(entry) => {
                let noted = note(entry.digest()).or_else(|| note(Digest::of([&*bytes])));
                let standing = noted.map_or(entry.standing, |note| note.standing());
                (Kept::Valid(Entry { standing, ..entry }), None)
            }
            Err(Refusal::Invalid(reason)) => (Kept::Invalid(reason), None),
            Err(Refusal::Unscored(reason)) => {
                let doubt = note(Digest::of([&*bytes])).map_or(Doubt::NeverScored, |note| {
                    Doubt::OnceScored { is_suspect: note.is_suspect(judge), score: note.score }
                });
                (Kept::Invalid(reason), Some(doubt))
            }
            Err(Refusal::JudgeFailed(cause)) => return Err(Error::in_file(&self.path, cause)),
            Err(Refusal::JudgeAway(cause)) => {
                return Err(Error::in_file(&self.path, cause).passing());
            }
        };
        Ok(Reading { bytes: Some(bytes), kept, doubt })
    }

    /// Fails for an answer that the judge once scored and now gives no score: a judge that
    /// crashes with an exit code looks like one that says "invalid".
    pub(super) fn believe(&self, reading: Reading) -> Result<Reading, Error> {
        let (Kept::Invalid(reason), Some(Doubt::OnceScored { score, .. })) =
            (&reading.kept, &reading.doubt)
        else {
            return Ok(reading);
        };
        let cause =
            format!("the judge once scored this answer {score} and now rejects it ({reason})");
        Err(Error::in_file(&self.path, cause).with("mend the judge, or remove the answer"))
    }

    /// Keeps an answer for the user to look at, in place of the oldest once there are too many.
    pub(crate) fn set_aside(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let places: Vec<_> =
            (1..=MOST_ASIDE).map(|number| self.private("aside", &format!(".{number}"))).collect();
        let holds_it = |path: &&PathBuf| {
            read_if_present(path).is_ok_and(|found| found.as_deref() == Some(bytes))
        };
        if let Some(path) = places.iter().find(holds_it) {
            return Ok(path.clone());
        }
        let written = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
        let path = places.into_iter().min_by_key(written).expect("there are places");
        disk::write_whole(&path, bytes).map(|()| path)
    }

    /// Keeps what a solver wrote to standard error, in place of the last such text.
    pub(crate) fn keep_log(&self, suffix: &str, text: &[u8]) -> io::Result<PathBuf> {
        let path = self.private("logs", suffix);
        disk::write_over(&path, text).map(|()| path)
    }

    /// Makes the answer's folder, and fails now if an answer of this size could not be saved there.
    pub(crate) fn probe(&self, bytes: usize) -> io::Result<()> {
        let private = self.private_folder();
        let draft = disk::with_folder(&private.join("-"), || Draft::new(&private))?;
        draft.file().write_all(&vec![b'.'; bytes])?;
        disk::sweep_drafts(&private);
        tempfile::tempfile_in(folder_of(&self.path)).map(drop)
    }

    pub(super) fn notes(&self) -> NoteFiles {
        NoteFiles { current: self.private("notes", ".json"), next: self.private("notes", ".next") }
    }

    pub(super) fn private_folder(&self) -> PathBuf {
        self.path.with_file_name(PRIVATE_FOLDER)
    }

    /// This slot's file in a folder of `.runner`. A name that would be too long is shortened.
    pub(super) fn private(&self, folder: &str, suffix: &str) -> PathBuf {
        let mut name = OsString::from(self.path.file_name().unwrap_or_default());
        if name.len() + suffix.len() > NAME_BYTES {
            let digest = Digest::of([name.as_encoded_bytes()]);
            name = format!("{:.40}-{digest}", name.to_string_lossy()).into();
        }
        name.push(suffix);
        self.private_folder().join(folder).join(name)
    }
}
