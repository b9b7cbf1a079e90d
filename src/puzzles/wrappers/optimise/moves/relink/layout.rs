//! The routes that a reconnection would produce, before they are written to the plan.
//!
//! A new route alternates between *cores* and *joints*. A core is a run of old steps, perhaps
//! reversed. A joint is a new link with a margin of old steps on each side. Only joints change the
//! coverage.

use std::ops::{Range, RangeInclusive};

use super::link::{LinkKind, Linker};
use super::propose::Proposal;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Leg, Plan, Solution, Stage, Step, extend};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// The longest leg that may move to a worker with a different number of arms. Such a leg has to be
/// rerouted in full.
const MAX_REFIT: usize = 48;

pub(super) struct Joint {
    pub(super) worker: usize,
    /// The first is the last step of the core before.
    pub(super) steps: Vec<Step>,
    /// The core that follows, or `None` if the route ends here.
    core: Option<Core>,
}

impl Joint {
    pub(super) fn ends_route(&self) -> bool {
        self.core.is_none()
    }
}

/// A leg from its step number `first` to number `last`.
#[derive(Clone, Copy)]
struct Core {
    leg: Leg,
    first: usize,
    last: usize,
    /// The stage that its steps get, if they have moved to another.
    stage: Option<u8>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) joints: Vec<Joint>,
    /// Each changed route's worker, and how many of its first steps stay.
    pub(super) heads: Vec<(usize, usize)>,
    /// The old steps that the joints replace.
    pub(super) removed: Vec<Step>,
    /// By how many steps the stages grow. A stage may be listed several times.
    pub(super) growth: Vec<(Stage, f32)>,
}

impl Layout {
    fn grow(&mut self, worker: usize, at: Step, steps: f32) {
        self.growth.push(((worker, at.stage.into()), steps));
    }

    /// Builds the joints for the traced `legs`. `None` if a link is too long or a leg may not move.
    pub(super) fn build(
        &mut self,
        solution: &Solution,
        proposal: &Proposal,
        legs: &[Leg],
        link_kind: LinkKind,
        linker: &mut Linker,
        context: &mut Context,
    ) -> Option<()> {
        self.joints.clear();
        self.heads.clear();
        self.removed.clear();
        self.growth.clear();
        for cut in proposal.change.cuts() {
            let route = &solution.plan.routes[cut.route];
            self.removed.extend(&route[cut.left + 1..cut.right]);
            self.grow(
                cut.route,
                route[cut.left],
                -((cut.right.min(route.len() - 1) - cut.left) as f32),
            );
        }
        let mut steps: Vec<Step> = Vec::new();
        for &leg in legs {
            if leg.is_last
                && leg.route != leg.worker
                && !(solution.frozen[leg.route].has_end && solution.frozen[leg.worker].has_end)
            {
                return None;
            }
            if let Some(entry) = leg.entry.filter(|_| leg.len() > 0) {
                let link_kind =
                    if proposal.closing.contains(&entry) { link_kind } else { LinkKind::Walk };
                let (from, before) = (steps[steps.len() - 1], steps.len());
                let to = solution.plan.routes[leg.route][leg.from].pose;
                linker.link(solution, &mut steps, to, link_kind, context)?;
                let time = steps[before..].iter().filter(|step| step.act.takes_time()).count();
                self.grow(leg.worker, from, time as f32);
            }
            self.add_leg(solution, leg, &mut steps)?;
        }
        Some(())
    }

