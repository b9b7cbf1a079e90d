//! The file through which a live run tells other terminals how it stands.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::disk;
use super::files::{folder_of, read_if_present};
use super::history::{Run, is_held};

/// How a run stood when it last said so. Scores are as the run's JSON gives them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunStatus {
    pub(crate) pid: u32,
    pub(crate) updated: Timestamp,
    pub(crate) expected_end: Option<Timestamp>,
    pub(crate) tasks: usize,
    pub(crate) reached: usize,
    pub(crate) new: usize,
    pub(crate) improved: usize,
    pub(crate) failed: usize,
    /// Those that have ended, and all that there will be, if that is known.
    pub(crate) trials: usize,
    pub(crate) planned_trials: Option<usize>,
    pub(crate) working: Vec<Working>,
    /// The latest few of each, oldest first.
    pub(crate) gains: Vec<Gain>,
    pub(crate) failures: Vec<Failure>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Working {
    pub(crate) task: String,
    pub(crate) since: Timestamp,
    pub(crate) deadline: Option<Timestamp>,
    pub(crate) best: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gain {
    pub(crate) task: String,
    pub(crate) before: Value,
    pub(crate) after: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) task: String,
    pub(crate) failure: String,
}

impl RunStatus {
    /// None if the run has told nothing yet. A killed run's file stays: see [`Run::is_live`].
    pub(crate) fn of(run: &Run) -> Option<Self> {
        serde_json::from_slice(&read_if_present(&status_beside(&run.file.path)).ok()??).ok()
    }
}

/// The file of the run in progress. It goes when this is dropped.
pub(crate) struct StatusFile(PathBuf);

impl StatusFile {
    /// Removes those that killed runs have left.
    pub(crate) fn beside(journal: &Path) -> Self {
        let path = status_beside(journal);
        for entry in fs::read_dir(folder_of(&path)).into_iter().flatten().flatten() {
            if !is_held(&journal.with_file_name(entry.file_name()).with_extension("jsonl")) {
                let _ = disk::remove(&entry.path());
            }
        }
        Self(path)
    }

    /// A reader finds the old text or the new. Nothing is synced, as it dies with the run.
    pub(crate) fn write(&self, status: &RunStatus) -> io::Result<()> {
        let next = self.0.with_extension("next");
        disk::write(&next, &serde_json::to_vec(status)?)?;
        disk::rename(&next, &self.0)
    }
}

impl Drop for StatusFile {
    fn drop(&mut self) {
        let _ = disk::remove(&self.0);
    }
}

fn status_beside(journal: &Path) -> PathBuf {
    let name = journal.file_name().unwrap_or_default();
    folder_of(journal).with_file_name("status").join(name).with_extension("json")
}
