//! The search state: a plan, with the coverage, schedule and prices that moves need to evaluate a
//! change to it.

use std::ops::Range;

use super::coverage::Coverage;
use super::grid::Grid;
use super::plan::Plan;
use super::pose::Cell;
use super::prices::Prices;
use super::schedule::Schedule;
use super::step::Step;

/// The number of steps at each end of a route that other threads own in this round.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frozen {
    pub(crate) head: usize,
    pub(crate) tail: usize,
    /// Whether this thread owns the route's end, and so may move it or exchange it with another.
    pub(crate) has_end: bool,
}

impl Frozen {
    pub(crate) const NOTHING: Self = Self { head: 1, tail: 0, has_end: true };
}

/// A plan that may leave squares uncovered. The coverage always counts exactly the plan's steps.
#[derive(Clone)]
pub(crate) struct Solution<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) plan: Plan,
    pub(crate) coverage: Coverage<'a>,
    /// It may be out of date until `make_feasible` is called.
    pub(crate) schedule: Schedule,
    pub(crate) prices: Prices,
    pub(crate) frozen: Vec<Frozen>,
    /// The region to which moves are restricted, if any.
    pub(crate) region: Option<Region>,
}

/// A set of open squares, as a list and as a flag for each cell.
#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) cells: Vec<Cell>,
    pub(crate) members: Vec<bool>,
}

impl<'a> Solution<'a> {
    /// The schedule is empty until `make_feasible` is called.
    pub(crate) fn new(plan: Plan, mut coverage: Coverage<'a>) -> Self {
        coverage.recount(&plan);
        let frozen = vec![Frozen::NOTHING; plan.routes.len()];
        let (prices, schedule) = (Prices::of(&plan), Schedule::default());
        Self { grid: coverage.grid, prices, plan, coverage, schedule, frozen, region: None }
    }

    #[inline]
    pub(crate) fn is_in_region(&self, cell: Cell) -> bool {
        self.region.as_ref().is_none_or(|region| region.members[cell as usize])
    }

    /// The ranges of movable steps in or near the region, by worker and in order.
    pub(crate) fn stretches(&self) -> Vec<(usize, Range<usize>)> {
        const MARGIN: usize = 4;
        let mut stretches: Vec<(usize, Range<usize>)> = Vec::new();
        for (worker, route) in self.plan.routes.iter().enumerate() {
            let movable = self.movable(worker);
            if self.region.is_none() {
                stretches.push((worker, movable));
                continue;
            }
            for at in movable.clone().step_by(2).filter(|&at| self.is_in_region(route[at].cell())) {
                let around =
                    at.saturating_sub(MARGIN).max(movable.start)..(at + MARGIN).min(movable.end);
                match stretches.last_mut() {
                    Some((last, range))
                        if *last == worker && range.end + MARGIN >= around.start =>
                    {
                        range.end = around.end
                    }
                    _ => stretches.push((worker, around)),
                }
            }
        }
        stretches
    }

    /// The steps of a route that this thread may replace. The last keeps its pose, unless it ends
    /// the route.
    #[inline]
    pub(crate) fn movable(&self, worker: usize) -> Range<usize> {
        let Frozen { head, tail, .. } = self.frozen[worker];
        head..self.plan.routes[worker].len() - tail
    }

    #[inline]
    pub(crate) fn price(&self, worker: usize, step: Step) -> f32 {
        self.prices.stages[worker][usize::from(step.stage)]
    }
}
