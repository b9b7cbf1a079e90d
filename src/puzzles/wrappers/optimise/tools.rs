//! What one thread works with: its budget, its random numbers and its buffers.

use super::model::{Floor, Paths, Visits};
use super::moves::Reroute;
use super::pacing::Timer;
use crate::base::Rng;
use crate::solve::Budget;

pub(super) struct Tools<'a> {
    pub(super) rng: Rng,
    pub(super) paths: Paths<'a>,
    pub(super) reroute: Reroute,
    pub(super) visits: Visits,
    /// Units of work done since the budget was last charged.
    pub(super) work: u64,
    pub(super) budget: Budget,
}

impl<'a> Tools<'a> {
    pub(super) fn new(floor: &'a Floor, budget: Budget, mut rng: Rng) -> Self {
        let visits = Visits::new(floor);
        Self {
            paths: Paths::new(floor),
            reroute: Reroute::new(&mut rng),
            visits,
            rng,
            work: 0,
            budget,
        }
    }

    pub(super) fn timer(&self, allowance: u64) -> Timer {
        Timer::new(&self.budget, allowance)
    }

    /// Charges the work done since the last call, and says whether the search may go on.
    #[inline]
    pub(super) fn spend(&mut self) -> bool {
        let work =
            std::mem::take(&mut self.work) + self.paths.take_work() + self.reroute.take_work();
        self.budget.spend(work)
    }
}
