//! Restores feasibility by replacing boosts and teleports with walks, which is always possible.

use std::ops::Range;

use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{
    Act, FAR, Mode, Place, Pose, Schedule, Solution, Step,
};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Makes the plan feasible, and updates its schedule and prices. Returns false if that fails.
///
/// Moves are evaluated one at a time, so together they can use a booster before it is collected, or
/// drill rock that stops wheels elsewhere. Such uses are replaced by walks.
pub(crate) fn make_feasible(solution: &mut Solution, context: &mut Context) -> bool {
    loop {
        if solution.plan.step_count() > solution.grid.most_steps() {
            return false;
        }
        context.work += solution.plan.step_count() as u64 / 256;
        solution.coverage.reclaim_rock(&solution.plan);
        let conflict = solution.plan.routes.iter().enumerate().find_map(|(worker, route)| {
            Some((
                worker,
                route.iter().position(|&step| solution.coverage.has_rock_conflict(step))?,
            ))
        });
        let (worker, at) =
            match conflict.map_or_else(|| Schedule::of(&solution.plan, solution.grid, 1), Err) {
                Ok(Schedule { longest_wait: (wait, place), .. })
                    if wait > TUNING.boosters.longest_wait =>
                {
                    place
                }
                Ok(schedule) => {
                    solution.prices.update(&schedule);
                    solution.schedule = schedule;
                    return true;
                }
                Err(place) => place,
            };
        if !solution.plan.routes[worker][at].is_optional() {
            return false;
        }
        replace_by_walking(solution, (worker, at), context);
    }
}

/// Replaces the boost or teleport at a position by a walk, or removes the beacon there.
pub(crate) fn replace_by_walking(
    solution: &mut Solution,
    (worker, at): Place,
    context: &mut Context,
) {
    let route = &mut solution.plan.routes[worker];
    let is_boost = route[at].mode != Mode::Walk;
    let range = if is_boost { boost_around(route, at) } else { at..at + 1 };
    let mut steps = vec![route[range.start - 1]];
    for &old in &route[range.clone()] {
        let last = steps[steps.len() - 1];
        match old.act {
            Act::BeginBoost(_) | Act::EndBoost => {}
            Act::Beacon if !is_boost => {}
            Act::Move(_) | Act::Dash(_) | Act::Jump if !solution.grid.is_open(old.cell()) => {}
            Act::Jump if is_boost => steps.push(Step { mode: Mode::Walk, ..old }),
            Act::Move(_) | Act::Dash(_) | Act::Jump => {
                context.paths.walk(&mut steps, old.pose, FAR, &mut context.rng);
            }
            Act::DashCollect(_, booster) => {
                let site = Pose::new(old.site(solution.grid), old.pose.facing());
                context.paths.walk(&mut steps, site, FAR, &mut context.rng);
                steps.push(steps[steps.len() - 1].then(Act::Collect(booster), solution.grid));
                context.paths.walk(&mut steps, old.pose, FAR, &mut context.rng);
            }
            act => steps.push(last.then(act, solution.grid)),
        }
    }
    let old: Vec<Step> = route.splice(range, steps[1..].iter().copied()).collect();
    solution.coverage.replace(&old, &steps[1..], &mut Vec::new());
}

/// The range of the boost that contains `at`, including the steps that begin and end it.
fn boost_around(route: &[Step], at: usize) -> Range<usize> {
    let earlier = route[..at].iter().rev().take_while(|step| step.mode != Mode::Walk).count();
    let later = route[at..].iter().take_while(|step| step.mode != Mode::Walk).count();
    at - earlier..at + later + 1
}
