//! The test of a tuning: its choice against the defaults, in pairs of runs on one task and seed.
//! The tuner only collects the pairs; `results` works out what they show.

use super::response::Objective;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pair {
    pub(crate) task: usize,
    /// How often the task was run, relative to the others.
    pub(crate) rate: f64,
    /// Of the defaults and of the challenger. `None` is a failure.
    pub(crate) scores: [Option<f64>; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Confirmation {
    pub(crate) pairs: Vec<Pair>,
    pub(crate) objective: Objective,
    /// Whether the search has run none of the pairs' tasks.
    pub(crate) is_on_unseen_tasks: bool,
    /// The confidence level that a claim of a gain needs.
    pub(crate) confidence: f64,
}

/// What the pairs show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Gain {
    pub(crate) pairs: usize,
    pub(crate) is_on_unseen_tasks: bool,
    /// How much better the challenger's total is, as a share of the defaults'. For ranks, the share
    /// of pairs that it won less the share that it lost.
    pub(crate) gain: f64,
    /// `None` if too few pairs differ.
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) confidence: f64,
    /// The gain in standard errors.
    pub(crate) lead: f64,
}

impl Gain {
    pub(crate) fn shows_gain(&self) -> bool {
        self.interval.is_some_and(|[low, _]| low > 0.0)
    }

    pub(crate) fn shows_loss(&self) -> bool {
        self.interval.is_some_and(|[_, high]| high < 0.0)
    }
}
