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

    pub(crate) fn restore<'a>(&self, empty_coverage: &Coverage<'a>) -> Solution<'a> {
        let mut coverage = empty_coverage.clone();
        (coverage.reach, coverage.min_penalty) = (Arc::clone(&self.reach), self.min_penalty);
        coverage.penalties.copy_from_slice(&self.penalties);
        let solution = Solution::new(self.plan.clone(), coverage);
        Solution { prices: self.prices.clone(), schedule: self.schedule.clone(), ..solution }
    }
}
