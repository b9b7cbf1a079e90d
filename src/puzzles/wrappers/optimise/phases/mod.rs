//! The phases of a run, and the state that one thread takes through them.

pub(super) mod beam;
mod cool;
mod race;
pub(super) mod rebuild;
mod warm_start;

use std::sync::Arc;

pub(super) use race::Race;

use super::model::{Cover, Draft, Floor, Plan, Reach, Shape};
use super::pacing::remaining;
use super::threads::Shared;
use super::tools::Tools;
use super::tuning::TUNING;
use crate::base::Rng;
use crate::puzzles::wrappers::Mine;
use crate::solve::{Budget, Lease, SearchThread};

pub(super) struct Optimiser<'a> {
    thread: &'a SearchThread<'a>,
    shared: &'a Shared,
    /// A cover with nothing on it, to be copied.
    blank: Cover<'a>,
    tools: Tools<'a>,
}

/// A thread's memory, if the run has both that and the time for it.
pub(super) fn afford(mine: &Mine, budget: &mut Budget, is_leader: bool) -> Option<Lease> {
    can_afford(mine, budget).then_some(())?;
    let (cells, area) = ((mine.width + 80) as u64 * (mine.height + 16) as u64, mine.area() as u64);
    // Tables over the floor and its rim, copies of the plan, and the tour's remembered distances.
    let bytes = 80 * cells + 100 * area + (500 * area).min(16 << 20) + (2 << 20);
    let lease = if is_leader { budget.wait_for_memory(bytes) } else { budget.lease_to_help(bytes) };
    lease.filter(|_| can_afford(mine, budget))
}

/// Whether a sketch could be cooled before the budget ends.
fn can_afford(mine: &Mine, budget: &Budget) -> bool {
    remaining(budget) as f32 >= TUNING.budget.least_work * mine.area() as f32
}

impl<'a> Optimiser<'a> {
    pub(super) fn new(
        floor: &'a Floor,
        thread: &'a SearchThread<'a>,
        shared: &'a Shared,
        rng: Rng,
    ) -> Self {
        let tools = Tools::new(floor, thread.budget.clone(), rng);
        let blank = Cover::new(floor, Arc::new(Reach::new(floor, Shape::lance(0))));
        Self { thread, shared, blank, tools }
    }

    /// Does the leader's jobs until it has no more.
    pub(super) fn help(&mut self) {
        self.shared.team.help(&self.blank, &mut self.tools);
    }

    pub(super) fn into_budget(self) -> Budget {
        self.tools.budget
    }

    fn draft(&self, plan: Plan, reach: Arc<Reach>) -> Draft<'a> {
        let mut cover = self.blank.clone();
        cover.reach = reach;
        cover.weights.fill(TUNING.gaps.first_weight);
        Draft::new(plan, cover)
    }
}
