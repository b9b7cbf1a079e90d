//! Insertion moves: out-and-back detours that cover a square or collect a booster. Rerouting
//! shortens them later.

use std::ops::ControlFlow;

use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, FAR, Pose, Solution, Step, turn_to};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Steps to insert after the step at `at`. They are already counted in the coverage.
struct Detour {
    worker: usize,
    at: usize,
    steps: Vec<Step>,
}

/// Covers each of `uncovered` by a detour from the cheapest point of any route.
pub(crate) fn cover_by_detours(solution: &mut Solution, uncovered: &[Cell], context: &mut Context) {
    if uncovered.is_empty() {
        return;
    }
    context.visits.record_all(&solution.plan, &mut context.rng);
    // In order from its entrance, an uncovered dead end would get one detour per square, each
    // longer than the last. So after many added steps the order becomes random, and after far more
    // the remaining squares are left to the next call.
    let many = solution.grid.most_steps() / 16;
    let (mut detours, mut added) = (Vec::new(), 0);
    let mut pending: Vec<Cell> = uncovered.iter().rev().copied().collect();
    while let Some(square) = pending.pop().filter(|_| added < 8 * many) {
        context.work += 1;
        if !solution.coverage.is_uncovered(square) || !context.spend() {
            continue;
        }
        let Some((worker, at)) = departure(solution, square, 0.0, context) else { continue };
        let start = solution.plan.routes[worker][at];
        let mut steps = vec![start];
        context.paths.walk(
            &mut steps,
            Pose::new(square, start.pose.facing()),
            FAR,
            &mut context.rng,
        );
        // The detour stops as soon as an arm covers the square in some facing.
        let views = (0..steps.len()).flat_map(|moves| {
            [0, 1, 3, 2].map(|quarters| (moves, steps[moves].pose.turned(quarters)))
        });
        let wraps = |&(_, pose): &(usize, Pose)| {
            solution.coverage.reach.parts(pose, start.arms).any(|part| part == (square, true))
        };
        let cheapest = views
            .filter(wraps)
            .min_by_key(|&(moves, pose)| moves + start.pose.turns_to(pose) as usize);
        let Some((moves, view)) = cheapest else { continue };
        steps.truncate(moves + 1);
        turn_to(&mut steps, view, solution.grid, &mut context.rng);
        let detour = there_and_back(solution, worker, at, steps, None);
        if (added..added + detour.steps.len()).contains(&many) {
            context.rng.shuffle(&mut pending);
        }
        added += detour.steps.len();
        detours.push(detour);
    }
    insert(solution, detours);
}

/// Adds detours to the uncollected boosters of one kind that lie near a route.
pub(crate) fn fetch_boosters(solution: &mut Solution, booster: Booster, context: &mut Context) {
    let collect = Act::Collect(booster);
    let taken: Vec<Cell> = solution
        .plan
        .steps()
        .filter(|step| step.act.collected() == Some(booster))
        .map(|step| step.site(solution.grid))
        .collect();
    let mut detours = Vec::new();
    context.visits.record_all(&solution.plan, &mut context.rng);
    for site in solution.grid.sites(booster) {
        if taken.contains(&site) || !solution.is_in_region(site) {
            continue;
        }
        // An early booster leaves more choice of where to use it.
        let Some((worker, at)) = departure(solution, site, TUNING.boosters.lateness, context)
        else {
            continue;
        };
        let mut steps = vec![solution.plan.routes[worker][at]];
        let goal = Pose::new(site, steps[0].pose.facing());
        if context.paths.walk(&mut steps, goal, TUNING.boosters.longest_fetch, &mut context.rng) {
            detours.push(there_and_back(solution, worker, at, steps, Some(collect)));
        }
    }
    insert(solution, detours);
}

/// The step from which a detour to `target` is cheapest. Leaving at the very end of the plan costs
/// `lateness` steps more than leaving at its start.
fn departure(
    solution: &Solution,
    target: Cell,
    lateness: f32,
    context: &mut Context,
) -> Option<(usize, usize)> {
    let mut best = (f32::MAX, None);
    context.paths.breadth_first(&[target], |cell, moves| {
        if let Some((worker, at)) = context.visits.find(&solution.plan, cell) {
            let time = (solution.schedule.start_times[worker] + at as i32) as f32
                / (solution.schedule.time() + 1) as f32;
            let cost = (moves + 1) as f32
                * solution.price(worker, solution.plan.routes[worker][at])
                + lateness * time;
            if cost < best.0 {
                best = (cost, Some((worker, at)));
            }
        }
        if moves as f32 > best.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    best.1
}

fn there_and_back(
    solution: &mut Solution,
    worker: usize,
    at: usize,
    mut steps: Vec<Step>,
    pickup: Option<Act>,
) -> Detour {
    let way_back: Vec<Step> =
        steps.windows(2).rev().map(|pair| pair[1].reversed(pair[0])).collect();
    steps.extend(pickup.map(|act| steps[steps.len() - 1].then(act, solution.grid)));
    steps.extend(way_back);
    steps.remove(0);
    steps.iter().for_each(|&step| solution.coverage.add(step));
    Detour { worker, at, steps }
}

fn insert(solution: &mut Solution, mut detours: Vec<Detour>) {
    detours.sort_by_key(|detour| (detour.worker, detour.at));
    for detours in detours.chunk_by(|one, other| one.worker == other.worker) {
        let route = &mut solution.plan.routes[detours[0].worker];
        let old = std::mem::take(route);
        let mut copied = 0;
        for detour in detours {
            route.extend(&old[copied..=detour.at]);
            route.extend(&detour.steps);
            copied = detour.at + 1;
        }
        route.extend(&old[copied..]);
    }
}
