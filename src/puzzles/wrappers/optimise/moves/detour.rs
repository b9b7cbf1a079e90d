//! There-and-back detours, to wrap a gap or fetch a booster. Rerouting smooths them later.

use std::ops::ControlFlow;

use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Draft, FAR, Pose, Step, turn_to};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Steps to be inserted after the step at `at`. They are already laid on the cover.
struct Detour {
    worker: usize,
    at: usize,
    steps: Vec<Step>,
}

/// Wraps each of `gaps` by a detour from where that is cheapest.
pub(crate) fn mend(draft: &mut Draft, gaps: &[Cell], tools: &mut Tools) {
    if gaps.is_empty() {
        return;
    }
    tools.visits.record_all(&draft.plan, &mut tools.rng);
    // Taken from its mouth, a bare dead end gets a detour for each square, each longer than the last.
    // So once detours are many the rest go in a random order, and the last wait for another call.
    let many = draft.floor.most_steps() / 16;
    let (mut detours, mut added) = (Vec::new(), 0);
    let mut pending: Vec<Cell> = gaps.iter().rev().copied().collect();
    while let Some(gap) = pending.pop().filter(|_| added < 8 * many) {
        tools.work += 1;
        if !draft.cover.is_gap(gap) || !tools.spend() {
            continue;
        }
        let Some((worker, at)) = departure(draft, gap, 0.0, tools) else { continue };
        let start = draft.plan.routes[worker][at];
        let mut steps = vec![start];
        tools.paths.walk(&mut steps, Pose::new(gap, start.pose.facing()), FAR, &mut tools.rng);
        // Stop as soon as some facing brings an arm over the gap.
        let views = (0..steps.len()).flat_map(|moves| {
            [0, 1, 3, 2].map(|quarters| (moves, steps[moves].pose.turned(quarters)))
        });
        let wraps = |&(_, pose): &(usize, Pose)| {
            draft.cover.reach.parts(pose, start.arms).any(|part| part == (gap, true))
        };
        let cheapest = views
            .filter(wraps)
            .min_by_key(|&(moves, pose)| moves + start.pose.turns_to(pose) as usize);
        let Some((moves, view)) = cheapest else { continue };
        steps.truncate(moves + 1);
        turn_to(&mut steps, view, draft.floor, &mut tools.rng);
        let detour = there_and_back(draft, worker, at, steps, None);
        if (added..added + detour.steps.len()).contains(&many) {
            tools.rng.shuffle(&mut pending);
        }
        added += detour.steps.len();
        detours.push(detour);
    }
    insert(draft, detours);
}

/// Collects those boosters of a kind that the plan passes by, if they are near enough.
pub(crate) fn fetch_boosters(draft: &mut Draft, booster: Booster, tools: &mut Tools) {
    let collect = Act::Collect(booster);
    let taken: Vec<Cell> = draft
        .plan
        .steps()
        .filter(|step| step.act.collected() == Some(booster))
        .map(|step| step.site(draft.floor))
        .collect();
    let mut detours = Vec::new();
    tools.visits.record_all(&draft.plan, &mut tools.rng);
    for site in draft.floor.sites(booster) {
        if taken.contains(&site) || !draft.is_in_focus(site) {
            continue;
        }
        // An early booster leaves more choice of where to use it.
        let Some((worker, at)) = departure(draft, site, TUNING.boosters.lateness, tools) else {
            continue;
        };
        let mut steps = vec![draft.plan.routes[worker][at]];
        let goal = Pose::new(site, steps[0].pose.facing());
        if tools.paths.walk(&mut steps, goal, TUNING.boosters.longest_fetch, &mut tools.rng) {
            detours.push(there_and_back(draft, worker, at, steps, Some(collect)));
        }
    }
    insert(draft, detours);
}

/// The step from which `target` is cheapest to visit. Leaving at the very end of the plan costs
/// `lateness` steps more than at its start.
fn departure(
    draft: &Draft,
    target: Cell,
    lateness: f32,
    tools: &mut Tools,
) -> Option<(usize, usize)> {
    let mut best = (f32::MAX, None);
    tools.paths.spread(&[target], |cell, moves| {
        if let Some((worker, at)) = tools.visits.find(&draft.plan, cell) {
            let time = (draft.schedule.births[worker] + at as i32) as f32
                / (draft.schedule.time() + 1) as f32;
            let cost = (moves + 1) as f32 * draft.price(worker, draft.plan.routes[worker][at])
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
    draft: &mut Draft,
    worker: usize,
    at: usize,
    mut steps: Vec<Step>,
    errand: Option<Act>,
) -> Detour {
    let way_back: Vec<Step> = steps.windows(2).rev().map(|pair| pair[1].undone(pair[0])).collect();
    steps.extend(errand.map(|act| steps[steps.len() - 1].then(act, draft.floor)));
    steps.extend(way_back);
    steps.remove(0);
    steps.iter().for_each(|&step| draft.cover.lay(step));
    Detour { worker, at, steps }
}

fn insert(draft: &mut Draft, mut detours: Vec<Detour>) {
    detours.sort_by_key(|detour| (detour.worker, detour.at));
    for detours in detours.chunk_by(|one, other| one.worker == other.worker) {
        let route = &mut draft.plan.routes[detours[0].worker];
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
