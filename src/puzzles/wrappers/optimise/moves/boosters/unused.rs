//! Removes boosts, beacons and pickups that gain nothing.

use super::feasibility::replace_by_walking;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Mode, Schedule, Solution, Step};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Removes drills that enter no rock and beacons that nobody teleports to, then the pickups of
/// boosters that are never used.
pub(crate) fn remove_unused(solution: &mut Solution, context: &mut Context) {
    for (worker, begin) in solution.plan.places_of(Act::BeginBoost(Mode::Drill)).into_iter().rev() {
        let mut boost = solution.plan.routes[worker][begin..]
            .iter()
            .take_while(|step| step.mode == Mode::Drill);
        if boost.all(|step| solution.grid.is_open(step.cell())) {
            replace_by_walking(solution, (worker, begin), context);
        }
    }
    for (worker, at) in solution.plan.places_of(Act::Beacon).into_iter().rev() {
        let beacon = solution.plan.routes[worker][at];
        if !solution.plan.steps().any(|step| step.act == Act::Jump && step.cell() == beacon.cell())
        {
            solution.plan.routes[worker].remove(at);
            solution.coverage.replace(&[beacon], &[], &mut Vec::new());
        }
    }
    for booster in [Booster::Arm, Booster::Wheels, Booster::Drill, Booster::Teleport] {
        stop_fetching_spares(solution, booster);
    }
}

fn stop_fetching_spares(solution: &mut Solution, booster: Booster) {
    let schedule =
        |solution: &Solution| Schedule::of(&solution.plan, solution.grid, TUNING.boosters.handover);
    for (worker, at) in
        solution.plan.places_where(|act| act.collected() == Some(booster)).into_iter().rev()
    {
        let has_spare = |schedule: &Schedule| schedule.spare_from(booster, 0, 0).is_some();
        let Some(before) = schedule(solution).ok().filter(has_spare) else { break };
        let old = solution.plan.routes[worker][at];
        let new = match old.act {
            Act::DashCollect(way, _) => vec![Step { act: Act::Dash(way), ..old }],
            _ => vec![],
        };
        solution.plan.routes[worker].splice(at..=at, new.iter().copied());
        if schedule(solution).is_ok_and(|after| after.waited <= before.waited) {
            solution.coverage.replace(&[old], &new, &mut Vec::new());
        } else {
            solution.plan.routes[worker].splice(at..at + new.len(), [old]);
        }
    }
}
