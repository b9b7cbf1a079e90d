//! The phases of a run, and the state that one lane takes through them.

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
use crate::solve::{Budget, Lane};

pub(super) struct Optimiser<'a> {
    lane: &'a Lane<'a>,
    shared: &'a Shared,
    /// A cover with nothing on it, to be copied.
    blank: Cover<'a>,
    tools: Tools<'a>,
}

/// Whether a sketch could be cooled before the budget ends.
pub(super) fn can_afford(mine: &Mine, budget: &Budget) -> bool {
    remaining(budget) as f32 >= TUNING.budget.least_work * mine.area() as f32
}

impl<'a> Optimiser<'a> {
    pub(super) fn new(floor: &'a Floor, lane: &'a Lane<'a>, shared: &'a Shared, rng: Rng) -> Self {
        let tools = Tools::new(floor, lane.budget.clone(), rng);
        let blank = Cover::new(floor, Arc::new(Reach::new(floor, Shape::lance(0))));
        Self { lane, shared, blank, tools }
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
