//! An index from squares to the steps that visit them, for finding where routes pass close by.

use std::ops::Range;

use super::grid::Grid;
use super::plan::{Place, Plan};
use super::pose::Cell;
use super::solution::Solution;
use super::step::{Mode, Step};
use crate::base::Rng;

/// For each cell, one step on foot that was there when its route was last recorded. The top byte is
/// the worker, and the rest is the step's index plus one.
pub(crate) struct VisitIndex(Vec<u32>);

impl VisitIndex {
    /// Edits shift a route's indices. A lookup searches this far around the recorded index.
    const DRIFT: usize = 8;

    pub(crate) fn new(grid: &Grid) -> Self {
        Self(vec![0; grid.open.len()])
    }

    /// Records every route. Where a square is passed twice, either pass may be the one kept.
    pub(crate) fn record_all(&mut self, plan: &Plan, rng: &mut Rng) {
        let (first, backwards) = (rng.below(plan.routes.len()), rng.one_in(2));
        for worker in (first..plan.routes.len()).chain(0..first) {
            self.record(plan, worker, 0..plan.routes[worker].len(), backwards);
        }
    }

    pub(crate) fn record(
        &mut self,
        plan: &Plan,
        worker: usize,
        range: Range<usize>,
        backwards: bool,
    ) {
        let steps = range
            .clone()
            .zip(&plan.routes[worker][range])
            .filter(|(_, step)| step.mode == Mode::Walk);
        let note = |(at, step): (usize, &Step)| {
            self.0[step.cell() as usize] = (worker << 24 | (at + 1)) as u32
        };
        if backwards { steps.rev().for_each(note) } else { steps.for_each(note) }
    }

    /// The route and index of a step on foot that stands on `cell`.
    #[inline]
    pub(crate) fn find(&mut self, plan: &Plan, cell: Cell) -> Option<Place> {
        let entry = self.0[cell as usize] as usize;
        let (worker, at) = (entry >> 24, (entry & 0xFF_FFFF).checked_sub(1)?);
        let route = plan.routes.get(worker).map_or(&[][..], Vec::as_slice);
        let is_here = |&at: &usize| {
            route.get(at).is_some_and(|step| step.cell() == cell && step.mode == Mode::Walk)
        };
        let found =
            [at].into_iter().chain(at.saturating_sub(Self::DRIFT)..at + Self::DRIFT).find(is_here);
        if found.is_none() {
            self.0[cell as usize] = 0;
        }
        Some((worker, found?))
    }

    /// Walks up to `steps` squares from `cell` in a random general direction, and returns the first
    /// route position on the way that `suits`.
    pub(crate) fn random_walk(
        &mut self,
        solution: &Solution,
        mut cell: Cell,
        steps: usize,
        rng: &mut Rng,
        suits: impl Fn(Place) -> bool,
    ) -> Option<Place> {
        // One draw gives the heading, whether the first square counts, and each veer.
        let bits = rng.bits();
        let heading = (bits >> 62) as usize;
        for moved in 0..steps {
            if (moved > 0 || bits >> 61 & 1 == 1)
                && let Some(found) = self.find(&solution.plan, cell).filter(|&found| suits(found))
            {
                return Some(found);
            }
            let veer = (bits >> (moved % 60) & 1) as usize;
            let ways =
                [heading + veer, heading + 1 - veer].map(|way| solution.grid.next(cell, way));
            cell = ways.into_iter().find(|&next| solution.grid.is_open(next))?;
        }
        None
    }
}
