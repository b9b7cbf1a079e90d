//! Ruin and recreate: removes the walking steps in a region, and joins the remaining steps by a new
//! tour.

use std::ops::Range;

use super::evaluator::Origin;
use super::tour::{RouteSpec, Tour, TourProblem};
use super::waypoints;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Solution, Step};

/// Replans the solution's region, with `effort` units of work per waypoint. After `None` the
/// solution must be discarded.
pub(crate) fn replan(solution: &mut Solution, effort: u64, context: &mut Context) -> Option<()> {
    let holes = holes(solution);
    let old: Vec<Step> = holes
        .iter()
        .flat_map(|(worker, range)| &solution.plan.routes[*worker][range.clone()])
        .copied()
        .collect();
    let arms = old.iter().map(|step| f32::from(step.arms)).sum::<f32>() / old.len().max(1) as f32;
    let mut newly_uncovered = Vec::new();
    solution.coverage.replace(&old, &[], &mut newly_uncovered);
    let mut other_time: Vec<f32> =
        solution.schedule.finishes.iter().map(|&finish| finish as f32).collect();
    let route_specs = holes.iter().map(|&(worker, ref range)| {
        other_time[worker] -= range.len() as f32;
        let route = &solution.plan.routes[worker];
        let end = (range.end < route.len()).then(|| route[range.end - 1].pose);
        let origin = Origin { worker, step: route[range.start - 1], beacon: None };
        RouteSpec { origin, fixed_stops: Vec::new(), end }
    });
    let route_specs: Vec<RouteSpec> = route_specs.collect();
    let arms = arms.round() as u8;
    let waypoints = waypoints::choose(&mut solution.coverage, &newly_uncovered, arms, context)
        .filter(|waypoints| waypoints.len() > 1)?;
    let allowance = effort * waypoints.len() as u64;
    let problem = TourProblem {
        route_specs,
        pickups: Vec::new(),
        bought_drills: 0,
        waypoints,
        arms,
        area: newly_uncovered.len(),
        most_arms: solution.coverage.reach.shape.0.len(),
        other_time,
    };
    let mut tour = Tour::new(solution.grid, problem, context)?;
    tour.improve(allowance, context);
    for ((worker, range), steps) in holes.into_iter().zip(tour.walk(solution.grid, context)).rev() {
        steps[1..].iter().for_each(|&step| solution.coverage.add(step));
        solution.plan.routes[worker].splice(range, steps.into_iter().skip(1));
    }
    Some(())
}

/// The runs of walking steps in the region, in order.
fn holes(solution: &Solution) -> Vec<(usize, Range<usize>)> {
    let mut holes = Vec::new();
    for (worker, stretch) in solution.stretches() {
        let mut start = stretch.start;
        for run in solution.plan.routes[worker][stretch].split(|step| !step.is_plain()) {
            if !run.is_empty() {
                holes.push((worker, start..start + run.len()));
            }
            start += run.len() + 1;
        }
    }
    holes
}
