//! A plan under repair, with everything that the moves need in order to price a change to it.

use std::ops::Range;

use super::{Cell, Cover, Floor, Plan, Prices, Schedule, Step};
use crate::puzzles::wrappers::optimise::moves::{Stretch, Terms};
use crate::puzzles::wrappers::optimise::tools::Tools;

/// How many steps at each end of a route belong to other cores for now.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frozen {
    pub(crate) head: usize,
    pub(crate) tail: usize,
    /// Whether the route may grow, shrink or change hands at its end.
    pub(crate) has_end: bool,
}

impl Frozen {
    pub(crate) const NOTHING: Self = Self { head: 1, tail: 0, has_end: true };
}

/// The cover always holds exactly the plan's steps.
#[derive(Clone)]
pub(crate) struct Draft<'a> {
    pub(crate) floor: &'a Floor,
    pub(crate) plan: Plan,
    pub(crate) cover: Cover<'a>,
    /// It lags behind the plan until the draft is made feasible.
    pub(crate) schedule: Schedule,
    pub(crate) prices: Prices,
    pub(crate) frozen: Vec<Frozen>,
    /// Where the search works; everywhere if there is none.
    pub(crate) focus: Option<Region>,
}

/// Some of the open squares.
#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) cells: Vec<Cell>,
    pub(crate) members: Vec<bool>,
}

impl<'a> Draft<'a> {
    /// The draft has no schedule until it is made feasible.
    pub(crate) fn new(plan: Plan, mut cover: Cover<'a>) -> Self {
        cover.recount(&plan);
        let frozen = vec![Frozen::NOTHING; plan.routes.len()];
        let (prices, schedule) = (Prices::of(&plan), Schedule::default());
        Self { floor: cover.floor, prices, plan, cover, schedule, frozen, focus: None }
    }

    #[inline]
    pub(crate) fn is_in_focus(&self, cell: Cell) -> bool {
        self.focus.as_ref().is_none_or(|region| region.members[cell as usize])
    }

    /// The movable steps in and just around the focus, in order.
    pub(crate) fn stretches(&self) -> Vec<(usize, Range<usize>)> {
        const MARGIN: usize = 4;
        let mut stretches: Vec<(usize, Range<usize>)> = Vec::new();
        for (worker, route) in self.plan.routes.iter().enumerate() {
            let movable = self.movable(worker);
            if self.focus.is_none() {
                stretches.push((worker, movable));
                continue;
            }
            for at in movable.clone().step_by(2).filter(|&at| self.is_in_focus(route[at].cell())) {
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

    /// Reroutes every stretch once, until the budget ends.
    pub(crate) fn sweep(&mut self, terms: &Terms, tools: &mut Tools) {
        for stretches in self.stretches().chunk_by(|one, other| one.0 == other.0) {
            let worker = stretches[0].0;
            let old = std::mem::take(&mut self.plan.routes[worker]);
            let (mut done, mut taken) = (Vec::with_capacity(old.len() + 64), 0);
            for (_, range) in stretches {
                done.extend_from_slice(&old[taken..range.start]);
                taken = range.start;
                while taken < range.end && tools.spend() {
                    let stretch = Stretch {
                        rest: &old[taken..],
                        most: range.end - taken,
                        ends_route: true,
                        prices: &self.prices.steady[worker],
                    };
                    taken += tools
                        .reroute
                        .advance(&mut self.cover, &mut done, stretch, terms, &mut tools.rng)
                        .taken;
                }
            }
            done.extend_from_slice(&old[taken..]);
            self.plan.routes[worker] = done;
        }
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

    /// Reroutes a stretch of `worker`'s steps after the first, which are laid on the cover, and
    /// returns the change in cost.
    pub(crate) fn polish(
        &mut self,
        steps: &mut Vec<Step>,
        worker: usize,
        ends_route: bool,
        terms: &Terms,
        tools: &mut Tools,
    ) -> f32 {
        let old = steps.split_off(1);
        let (mut rest, mut change) = (old.as_slice(), 0.0);
        while !rest.is_empty() {
            let stretch =
                Stretch { rest, most: rest.len(), ends_route, prices: &self.prices.stages[worker] };
            let advance =
                tools.reroute.advance(&mut self.cover, steps, stretch, terms, &mut tools.rng);
            (rest, change) = (&rest[advance.taken..], change + advance.change);
        }
        change
    }
}
