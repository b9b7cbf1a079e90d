//! The large move: reconnect the routes, reroute around the new links, and keep the result if it
//! pays. A raw link nearly always looks bad; only after rerouting can it be judged fairly.

mod layout;
mod link;
mod propose;
#[cfg(test)]
mod tests;

use self::layout::Layout;
use self::link::Linker;
pub(crate) use self::link::Passage;
use self::propose::propose;
use super::reroute::Terms;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Draft, Leg, Place, Schedule, Step};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[derive(Debug, Clone, Copy)]
pub(crate) struct RelinkTerms {
    pub(crate) passage: Passage,
    /// What the passage must save, in steps, to be worth its booster.
    pub(crate) toll: f32,
    pub(crate) heat: f32,
    pub(crate) reroute: Terms,
}

/// Buffers that one attempt after another reuses.
#[derive(Default)]
pub(crate) struct Relink {
    legs: Vec<Leg>,
    layout: Layout,
    laid: Vec<Step>,
    bared: Vec<Cell>,
}

impl Relink {
    /// Tries one reconnection with a cut at `origin`, and returns its cost if it was made. Each
    /// stage costs several times the last, and drops what is plainly too dear.
    pub(crate) fn attempt(
        &mut self,
        draft: &mut Draft,
        origin: Place,
        terms: &RelinkTerms,
        tools: &mut Tools,
    ) -> Option<f32> {
        let allowance = -terms.heat * tools.rng.unit().ln() - terms.toll;
        let proposal =
            propose(draft, origin, terms.passage, allowance + TUNING.relink.leeway.proposed, tools);
        let proposal = proposal
            .filter(|proposal| proposal.change.trace(&draft.plan.routes, &mut self.legs))?;
        let spare_moves = (allowance + TUNING.relink.leeway.proposed + TUNING.relink.leeway.walked
            - proposal.estimate) as u32;
        let (layout, mut linker) = (&mut self.layout, Linker { spare_moves, new_beacon: None });
        tools.work += 1;
        layout.build(draft, &proposal, &self.legs, terms.passage, &mut linker, tools)?;
        tools.work += 1 + layout.lifted.len() as u64 / 32;
        self.laid.clear();
        self.laid.extend(layout.joint_steps());
        let gaps = draft.cover.exchange(&layout.lifted, &self.laid, &mut self.bared);
        let beacon = if linker.new_beacon.is_some() { TUNING.relink.beacon_toll } else { 0.0 };
        let mut cost = layout.cost + draft.prices.imbalance(&layout.growth) + beacon + gaps;
        if cost >= allowance
            && cost - (1.0 - TUNING.relink.expected_loss) * gaps
                < allowance + TUNING.relink.leeway.laid
        {
            for joint in &mut layout.joints {
                let ends_route = joint.ends_route();
                cost +=
                    draft.polish(&mut joint.steps, joint.worker, ends_route, &terms.reroute, tools);
            }
            self.laid.clear();
            self.laid.extend(layout.joint_steps());
        }
        let is_made = cost < allowance && commit(layout, linker.new_beacon, draft, tools).is_some();
        if !is_made {
            draft.cover.exchange(&self.laid, &layout.lifted, &mut self.bared);
        }
        is_made.then_some(cost)
    }
}

/// Writes the new routes into the plan, unless their boosters would come in the wrong order.
fn commit(
    layout: &Layout,
    new_beacon: Option<Cell>,
    draft: &mut Draft,
    tools: &mut Tools,
) -> Option<()> {
    let splices = layout
        .heads
        .iter()
        .map(|&(worker, head)| Some((worker, layout.splice(&draft.plan, worker, head)?)));
    let splices: Vec<_> = splices.collect::<Option<_>>()?;
    let moves_events =
        splices.iter().any(|(_, (_, steps))| steps.iter().any(|step| !step.act.is_motion()));
    let mut undo = Vec::new();
    for (worker, (range, steps)) in splices {
        tools.work += steps.len() as u64 / 128;
        let new_range = range.start..range.start + steps.len();
        debug_assert!(
            steps.first().is_none_or(
                |&step| step.follows(draft.plan.routes[worker][range.start - 1], draft.floor)
            ),
            "a new route must go on from where its head ends"
        );
        let old: Vec<Step> = draft.plan.routes[worker].splice(range, steps).collect();
        undo.push((worker, new_range, old));
    }
    if !moves_events {
        for (worker, range, old) in &undo {
            draft.schedule.finishes[*worker] += range.len() as i32 - old.len() as i32;
        }
    } else if let Some(schedule) = match new_beacon {
        Some(site) => plant(draft, site),
        None => smooth_schedule(draft),
    } {
        draft.schedule = schedule;
    } else {
        undo.into_iter()
            .for_each(|(worker, range, old)| drop(draft.plan.routes[worker].splice(range, old)));
        return None;
    }
    tools.work += u64::from(moves_events) * draft.plan.step_count() as u64 / 512;
    draft.prices.update(&draft.schedule);
    undo.into_iter()
        .for_each(|(worker, range, _)| tools.visits.record(&draft.plan, worker, range, false));
    Some(())
}

/// The plan's schedule, if it has one without new waits.
fn smooth_schedule(draft: &Draft) -> Option<Schedule> {
    Schedule::of(&draft.plan, draft.floor, 1)
        .ok()
        .filter(|schedule| schedule.waited <= draft.schedule.waited)
}

/// Plants a beacon on the first visit to `site` that gives a smooth schedule, and returns that.
fn plant(draft: &mut Draft, site: Cell) -> Option<Schedule> {
    for worker in 0..draft.plan.routes.len() {
        for at in draft.movable(worker) {
            let step = draft.plan.routes[worker][at];
            if step.cell() != site || !step.is_plain() {
                continue;
            }
            let beacon = step.then(Act::Beacon, draft.floor);
            draft.plan.routes[worker].insert(at + 1, beacon);
            if let Some(schedule) = smooth_schedule(draft) {
                draft.cover.lay(beacon);
                return Some(schedule);
            }
            draft.plan.routes[worker].remove(at + 1);
        }
    }
    None
}
