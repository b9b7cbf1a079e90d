//! Schedules that scale to the budget, whether that is time or work.

use serde::{Deserialize, Serialize};

use crate::solve::Budget;

/// A quantity that moves geometrically from the start of a cooling to its end.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ramp(pub(super) f32, pub(super) f32);

impl Ramp {
    pub(super) fn at(self, progress: f32) -> f32 {
        self.0 * (self.1 / self.0).powf(progress.clamp(0.0, 1.0))
    }
}

/// A part of a budget, from the moment at which it is set.
#[derive(Debug, Clone, Copy)]
pub(super) struct Timer {
    begun: f64,
    share: f64,
}

impl Timer {
    /// `allowance` is in units of work, or in microseconds if the budget is one of time.
    pub(super) fn new(budget: &Budget, allowance: u64) -> Self {
        Self {
            begun: budget.progress(),
            share: (allowance + 1) as f64 / (budget.size() + 1) as f64,
        }
    }

    /// The share of the allowance that is used; `None` once it all is.
    pub(super) fn progress(&self, budget: &Budget) -> Option<f32> {
        Some(((budget.progress() - self.begun) / self.share) as f32).filter(|&used| used < 1.0)
    }
}

/// What is left of a budget, in the units of a [`Timer`].
pub(super) fn remaining(budget: &Budget) -> u64 {
    ((1.0 - budget.progress()) * budget.size() as f64) as u64
}
