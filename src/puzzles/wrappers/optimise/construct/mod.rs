//! The construction heuristic: assign the boosters to workers, then plan a tour of waypoints. The
//! resulting plan fixes the large-scale order, and leaves many squares for annealing to cover.
//!
//! `tour` builds a tour and converts it to steps, `order` stores it, `evaluator` and `clones`
//! compute its cost, and `local_search` improves it.

mod assignment;
mod clones;
mod distances;
mod estimator;
mod evaluator;
mod local_search;
mod order;
mod replan;
#[cfg(test)]
mod tests;
mod tour;
mod waypoints;

use std::sync::Arc;

use super::context::Context;
use super::model::{Act, Cell, Coverage, MAX_ARMS, Plan, Reach, Shape, Step};
use super::tuning::TUNING;
use crate::puzzles::wrappers::map::Booster;
use assignment::Assignment;
use estimator::MAX_SITES;
use evaluator::{Event, Origin};
pub(super) use replan::replan;
use tour::{RouteSpec, Tour, TourProblem};

/// The evaluator has one bit of a `u8` for each beacon.
const MAX_BEACONS: usize = 8;

/// A plan that passes near every square.
pub(super) struct InitialPlan {
    pub(super) plan: Plan,
    pub(super) reach: Arc<Reach>,
    /// Its estimated makespan after annealing.
    pub(super) estimate: f32,
}

/// Constructs a plan in about `allowance` units of work. With `is_varied`, the estimates and the
/// arm shape are randomised, so that repeated calls give different plans.
pub(super) fn initial_plan(
    empty_coverage: &Coverage,
    allowance: u64,
    is_varied: bool,
    context: &mut Context,
) -> Option<InitialPlan> {
    let (grid, timer) = (empty_coverage.grid, context.timer(allowance));
    let variety = if is_varied { TUNING.assignment.variety * context.rng.unit() } else { 0.0 };
    let assignment = Assignment::plan(grid, variety, allowance / 5, context)?;
    let most_arms = grid.count(Booster::Arm).min(MAX_ARMS);
    let shape = if is_varied && grid.squares.len() <= TUNING.assignment.random_shape_area {
        Shape::random(most_arms, &mut context.rng)
    } else {
        Shape::suited(most_arms, grid)
    };
    let mut coverage = empty_coverage.clone();
    coverage.reach = Arc::new(Reach::new(grid, shape));
    let problem = problem(&assignment, &mut coverage, context)?;
    let mut tour = Tour::new(grid, problem, context)?;
    let left = timer.progress(&context.budget).map_or(0.0, |used| 1.0 - used).max(0.3);
    tour.improve((allowance as f32 * left) as u64, context);
    // In one long corridor, each clone adds most of a route.
    (tour.step_count() <= grid.most_steps()).then_some(())?;
    let plan = Plan { routes: tour.walk(grid, context) };
    Some(InitialPlan { plan, reach: coverage.reach, estimate: tour.estimate() })
}

/// The routing problem: the assignment's stops, the boosters that it does not collect, and
/// waypoints for the whole mine.
fn problem(
    assignment: &Assignment,
    coverage: &mut Coverage,
    context: &mut Context,
) -> Option<TourProblem> {
    let (grid, workers) = (coverage.grid, assignment.fixed_stops.len());
    let most_arms = coverage.reach.shape.0.len();
    let lying = |booster| {
        let is_left = move |&cell: &Cell| !assignment.collects(booster, cell);
        grid.sites(booster).filter(is_left).map(move |cell| (cell, Event::Pickup(booster)))
    };
    let spare_arms = lying(Booster::Arm).take(most_arms.saturating_sub(assignment.arms()));
    let mut pickups: Vec<_> = spare_arms.collect();
    // The unassigned arms are collected late, so they count half.
    let arms = (assignment.arms() as f32 + pickups.len() as f32 / 2.0) / workers as f32;
    for booster in [Booster::Drill, Booster::Wheels] {
        pickups.extend(lying(booster).take(MAX_SITES));
    }
    let route_spec = |worker, cell, beacon, fixed_stops: &[_]| {
        let origin = Origin { worker, step: Step::appear(cell), beacon };
        RouteSpec { origin, fixed_stops: fixed_stops.to_vec(), end: None }
    };
    let own = |(worker, fixed_stops): (usize, &Vec<(Cell, Act)>)| {
        route_spec(worker, fixed_stops[0].0, None, &fixed_stops[1..])
    };
    let mut route_specs: Vec<_> = assignment.fixed_stops.iter().enumerate().map(own).collect();
    // Each beacon is planted where its teleport lies, which the rules forbid on a spawn point.
    let sites = grid.sites(Booster::Teleport).filter(|site| !grid.spawn_points.contains(site));
    let beacons = (0..).zip(sites.take(MAX_BEACONS));
    // Teleports are planned only for a single worker. Several workers can end their routes in dead
    // ends instead.
    let beacons: Vec<(u8, Cell)> = beacons.filter(|_| workers == 1).collect();
    pickups.extend(beacons.iter().map(|&(number, cell)| (cell, Event::Beacon(number))));
    for &(number, cell) in (0..TUNING.tour.excursions).flat_map(|_| &beacons) {
        route_specs.push(route_spec(0, cell, Some(number), &[]));
    }
    let arms = arms.round() as u8;
    Some(TourProblem {
        route_specs,
        pickups,
        bought_drills: grid.bought(Booster::Drill),
        waypoints: waypoints::choose(coverage, &grid.squares, arms, context)?,
        arms,
        area: grid.squares.len(),
        most_arms,
        other_time: vec![0.0; workers],
    })
}
