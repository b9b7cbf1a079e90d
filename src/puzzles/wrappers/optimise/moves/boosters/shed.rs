//! Takes out the boosters that earn nothing.

use super::rewalk::rewalk;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Draft, Mode, Schedule, Step};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Takes out drills that cut no rock and beacons that nobody jumps to, then stops fetching the
/// boosters that are never used.
pub(crate) fn shed_unused(draft: &mut Draft, tools: &mut Tools) {
    for (worker, begin) in draft.plan.places_of(Act::Begin(Mode::Drill)).into_iter().rev() {
        let mut boost =
            draft.plan.routes[worker][begin..].iter().take_while(|step| step.mode == Mode::Drill);
        if boost.all(|step| draft.floor.is_open(step.cell())) {
            rewalk(draft, (worker, begin), tools);
        }
    }
    for (worker, at) in draft.plan.places_of(Act::Beacon).into_iter().rev() {
        let beacon = draft.plan.routes[worker][at];
        if !draft.plan.steps().any(|step| step.act == Act::Jump && step.cell() == beacon.cell()) {
            draft.plan.routes[worker].remove(at);
            draft.cover.exchange(&[beacon], &[], &mut Vec::new());
        }
    }
    for booster in [Booster::Arm, Booster::Wheels, Booster::Drill, Booster::Teleport] {
        stop_fetching_spares(draft, booster);
    }
}

fn stop_fetching_spares(draft: &mut Draft, booster: Booster) {
    let schedule = |draft: &Draft| Schedule::of(&draft.plan, draft.floor, TUNING.boosters.handover);
    for (worker, at) in
        draft.plan.places_where(|act| act.collected() == Some(booster)).into_iter().rev()
    {
        let has_spare = |schedule: &Schedule| schedule.spare_from(booster, 0, 0).is_some();
        let Some(before) = schedule(draft).ok().filter(has_spare) else { break };
        let old = draft.plan.routes[worker][at];
        let new = match old.act {
            Act::Snatch(way, _) => vec![Step { act: Act::Dash(way), ..old }],
            _ => vec![],
        };
        draft.plan.routes[worker].splice(at..=at, new.iter().copied());
        if schedule(draft).is_ok_and(|after| after.waited <= before.waited) {
            draft.cover.exchange(&[old], &new, &mut Vec::new());
        } else {
            draft.plan.routes[worker].splice(at..at + new.len(), [old]);
        }
    }
}
