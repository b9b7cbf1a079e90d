//! Time limits for the phases of a run, which work with a budget of time or of work.

use crate::solve::Budget;

/// Measures the use of a part of a budget, from the moment at which it is created.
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

    /// The fraction of the allowance that is used, or `None` once all of it is.
    pub(super) fn progress(&self, budget: &Budget) -> Option<f32> {
        Some(((budget.progress() - self.begun) / self.share) as f32).filter(|&used| used < 1.0)
    }
}

/// What is left of a budget, in the units of a [`Timer`].
pub(super) fn remaining(budget: &Budget) -> u64 {
    ((1.0 - budget.progress()) * budget.size() as f64) as u64
}
