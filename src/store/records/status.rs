//! What a live run tells `runner status`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::race::RaceRecord;
use super::solver::SolverTotals;

/// A run's state when it last wrote its status. Scores are in the form of the run's JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunStatus {
    pub(crate) pid: u32,
    pub(crate) updated: Timestamp,
    pub(crate) expected_end: Option<Timestamp>,
    /// The command's runs, such as a sweep's settings. The counts have each task once for each.
    pub(crate) runs: usize,
    pub(crate) tasks: usize,
    pub(crate) reached: usize,
    pub(crate) new: usize,
    pub(crate) improved: usize,
    pub(crate) failed: usize,
    /// The number of trials that have ended, and the total if it is known.
    pub(crate) trials: usize,
    pub(crate) planned_trials: Option<usize>,
    pub(crate) working: Vec<RunningTrial>,
    /// The latest few of each, oldest first.
    pub(crate) gains: Vec<Gain>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) results: Vec<OwnScore>,
    /// What each named solver has done in this run.
    pub(crate) solvers: Vec<SolverStatus>,
    /// The race's state, if the run is a race.
    pub(crate) race: Option<RaceRecord>,
    /// Empty without `--hosts` or `--slurm`.
    pub(crate) hosts: Vec<HostStatus>,
}

/// What a trial found itself, whether or not that is a gain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct OwnScore {
    pub(crate) task: String,
    pub(crate) own: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SolverStatus {
    pub(crate) kind: String,
    pub(crate) solver: String,
    #[serde(flatten)]
    pub(crate) totals: SolverTotals,
}

/// One of the machines that a run uses.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HostStatus {
    pub(crate) name: String,
    /// How many trials it can run at once. Under Slurm that is not known.
    pub(crate) slots: Option<usize>,
    /// Its trials that run now, and those that have ended.
    pub(crate) running: usize,
    pub(crate) trials: usize,
    /// Why it cannot be used now.
    pub(crate) lost: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunningTrial {
    pub(crate) task: String,
    pub(crate) since: Timestamp,
    pub(crate) deadline: Option<Timestamp>,
    pub(crate) best: Value,
    pub(crate) host: Option<String>,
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
