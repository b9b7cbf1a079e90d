//! The place of one task's answer, and the only code that writes one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::files::{replace, sync_folder, with_folder};
use super::note::Note;
use super::{Entry, Judge, PRIVATE_FOLDER, Refusal, folder_of, read_if_present};
use crate::base::{Digest, Error};
use crate::solve::{Ranking, Score};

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

/// What came of an offer.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Offered {
    /// The score of the valid answer that was there, if any.
    pub(crate) before: Option<Score>,
    /// The score of the answer that is there now.
    pub(crate) after: Score,
    pub(crate) replaced: bool,
    /// Where the old file went if it was invalid or an unfounded claim, or the loser of a conflict.
    pub(crate) set_aside: Option<PathBuf>,
    /// Set when the two answers cannot both be true. The command must then fail.
    pub(crate) conflict: Option<Error>,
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

    /// Replays the answer. Takes no lock and creates nothing.
    pub(crate) fn load(&self, judge: &dyn Judge) -> Result<Kept, Error> {
        read_if_present(&self.path)?.map_or(Ok(Kept::Missing), |bytes| self.replay(judge, &bytes))
    }

    /// Keeps `new` if it beats what is on disk at this moment.
    pub(crate) fn offer(&self, judge: &dyn Judge, new: &Entry) -> Result<Offered, Error> {
        self.offer_unsynced(judge, new).inspect(|offered| {
            if offered.replaced {
                sync_folder(folder_of(&self.path));
            }
        })
    }

    /// The same, for a caller that syncs the folder once for many answers, which halves the waits
    /// for the disk. Until then a power cut may bring back the old answer, whole.
    pub(crate) fn offer_unsynced(&self, judge: &dyn Judge, new: &Entry) -> Result<Offered, Error> {
        let _lock = self.lock().map_err(|cause| self.cannot_save(cause))?;
        judge.confirm_unchanged()?;
        let bytes = read_if_present(&self.path)?;
        let kept = bytes.as_ref().map(|bytes| self.replay(judge, bytes)).transpose()?;
        self.settle(judge, new, kept.and_then(Kept::valid), bytes.as_deref())
            .map_err(|cause| self.cannot_save(cause))
    }

    /// Keeps an answer that could not be judged or saved, so that the user can look at it.
    pub(crate) fn set_aside(&self, bytes: &[u8]) -> Result<PathBuf, Error> {
        let locked = self.lock().and_then(|_lock| self.copy_aside(bytes));
        locked.map_err(|cause| self.cannot_save(cause))
    }

    /// Keeps what a solver wrote to standard error, in place of the last such text.
    pub(crate) fn keep_log(&self, suffix: &str, text: &[u8]) -> io::Result<PathBuf> {
        let path = self.private("logs", suffix);
        with_folder(&path, || fs::write(&path, text))?;
        Ok(path)
    }

    /// Makes the answer's folder, and fails now if an answer of this size could not be saved there.
    pub(crate) fn probe(&self, bytes: usize) -> io::Result<()> {
        let _lock = self.lock()?;
        let written = fs::write(self.draft(), vec![b'.'; bytes]);
        written.and(fs::remove_file(self.draft()))?;
        tempfile::tempfile_in(folder_of(&self.path)).map(drop)
    }

    fn replay(&self, judge: &dyn Judge, bytes: &[u8]) -> Result<Kept, Error> {
        let note = |answer| Note::read(&self.note(), judge, answer);
        let cause = match judge.check(bytes) {
            Ok(entry) => {
                let standing = note(entry.digest()).map_or(entry.standing, |note| note.standing());
                return Ok(Kept::Valid(Entry { standing, ..entry }));
            }
            // A judge that crashes with an exit code looks like one that says "invalid".
            Err(Refusal::Invalid(reason)) => match note(Digest::of([bytes])) {
                Some(Note { score, .. }) if judge.revision().is_none() => format!(
                    "the judge once scored this answer {score} and now rejects it ({reason}); \
                     mend the judge, or remove the answer"
                ),
                _ => return Ok(Kept::Invalid(reason)),
            },
            Err(Refusal::JudgeFailed(cause)) => cause,
        };
        Err(Error::in_file(&self.path, cause))
    }

    /// Decides between `new` and the file's `bytes`, which are the answer `old` if they are valid.
    fn settle(
        &self,
        judge: &dyn Judge,
        new: &Entry,
        old: Option<Entry>,
        bytes: Option<&[u8]>,
    ) -> io::Result<Offered> {
        let ranking = old.as_ref().map_or(Ranking::Better, |old| new.against(old));
        let is_plan = new.score.value().is_some();
        let replaced = ranking == Ranking::Better || (ranking == Ranking::Conflict && is_plan);
        let outranked = old.as_ref().is_some_and(|old| {
            old.bytes == new.bytes || (old.is_trusted() && ranking != Ranking::Conflict)
        });
        let loser = if replaced { bytes } else { Some(&*new.bytes) };
        let worth_keeping = if replaced { !outranked } else { ranking == Ranking::Conflict };
        let set_aside =
            loser.filter(|_| worth_keeping).map(|it| self.copy_aside(it)).transpose()?;

        let mut after = new.score.clone();
        match &old {
            Some(old) if !replaced => {
                // A proof holds for every answer with the proved score.
                let proof = if new.score == old.score { new.standing } else { old.standing };
                if proof > old.standing || judge.revision().is_none() {
                    Note::write(&self.note(), judge, &Entry { standing: proof, ..old.clone() })?;
                }
                after = old.score.clone();
            }
            _ => {
                replace(&self.path, &self.draft(), &new.bytes)?;
                Note::write(&self.note(), judge, new)?;
            }
        }
        let before = old.map(|old| old.score);
        let conflict = match (ranking, &before, &set_aside) {
            (Ranking::Conflict, Some(old), Some(aside)) => Some(self.conflict(new, old, aside)),
            _ => None,
        };
        Ok(Offered { before, after, replaced, set_aside, conflict })
    }

    fn conflict(&self, new: &Entry, old: &Score, aside: &Path) -> Error {
        let (new, aside) = (&new.score, aside.display());
        let cause = format!("\"{new}\" conflicts with the kept \"{old}\"; the loser is in {aside}");
        Error::in_file(&self.path, cause)
    }

    /// The name holds the content's digest, so nothing that was set aside is ever overwritten.
    fn copy_aside(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let path = self.private("aside", &format!(".{}", &Digest::of([bytes]).to_string()[..12]));
        replace(&path, &self.draft(), bytes)?;
        sync_folder(folder_of(&path));
        Ok(path)
    }

    /// Waits for the folder's lock, which the system frees however its holder ends. It is a file
    /// of its own, never deleted, because a rename swaps the answer's file.
    fn lock(&self) -> io::Result<File> {
        let path = folder_of(&self.path).join(PRIVATE_FOLDER).join("lock");
        let file = with_folder(&path, || File::options().create(true).append(true).open(&path))?;
        file.lock()?;
        Ok(file)
    }

    /// The lock makes one draft name safe, so killed runs cannot pile up drafts.
    fn draft(&self) -> PathBuf {
        folder_of(&self.path).join(PRIVATE_FOLDER).join("draft")
    }

    fn note(&self) -> PathBuf {
        self.private("notes", ".json")
    }

    fn private(&self, folder: &str, suffix: &str) -> PathBuf {
        let mut name = OsString::from(self.path.file_name().unwrap_or_default());
        name.push(suffix);
        self.path.with_file_name(PRIVATE_FOLDER).join(folder).join(name)
    }

    fn cannot_save(&self, cause: io::Error) -> Error {
        Error::in_file(&self.path, format_args!("cannot save: {cause}"))
    }
}
