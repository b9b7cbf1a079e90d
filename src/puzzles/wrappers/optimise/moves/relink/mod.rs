//! The relink move: a k-opt move over the routes, with rerouting around the new links.
//!
//! A new link nearly always looks worse than the steps that it replaces, so the Metropolis
//! criterion is applied after rerouting.

mod layout;
mod link;
mod propose;
#[cfg(test)]
mod tests;

use self::layout::Layout;
pub(crate) use self::link::LinkKind;
use self::link::Linker;
use self::propose::propose;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Leg, Place, Schedule, Solution, Step};
use crate::puzzles::wrappers::optimise::tuning::{RerouteParams, TUNING};

#[derive(Debug, Clone, Copy)]
pub(crate) struct RelinkParams {
    pub(crate) link_kind: LinkKind,
    /// The steps that the link must save to justify its booster.
    pub(crate) min_gain: f32,
    pub(crate) temperature: f32,
    pub(crate) reroute: RerouteParams,
}

/// Buffers that are reused between attempts.
#[derive(Default)]
pub(crate) struct Relink {
    legs: Vec<Leg>,
    layout: Layout,
    added: Vec<Step>,
    newly_uncovered: Vec<Cell>,
    delays: Vec<f32>,
}

impl Relink {
    /// Tries one reconnection with a cut at `origin`, and returns its cost if it is accepted. It is
    /// evaluated in stages of rising cost, each of which rejects moves that are clearly too
    /// expensive.
    pub(crate) fn attempt(
        &mut self,
        solution: &mut Solution,
        origin: Place,
        params: &RelinkParams,
        context: &mut Context,
    ) -> Option<f32> {
        let allowance = -params.temperature * context.rng.unit().ln() - params.min_gain;
        let proposal = propose(
            solution,
            origin,
            params.link_kind,
            allowance + TUNING.relink.tolerance.proposed,
            context,
        );
        let proposal = proposal
            .filter(|proposal| proposal.change.trace(&solution.plan.routes, &mut self.legs))?;
        let spare_moves =
            (allowance + TUNING.relink.tolerance.proposed + TUNING.relink.tolerance.walked
                - proposal.estimate) as u32;
        let (layout, mut linker) = (&mut self.layout, Linker { spare_moves, new_beacon: None });
        context.work += 1;
        layout.build(solution, &proposal, &self.legs, params.link_kind, &mut linker, context)?;
        context.work += 1 + layout.removed.len() as u64 / 32;
        self.added.clear();
        self.added.extend(layout.joint_steps());
        let uncovered =
            solution.coverage.replace(&layout.removed, &self.added, &mut self.newly_uncovered);
        let beacon = if linker.new_beacon.is_some() { TUNING.relink.beacon_min_gain } else { 0.0 };
        solution.schedule.delays(&layout.growth, &mut self.delays);
        let mut cost = solution.prices.of_delays(&self.delays) + beacon + uncovered;
        if cost >= allowance
            && cost - (1.0 - TUNING.relink.expected_loss) * uncovered
                < allowance + TUNING.relink.tolerance.added
        {
            for joint in &mut layout.joints {
                let ends_route = joint.ends_route();
                cost += solution.reroute_steps(
                    &mut joint.steps,
                    joint.worker,
                    ends_route,
                    &params.reroute,
                    context,
                );
            }
            self.added.clear();
            self.added.extend(layout.joint_steps());
        }
        let is_made =
            cost < allowance && commit(layout, linker.new_beacon, solution, context).is_some();
        if !is_made {
            solution.coverage.replace(&self.added, &layout.removed, &mut self.newly_uncovered);
        }
        is_made.then_some(cost)
    }
}

/// Writes the new routes to the plan, unless a worker would then have to wait for a booster.
fn commit(
    layout: &Layout,
    new_beacon: Option<Cell>,
    solution: &mut Solution,
    context: &mut Context,
) -> Option<()> {
    let splices = layout
        .heads
        .iter()
        .map(|&(worker, head)| Some((worker, layout.splice(&solution.plan, worker, head)?)));
    let splices: Vec<_> = splices.collect::<Option<_>>()?;
    let needs_new_schedule =
        splices.iter().any(|(_, (_, steps))| steps.iter().any(|step| !step.act.is_motion()))
            || layout.growth.iter().any(|&(stage, _)| solution.prices.is_before_milestone(stage));
    let mut undo = Vec::new();
    for (worker, (range, steps)) in splices {
        context.work += steps.len() as u64 / 128;
        let new_range = range.start..range.start + steps.len();
        debug_assert!(
            steps
                .first()
                .is_none_or(|&step| step
                    .follows(solution.plan.routes[worker][range.start - 1], solution.grid)),
            "a new route must go on from where its head ends"
        );
        let old: Vec<Step> = solution.plan.routes[worker].splice(range, steps).collect();
        undo.push((worker, new_range, old));
    }
    if !needs_new_schedule {
        for (worker, range, old) in &undo {
            solution.schedule.finishes[*worker] += range.len() as i32 - old.len() as i32;
        }
    } else if let Some(schedule) = match new_beacon {
        Some(site) => plant(solution, site),
        None => schedule_without_waits(solution),
    } {
        solution.schedule = schedule;
    } else {
        undo.into_iter()
            .for_each(|(worker, range, old)| drop(solution.plan.routes[worker].splice(range, old)));
        return None;
    }
    context.work += u64::from(needs_new_schedule) * solution.plan.step_count() as u64 / 512;
    solution.prices.update(&solution.schedule);
    undo.into_iter()
        .for_each(|(worker, range, _)| context.visits.record(&solution.plan, worker, range, false));
    Some(())
}

/// The plan's schedule, if it has one without new waits.
fn schedule_without_waits(solution: &Solution) -> Option<Schedule> {
    Schedule::of(&solution.plan, solution.grid, 1)
        .ok()
        .filter(|schedule| schedule.waited <= solution.schedule.waited)
}

/// Plants a beacon at the first visit to `site` that causes no new waits, and returns the schedule.
fn plant(solution: &mut Solution, site: Cell) -> Option<Schedule> {
    for worker in 0..solution.plan.routes.len() {
        for at in solution.movable(worker) {
            let step = solution.plan.routes[worker][at];
            if step.cell() != site || !step.is_plain() {
                continue;
            }
            let beacon = step.then(Act::Beacon, solution.grid);
            solution.plan.routes[worker].insert(at + 1, beacon);
            if let Some(schedule) = schedule_without_waits(solution) {
                solution.coverage.add(beacon);
                return Some(schedule);
            }
            solution.plan.routes[worker].remove(at + 1);
        }
    }
    None
}
