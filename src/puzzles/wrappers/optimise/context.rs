//! The state that one thread passes to every move: its budget, random numbers and buffers.

use super::model::{Grid, Paths, VisitIndex};
use super::reroute::Reroute;
use super::timer::Timer;
use crate::base::Rng;
use crate::solve::Budget;

pub(super) struct Context<'a> {
    pub(super) rng: Rng,
    pub(super) paths: Paths<'a>,
    pub(super) reroute: Reroute,
    pub(super) visits: VisitIndex,
    /// Units of work done since the budget was last charged.
    pub(super) work: u64,
    pub(super) budget: Budget,
}

impl<'a> Context<'a> {
    pub(super) fn new(grid: &'a Grid, budget: Budget, mut rng: Rng) -> Self {
        let visits = VisitIndex::new(grid);
        Self {
            paths: Paths::new(grid),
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
