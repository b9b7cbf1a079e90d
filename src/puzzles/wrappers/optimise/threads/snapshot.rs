//! A copy of a solution that can be sent to other threads.

use std::sync::Arc;

use crate::puzzles::wrappers::optimise::model::{
    Coverage, Plan, Prices, Reach, Schedule, Solution,
};

pub(crate) struct Snapshot {
    plan: Plan,
    reach: Arc<Reach>,
    penalties: Vec<f32>,
    min_penalty: f32,
    prices: Prices,
    pub(crate) schedule: Schedule,
}

impl Snapshot {
    pub(crate) fn of(solution: &Solution) -> Arc<Self> {
        Arc::new(Self {
            plan: solution.plan.clone(),
            reach: Arc::clone(&solution.coverage.reach),
            penalties: solution.coverage.penalties.clone(),
            min_penalty: solution.coverage.min_penalty,
            prices: solution.prices.clone(),
            schedule: solution.schedule.clone(),
        })
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Whether both descend from one initial plan, and so have the same workers and arm shape.
    pub(crate) fn has_same_origin(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.reach, &other.reach)
    }

    pub(crate) fn restore<'a>(&self, empty_coverage: &Coverage<'a>) -> Solution<'a> {
        let mut coverage = empty_coverage.clone();
        (coverage.reach, coverage.min_penalty) = (Arc::clone(&self.reach), self.min_penalty);
        coverage.penalties.copy_from_slice(&self.penalties);
        let solution = Solution::new(self.plan.clone(), coverage);
        Solution { prices: self.prices.clone(), schedule: self.schedule.clone(), ..solution }
    }
}
