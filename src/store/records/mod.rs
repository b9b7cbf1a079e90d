//! What is recorded of runs and trials: plain data, which the database holds as JSON.
//!
//! Readers ignore fields that they do not know, and a new field must be optional, so every later
//! version reads these records.

mod curve;
mod race;
mod run;
mod solver;
mod status;
mod trial;
mod tuning;
mod verdict;

pub(crate) use curve::Curve;
pub(crate) use race::{RaceRecord, RaceVerdict};
pub(crate) use run::{LastTrial, RunEnd, RunRole, RunStart, SolverRecord, SourceFile, Sources};
pub(crate) use solver::{GainRate, SolverHistory, SolverTotals};
pub(crate) use status::{
    Failure, Gain, HostStatus, OwnScore, RunStatus, RunningTrial, SolverStatus,
};
pub(super) use trial::score_from_json;
pub(crate) use trial::{Ending, TrialRecord};
pub(crate) use tuning::{Extent, RaceResult, Searched, Tuned, TuningStart, TuningTrial};
pub(crate) use verdict::{Sample, Verdict};
