//! Takes out the boosters that earn nothing.

use super::rewalk::rewalk;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Draft, Mode, Schedule};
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
    Booster::ALL.into_iter().for_each(|booster| stop_fetching_spares(draft, booster));
}

fn stop_fetching_spares(draft: &mut Draft, booster: Booster) {
    for (worker, at) in draft.plan.places_of(Act::Collect(booster)).into_iter().rev() {
        let Some(schedule) = Schedule::of(&draft.plan, draft.floor, TUNING.boosters.handover)
            .ok()
            .filter(|schedule| schedule.spare_from(booster, 0, 0).is_some())
        else {
            break;
        };
        let collect = draft.plan.routes[worker].remove(at);
        if Schedule::of(&draft.plan, draft.floor, TUNING.boosters.handover)
            .is_ok_and(|new| new.waited <= schedule.waited)
        {
            draft.cover.exchange(&[collect], &[], &mut Vec::new());
        } else {
            draft.plan.routes[worker].insert(at, collect);
        }
    }
}
