//! The state that one thread carries through the phases of a run.

use std::sync::{Arc, OnceLock};

use crate::base::Rng;
use crate::puzzles::wrappers::map::Mine;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Coverage, Grid, Plan, Reach, Shape, Solution};
use crate::puzzles::wrappers::optimise::threads::{Elite, Team};
use crate::puzzles::wrappers::optimise::timer::remaining;
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::solve::{Budget, Lease, SearchThread};

/// The state that all threads on a task share.
#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) team: Team,
    /// The work for each start, if the leader chooses a multi-start.
    pub(super) start_allowance: OnceLock<u64>,
    /// The stored answer. It is kept apart until the starts have ended.
    pub(super) stored: Elite,
    pub(super) elite: Elite,
}

pub(crate) struct Optimiser<'a> {
    pub(super) thread: &'a SearchThread<'a>,
    pub(super) shared: &'a Shared,
    /// The coverage of an empty plan, which each new solution copies.
    pub(super) empty_coverage: Coverage<'a>,
    pub(super) context: Context<'a>,
}

/// Leases the memory for one thread. `None` if there is not enough memory or time to anneal.
pub(crate) fn lease_memory(mine: &Mine, budget: &mut Budget, is_leader: bool) -> Option<Lease> {
    has_time_to_anneal(mine, budget).then_some(())?;
    let (cells, area) = ((mine.width + 80) as u64 * (mine.height + 16) as u64, mine.area() as u64);
    // Tables over the padded grid, copies of the plan, and the tour's distance cache.
    let bytes = 112 * cells + 100 * area + (500 * area).min(16 << 20) + (2 << 20);
    let lease = if is_leader { budget.wait_for_memory(bytes) } else { budget.lease_to_help(bytes) };
    lease.filter(|_| has_time_to_anneal(mine, budget))
}

/// Whether an initial plan could be annealed before the budget ends.
fn has_time_to_anneal(mine: &Mine, budget: &Budget) -> bool {
    remaining(budget) as f32 >= TUNING.budget.least_work * mine.area() as f32
}

impl<'a> Optimiser<'a> {
    pub(crate) fn new(
        grid: &'a Grid,
        thread: &'a SearchThread<'a>,
        shared: &'a Shared,
        rng: Rng,
    ) -> Self {
        let context = Context::new(grid, thread.budget.clone(), rng);
        let empty_coverage = Coverage::new(grid, Arc::new(Reach::new(grid, Shape::line(0))));
        Self { thread, shared, empty_coverage, context }
    }

    /// Runs the leader's jobs until it releases its helpers.
    pub(crate) fn help(&mut self) {
        self.shared.team.help(&self.empty_coverage, &mut self.context);
    }

    pub(crate) fn into_budget(self) -> Budget {
        self.context.budget
    }

    pub(super) fn solution(&self, plan: Plan, reach: Arc<Reach>) -> Solution<'a> {
        let mut coverage = self.empty_coverage.clone();
        coverage.reach = reach;
        coverage.penalties.fill(TUNING.penalties.initial);
        Solution::new(plan, coverage)
    }
}
