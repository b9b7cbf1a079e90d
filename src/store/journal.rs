//! Writes the record of a run: a file of JSON lines of its own, so that runs never share one.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::disk::with_folder;
use super::record::{Attempt, FORMAT, Line, RunEnd, RunStart};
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

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn record(&mut self, attempt: Attempt) -> Result<(), Error> {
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
