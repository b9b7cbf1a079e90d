//! Large neighbourhood search (Shaw): anneals one region of the best solution again, and keeps the
//! parts of the result that are no worse.
//!
//! The quality of an annealed plan varies at random from place to place. Retrying the places keeps
//! the best outcome of each, which a restart of the whole plan cannot do.

use std::ops::ControlFlow;

use super::optimiser::Optimiser;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::annealing::Round;
use crate::puzzles::wrappers::optimise::construct::replan;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::crossover::recombine;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Region, Solution};
use crate::puzzles::wrappers::optimise::moves::replace_by_walking;
use crate::puzzles::wrappers::optimise::repair::repair;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::timer::remaining;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl Optimiser<'_> {
    /// Rebuilds regions until the budget ends. Each result is recombined with the solution that is
    /// the best by then, so threads keep each other's gains.
    pub(crate) fn rebuild_regions(&mut self) {
        let (elite, context) = (&self.shared.elite, &mut self.context);
        while let Some(start) = elite.best().filter(|_| context.spend()) {
            let mut solution = start.restore(&self.empty_coverage);
            context.work += 1 + solution.plan.step_count() as u64 / 64;
            if rebuild(&mut solution, context).is_none() {
                continue;
            }
            let old = elite.best().filter(|best| best.has_same_origin(&start)).unwrap_or(start);
            recombine(&mut solution, old.plan(), &old.schedule, context);
            if repair(&mut solution, 0, &Team::default(), context) {
                elite.submit(&solution, self.thread);
            }
        }
    }
}

/// Anneals one random region again. The result is valid, but may be worse. After `None` the
/// solution must be discarded.
pub(crate) fn rebuild(solution: &mut Solution, context: &mut Context) -> Option<()> {
    let params = &TUNING.rebuild;
    let is_replanned = context.rng.one_in(params.replan_odds);
    let (steps, rounds) = size(solution, is_replanned, context);
    let region = region(solution, steps, context);
    for &cell in &region.cells {
        solution.coverage.penalties[cell as usize] *= params.penalty_retention;
    }
    solution.region = Some(region);
    if context.rng.one_in(params.boost_odds) {
        free_a_boost(solution, context);
    }
    if is_replanned {
        replan(solution, params.replan_work, context)?;
    }
    for round in 0..rounds {
        let [previous, progress] = [round, round + 1].map(|round| round as f32 / rounds as f32);
        let round = Round { progress, previous };
        (params.annealing.prepare(solution, round, context) && context.spend()).then_some(())?;
        params.annealing.search(solution, progress, context, |is_enough| !is_enough);
    }
    repair(solution, 2, &Team::default(), context).then_some(())?;
    solution.region = None;
    Some(())
}

/// The steps in a region, and the rounds for which it is annealed. A new tour needs the most rounds.
fn size(solution: &Solution, is_replanned: bool, context: &mut Context) -> (f32, usize) {
    let (params, rng) = (&TUNING.rebuild, &mut context.rng);
    let (steps, rounds) = if is_replanned {
        (params.replan_steps.at(rng.unit()), params.rounds.1)
    } else {
        (params.steps.at(rng.unit()), params.rounds.at(rng.unit()))
    };
    // Each round has a cost linear in the whole plan, so regions grow with the plan. They shrink
    // near the end of the budget, because an unfinished one is lost.
    let steps = steps.max(solution.plan.step_count() as f32 / 200.0);
    let affordable = remaining(&context.budget) as f32 / (rounds * params.work_per_step);
    (steps.min(affordable.max(params.replan_steps.0)), rounds as usize)
}

/// Removes a random boost that begins in the region, so that annealing places it again.
fn free_a_boost(solution: &mut Solution, context: &mut Context) {
    let mut boosts = solution.plan.places_where(|act| matches!(act, Act::BeginBoost(_)));
    boosts.retain(|&(worker, at)| solution.is_in_region(solution.plan.routes[worker][at].cell()));
    if !boosts.is_empty() {
        replace_by_walking(solution, boosts[context.rng.below(boosts.len())], context);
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
