//! The record of how a race ended.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RaceVerdict {
    Better,
    Worse,
    /// The interval lies within the margin.
    Same,
    /// No tasks are left.
    Unclear,
}

impl RaceVerdict {
    pub(crate) fn word(self) -> &'static str {
        match self {
            RaceVerdict::Better => "better",
            RaceVerdict::Worse => "worse",
            RaceVerdict::Same => "same",
            RaceVerdict::Unclear => "unclear",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RaceRecord {
    /// None while it goes on, or if it was stopped.
    pub(crate) verdict: Option<RaceVerdict>,
    pub(crate) by_failure: bool,
    /// The ids of the challenger or the leading setting, and of the run that it is measured against.
    pub(crate) run: String,
    pub(crate) against: String,
    pub(crate) pairs: usize,
    /// None where there is no bound.
    pub(crate) ratio: Option<f64>,
    pub(crate) interval: Option<[Option<f64>; 2]>,
}
