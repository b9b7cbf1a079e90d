//! Writes the record of a run: a file of JSON lines of its own, so that runs never share one.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::disk::with_folder;
use super::record::{FORMAT, Line, RunEnd, RunStart, TrialRecord};
use super::tuning::{Tuned, TuningTrial};
use crate::base::Error;

/// The journal of the run in progress. The run holds a lock on it for as long as it lives.
pub(crate) struct Journal {
    file: File,
    path: PathBuf,
    /// A write failed, perhaps halfway, so the next line must not run on from it.
    torn: bool,
}

impl Journal {
    pub(crate) fn create(folder: &Path, start: RunStart) -> Result<Self, Error> {
        let path = folder.join(format!("{}.jsonl", start.id));
        let file = with_folder(&path, || File::create_new(&path));
        let file = file.map_err(|cause| Error::in_file(&path, cause))?;
        // Where there are no locks, a live run looks like a killed one.
        let _ = file.try_lock();
        let mut journal = Self { file, path, torn: false };
        journal.append(&Line::Run(Box::new(RunStart { format: FORMAT, ..start })))?;
        Ok(journal)
    }

    /// Opens a stopped tuning's journal to carry it on.
    pub(crate) fn resume(path: &Path) -> Result<Self, Error> {
        let mut journal = Self::reopen(path).map_err(Error::before_start)?;
        if let Err(TryLockError::WouldBlock) = journal.file.try_lock() {
            return Err(Error::in_file(path, "this tuning is already running").before_start());
        }
        journal.append(&Line::Resumed(Timestamp::now())).map_err(Error::before_start)?;
        Ok(journal)
    }

    /// Adds its outcome to the journal of a tuning that has ended.
    pub(crate) fn conclude(path: &Path, tuned: Tuned) -> Result<(), Error> {
        Self::reopen(path)?.append(&Line::Tuned(Box::new(tuned)))
    }

    fn reopen(path: &Path) -> Result<Self, Error> {
        let open = || {
            let (file, mut last) = (File::options().read(true).append(true).open(path)?, [0]);
            file.read_exact_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
            // A kill may have cut the last line short.
            io::Result::Ok(Self { file, path: path.to_owned(), torn: last != *b"\n" })
        };
        open().map_err(|cause| Error::in_file(path, cause))
    }

    pub(crate) fn record_trial(&mut self, trial: TuningTrial) -> Result<(), Error> {
        self.append(&Line::Trial(Box::new(trial)))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn record(&mut self, attempt: TrialRecord) -> Result<(), Error> {
        self.append(&Line::Attempt(Box::new(attempt)))
    }

    pub(crate) fn finish(&mut self, end: RunEnd) -> Result<(), Error> {
        self.append(&Line::End(end))?;
        self.file.sync_all().map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn append(&mut self, line: &Line) -> Result<(), Error> {
        let json = serde_json::to_string(line).map_err(Error::failed)?;
        let text = format!("{}{json}\n", if self.torn { "\n" } else { "" });
        let written = self.file.write_all(text.as_bytes());
        self.torn = written.is_err();
        written.map_err(|cause| Error::in_file(&self.path, cause))
    }
}
