//! Large neighbourhood search (Shaw): anneals one region of the best solution again, and keeps the
//! result if it is no worse.
//!
//! The quality of an annealed plan varies at random from region to region. Retrying the regions one
//! at a time keeps the best outcome of each, which a restart of the whole plan cannot do.

use std::ops::ControlFlow;

use super::optimiser::Optimiser;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::annealing::Round;
use crate::puzzles::wrappers::optimise::construct::replan;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Mode, Region, Solution};
use crate::puzzles::wrappers::optimise::moves::replace_by_walking;
use crate::puzzles::wrappers::optimise::repair::repair;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl Optimiser<'_> {
    /// Rebuilds regions until the budget ends. Threads do not synchronise: few attempts improve the
    /// solution, so few improvements are lost to a concurrent one.
    pub(crate) fn rebuild_regions(&mut self) {
        while let Some(best) = self.shared.elite.best().filter(|_| self.context.spend()) {
            let mut solution = best.restore(&self.empty_coverage);
            self.context.work += 1 + solution.plan.step_count() as u64 / 64;
            if rebuild(&mut solution, &mut self.context).is_some() {
                self.shared.elite.submit(&solution, self.thread);
            }
        }
    }
}

/// Rebuilds one random region. The result is valid, but may be worse. After `None` the solution
/// must be discarded.
pub(crate) fn rebuild(solution: &mut Solution, context: &mut Context) -> Option<()> {
    // Each round has a cost linear in the whole plan, so regions grow with the plan.
    let steps =
        TUNING.rebuild.steps.at(context.rng.unit()).max(solution.plan.step_count() as f32 / 200.0);
    let region = region(solution, steps, context);
    region.cells.iter().for_each(|&cell| {
        solution.coverage.penalties[cell as usize] *= TUNING.rebuild.penalty_retention
    });
    solution.region = Some(region);
    if context.rng.one_in(TUNING.rebuild.boost_odds) {
        free_boosters(solution, context);
    }
    if context.rng.one_in(TUNING.rebuild.replan_odds) {
        replan(solution, TUNING.rebuild.replan_work, context)?;
    }
    for round in 0..TUNING.rebuild.rounds {
        let [previous, progress] =
            [round, round + 1].map(|round| round as f32 / TUNING.rebuild.rounds as f32);
        (TUNING.rebuild.annealing.prepare(solution, Round { progress, previous }, context)
            && context.spend())
        .then_some(())?;
        TUNING.rebuild.annealing.search(solution, progress, context, |is_enough| !is_enough);
    }
    repair(solution, 2, &Team::default(), context).then_some(())?;
    solution.region = None;
    Some(())
}

/// Removes the boosts that begin in the region, so that annealing places them again.
fn free_boosters(solution: &mut Solution, context: &mut Context) {
    for mode in [Mode::Wheels, Mode::Drill] {
        for (worker, at) in solution.plan.places_of(Act::BeginBoost(mode)).into_iter().rev() {
            if solution.is_in_region(solution.plan.routes[worker][at].cell()) {
                replace_by_walking(solution, (worker, at), context);
            }
        }
    }
}

/// The squares nearest to a random centre: as many as `steps` steps cover on average.
fn region(solution: &Solution, steps: f32, context: &mut Context) -> Region {
    let squares = &solution.grid.squares;
    let size = (steps * squares.len() as f32 / solution.plan.step_count() as f32) as usize;
    let mut region = Region { cells: Vec::new(), members: vec![false; solution.grid.open.len()] };
    context.paths.breadth_first(&[centre(solution, &mut context.rng)], |cell, _| {
        region.cells.push(cell);
        region.members[cell as usize] = true;
        if region.cells.len() < size { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    region
}

/// A random square. Half of the time it is on the route of the worker that finishes last.
fn centre(solution: &Solution, rng: &mut Rng) -> Cell {
    let (squares, finishes) = (&solution.grid.squares, &solution.schedule.finishes);
    let last = (0..finishes.len()).max_by_key(|&worker| finishes[worker]).unwrap_or(0);
    let route = &solution.plan.routes[last];
    let passed = route[rng.below(route.len())].cell();
    if solution.grid.is_open(passed) && rng.one_in(2) {
        passed
    } else {
        squares[rng.below(squares.len())]
    }
}
