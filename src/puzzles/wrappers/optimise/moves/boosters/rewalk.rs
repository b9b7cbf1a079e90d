//! Replaces a boost or a teleport by walking, which is always possible.

use std::ops::Range;

use crate::puzzles::wrappers::optimise::model::{
    Act, Draft, FAR, Mode, Place, Pose, Schedule, Step,
};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Brings the schedule and the prices up to date. Changes are priced one at a time, so together
/// they can leave a booster to be used before it is collected, or rock to be both drilled and
/// leaned on; such uses are walked instead. False if that does not help.
pub(crate) fn make_feasible(draft: &mut Draft, tools: &mut Tools) -> bool {
    loop {
        if draft.plan.step_count() > draft.floor.most_steps() {
            return false;
        }
        tools.work += draft.plan.step_count() as u64 / 256;
        draft.cover.reclaim_rock(&draft.plan);
        let disputed = draft.plan.routes.iter().enumerate().find_map(|(worker, route)| {
            Some((worker, route.iter().position(|&step| draft.cover.is_disputed(step))?))
        });
        let (worker, at) =
            match disputed.map_or_else(|| Schedule::of(&draft.plan, draft.floor, 1), Err) {
                Ok(Schedule { longest_wait: (wait, place), .. })
                    if wait > TUNING.boosters.longest_wait
                        && !pays(draft, place, wait as u32, tools) =>
                {
                    place
                }
                Ok(schedule) => {
                    draft.prices.update(&schedule);
                    draft.schedule = schedule;
                    return true;
                }
                Err(place) => place,
            };
        if !draft.plan.routes[worker][at].is_optional() {
            return false;
        }
        rewalk(draft, (worker, at), tools);
    }
}

/// Whether a tunnel or a jump is quicker than the way round, even after so long a wait.
fn pays(draft: &Draft, (worker, at): Place, wait: u32, tools: &mut Tools) -> bool {
    let route = &draft.plan.routes[worker];
    let range = match route[at].act {
        Act::Begin(Mode::Drill) => boost_around(route, at),
        Act::Jump => at..at + 1,
        _ => return false,
    };
    let [from, to] = [range.start, range.end].map(|at| route[at - 1].cell());
    tools.paths.measure(from, to, range.len() as u32 + wait).is_none()
}

/// Walks the boost that holds a step, or else its jump, or does without its beacon.
pub(crate) fn rewalk(draft: &mut Draft, (worker, at): Place, tools: &mut Tools) {
    let route = &mut draft.plan.routes[worker];
    let is_boost = route[at].mode != Mode::Walk;
    let range = if is_boost { boost_around(route, at) } else { at..at + 1 };
    let mut steps = vec![route[range.start - 1]];
    for &old in &route[range.clone()] {
        let last = steps[steps.len() - 1];
        match old.act {
            Act::Begin(_) | Act::Lapse => {}
            Act::Beacon if !is_boost => {}
            Act::Move(_) | Act::Dash(_) | Act::Jump if !draft.floor.is_open(old.cell()) => {}
            Act::Jump if is_boost => steps.push(Step { mode: Mode::Walk, ..old }),
            Act::Move(_) | Act::Dash(_) | Act::Jump => {
                tools.paths.walk(&mut steps, old.pose, FAR, &mut tools.rng);
            }
            Act::Snatch(_, booster) => {
                let site = Pose::new(old.site(draft.floor), old.pose.facing());
                tools.paths.walk(&mut steps, site, FAR, &mut tools.rng);
                steps.push(steps[steps.len() - 1].then(Act::Collect(booster), draft.floor));
                tools.paths.walk(&mut steps, old.pose, FAR, &mut tools.rng);
            }
            act => steps.push(last.then(act, draft.floor)),
        }
    }
    let old: Vec<Step> = route.splice(range, steps[1..].iter().copied()).collect();
    draft.cover.exchange(&old, &steps[1..], &mut Vec::new());
}

/// The steps of a boost, with both its markers.
fn boost_around(route: &[Step], at: usize) -> Range<usize> {
    let earlier = route[..at].iter().rev().take_while(|step| step.mode != Mode::Walk).count();
    let later = route[at..].iter().take_while(|step| step.mode != Mode::Walk).count();
    at - earlier..at + later + 1
}
