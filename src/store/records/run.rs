//! The record of a run as a whole. Readers ignore fields that they do not know.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::race::RaceRecord;
use super::tuning::TuningStart;
use crate::base::Digest;
use crate::solve::Goal;

/// What a run was asked to do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunStart {
    /// The format of the store that first recorded it.
    pub(crate) format: u32,
    /// Unique across machines.
    pub(crate) id: String,
    /// From `--name`.
    pub(crate) name: Option<String>,
    pub(crate) started: Timestamp,
    pub(crate) version: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) seed: u64,
    pub(crate) cores: usize,
    /// The limit per task. None under `--work`, and in a night that sizes its own attempts.
    pub(crate) seconds: Option<f64>,
    pub(crate) work: Option<u64>,
    /// The limit for the whole run.
    pub(crate) night_seconds: Option<f64>,
    pub(crate) strategy: String,
    pub(crate) solver: Option<String>,
    pub(crate) fresh: bool,
    /// `I/N`.
    pub(crate) shard: Option<String>,
    /// A digest of the task names before sharding. Shards that differ in it do not form one whole
    /// run.
    pub(crate) list_digest: String,
    pub(crate) tasks: usize,
    /// The solver's parameters: the defaults, and what `--set` changed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) params: BTreeMap<String, String>,
    /// From `--repeat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repeats: Option<u32>,
    /// A digest of the user's solver: its command's words, and the programs that they name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<String>,
    /// The lists of its snapshot's files: those of the key `sources`, and the executables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sources: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) executables: Option<String>,
    /// For a run of a sweep or a race, the id of the command's first run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// Set for `runner tune`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tuning: Option<TuningStart>,
    #[serde(skip_serializing_if = "RunRole::is_plain")]
    pub(crate) role: RunRole,
    /// The id of the run whose solver it runs again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rerun_of: Option<String>,
    /// The user's programs, by their names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) solvers: BTreeMap<String, SolverRecord>,
    /// From `runner pin --note`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
    /// Whether `merge` brought it from another store, so that it met other answer files.
    #[serde(skip_serializing)]
    pub(crate) merged: bool,
}

/// What a run is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RunRole {
    Try,
    /// A race's challenger, or one of its settings.
    Race,
    /// A race's baseline, on the tasks for which it had no result.
    Rerun,
    #[default]
    #[serde(other)]
    Plain,
}

impl RunRole {
    fn is_plain(&self) -> bool {
        *self == RunRole::Plain
    }
}

/// What it takes, besides the snapshot's files, to run one of a run's solvers again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SolverRecord {
    pub(crate) command: String,
    /// The contents of the files that it ran in place, by their paths from the command's folder.
    pub(crate) in_place: BTreeMap<String, Digest>,
}

impl RunStart {
    /// Its `--name`, or else its id.
    pub(crate) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }

    /// Whether `last` may stand for it.
    pub(crate) fn counts_as_last(&self) -> bool {
        self.tuning.is_none() && matches!(self.role, RunRole::Plain | RunRole::Race)
    }

    /// The same for all runs that one command made.
    pub(crate) fn command(&self) -> &str {
        self.command.as_deref().unwrap_or(&self.id)
    }
}

/// How a run ended. A run without one was killed, or is still going.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunEnd {
    pub(crate) seconds: f64,
    pub(crate) cancelled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) race: Option<RaceRecord>,
    /// For a race, the goal of each of the user's kinds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) goals: BTreeMap<String, Goal>,
}

/// When a task last had a complete trial. Runs take the tasks that have waited longest first.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct LastTrial {
    /// The task's digest at that time.
    pub(crate) digest: String,
    /// A logical time that orders the tasks; 0 for one that has had no trial.
    pub(crate) reached: u64,
}

impl LastTrial {
    /// Forgets the last trial if the task now has another `digest`, since its new content has had
    /// none.
    pub(crate) fn forget_if_changed(&mut self, digest: &str) {
        if !digest.is_empty() && digest != self.digest {
            *self = Self { digest: digest.into(), reached: 0 };
        }
    }
}

/// The files of a snapshot, by their paths from the configuration's folder.
pub(crate) type Sources = BTreeMap<String, SourceFile>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SourceFile {
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_executable: bool,
}