    /// Appends a leg to the open joint `steps`. That normally closes the joint and opens the next,
    /// but a leg whose arms change becomes part of the joint.
    fn add_leg(&mut self, solution: &Solution, leg: Leg, steps: &mut Vec<Step>) -> Option<()> {
        let Some(last) = leg.len().checked_sub(1) else {
            self.close_joint(leg.worker, steps, None);
            return Some(());
        };
        let route = &solution.plan.routes[leg.route];
        let entry = route[leg.from];
        let arrival = steps.last().copied().unwrap_or(entry);
        let stage = self.relocate(solution, leg, arrival)?.then_some(arrival.stage);
        let movable = solution.movable(leg.route);
        let is_free = |&nth: &usize| {
            let act_index = leg.index(nth).max(leg.index(nth - 1));
            step_of(&leg, route, nth).is_plain() && movable.contains(&act_index)
        };
        if entry.arms != arrival.arms {
            (last <= MAX_REFIT && (1..=last).all(|nth| is_free(&nth))).then_some(())?;
            self.removed.push(entry);
            self.absorb(solution, leg, 1..=last, steps);
            if leg.is_last {
                self.close_joint(leg.worker, steps, None);
            }
            return Some(());
        }
        let [head, tail] = [leg.entry.is_some(), !leg.is_last]
            .map(|is_linked| TUNING.relink.margin * usize::from(is_linked));
        let first = (1..=last).take(head).take_while(is_free).count();
        let kept = last - (first + 1..=last).rev().take(tail).take_while(is_free).count();
        if leg.entry.is_some() {
            self.removed.push(entry);
            self.absorb(solution, leg, 1..=first, steps);
            self.close_joint(leg.worker, steps, Some(Core { leg, first, last: kept, stage }));
        } else {
            self.heads.push((leg.worker, kept + 1));
        }
        if !leg.is_last {
            let anchor = route[leg.index(kept)];
            steps.push(Step { stage: stage.unwrap_or(anchor.stage), ..anchor });
            self.absorb(solution, leg, kept + 1..=last, steps);
        }
        Some(())
    }

    /// Moves some of a leg's steps into the open joint.
    fn absorb(
        &mut self,
        solution: &Solution,
        leg: Leg,
        numbers: RangeInclusive<usize>,
        steps: &mut Vec<Step>,
    ) {
        let route = &solution.plan.routes[leg.route];
        self.removed.extend(numbers.clone().map(|nth| route[leg.index(nth)]));
        extend(steps, numbers.map(|nth| step_of(&leg, route, nth).act), solution.grid);
    }

    fn close_joint(&mut self, worker: usize, steps: &mut Vec<Step>, core: Option<Core>) {
        self.joints.push(Joint { worker, steps: std::mem::take(steps), core });
    }

    /// Records the growth from moving a leg to the worker and stage of `arrival`, and returns whether they
    /// differ from its own. `None` if it may not move, because it attaches an arm or contains a
    /// milestone.
    fn relocate(&mut self, solution: &Solution, leg: Leg, arrival: Step) -> Option<bool> {
        let (route, last) = (&solution.plan.routes[leg.route], leg.len() - 1);
        let [entry, exit] = [0, last].map(|nth| route[leg.index(nth)]);
        let has_milestone = (entry.arms, entry.stage) != (exit.arms, exit.stage);
        let has_moved =
            (leg.route, entry.arms, entry.stage) != (leg.worker, arrival.arms, arrival.stage);
        if has_milestone && (has_moved || leg.is_reversed()) {
            return None;
        }
        if has_moved {
            self.grow(leg.route, entry, -(last as f32));
            self.grow(leg.worker, arrival, last as f32);
        }
        Some(has_moved)
    }

    /// The steps that the joints add to the coverage.
    pub(super) fn joint_steps(&self) -> impl Iterator<Item = &Step> {
        self.joints.iter().flat_map(|joint| &joint.steps[1..])
    }

    /// The edit that gives `worker` its new route, of which the first `head` steps stay: the old
    /// range, and the steps that replace it. `None` if a core cannot be run backwards.
    pub(super) fn splice(
        &self,
        plan: &Plan,
        worker: usize,
        head: usize,
    ) -> Option<(Range<usize>, Vec<Step>)> {
        let (mut middle, mut tail) = (Vec::new(), plan.routes[worker].len());
        for joint in self.joints.iter().filter(|joint| joint.worker == worker) {
            middle.extend(&joint.steps[1..]);
            let Some(Core { leg, first, last, stage }) = joint.core else { continue };
            let route = &plan.routes[leg.route];
            if leg.is_last && leg.route == worker && stage.is_none() {
                tail = leg.index(first + 1);
                continue;
            }
            if leg.is_reversed() && !(first..last).all(|nth| route[leg.index(nth)].is_reversible())
            {
                return None;
            }
            let old = (first + 1..=last).map(|nth| step_of(&leg, route, nth));
            middle.extend(old.map(|step| Step { stage: stage.unwrap_or(step.stage), ..step }));
        }
        Some((head..tail, middle))
    }
}

/// Step number `nth` of a leg as its new worker takes it, from 1.
#[inline]
fn step_of(leg: &Leg, route: &[Step], nth: usize) -> Step {
    let at = leg.index(nth);
    if leg.is_reversed() { route[at + 1].reversed(route[at]) } else { route[at] }
}
