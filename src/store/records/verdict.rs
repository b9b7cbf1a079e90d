//! A trial's own result, as a contest that runs the solver would see it.
//!
//! Verdicts are declared from the mildest to the worst, and callers take the greatest as the worst.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::curve::Curve;
use crate::solve::Score;

/// The verdict on a trial, mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Accepted,
    /// It earns nothing, though its answer may become the best.
    OverTime,
    Invalid,
    OverMemory,
    Crashed,
    /// The judge failed, which says nothing of the solver.
    #[serde(other)]
    Unjudged,
}

impl Verdict {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Verdict::Accepted => "accepted",
            Verdict::OverTime => "over time",
            Verdict::Invalid => "invalid",
            Verdict::OverMemory => "over memory",
            Verdict::Crashed => "crashed",
            Verdict::Unjudged => "not judged",
        }
    }
}

/// What one seed earned on one task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sample {
    pub(crate) verdict: Verdict,
    /// None if it earns nothing.
    pub(crate) score: Option<Score>,
    /// The solver's own time, and its tree's peak memory.
    pub(crate) seconds: f64,
    pub(crate) memory_mb: Option<f64>,
    /// From its `[DATA]` lines.
    pub(crate) data: BTreeMap<String, String>,
    /// Empty if it had only its last score, which came after `seconds`.
    pub(crate) curve: Curve,
}
