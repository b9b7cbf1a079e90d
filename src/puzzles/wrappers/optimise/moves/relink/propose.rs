//! Proposes a random reconnection, with a cheap estimate of its cost.
//!
//! Cuts are placed where routes pass near each other. Each cut is then widened over steps that
//! cover little or lead away from the new link, so that the move removes wasted steps.

use super::link::LinkKind;
use crate::puzzles::wrappers::map::Point;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{
    End, MAX_CUTS, Mode, Place, Pose, Reconnection, Solution, Step,
};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// The most steps by which one call widens a cut.
const MAX_TRIM: usize = 48;

#[derive(Clone, Copy, Default)]
pub(super) struct Proposal {
    pub(super) change: Reconnection,
    /// The two ends of the closing link.
    pub(super) closing: [End; 2],
    /// An optimistic estimate of its cost in steps, which ignores rock.
    pub(super) estimate: f32,
}

/// A reconnection whose estimate is below `limit`, if this try finds one.
pub(super) fn propose(
    solution: &Solution,
    origin: Place,
    link_kind: LinkKind,
    limit: f32,
    context: &mut Context,
) -> Option<Proposal> {
    let mut proposal = Proposal::default();
    // One cut is a shortcut, which is what a drill or a teleport most often gives.
    let cuts = match context.rng.below(16) {
        0 => 1,
        1..=2 if link_kind != LinkKind::Walk => 1,
        1..=8 => 2,
        _ => 3,
    };
    proposal.add_chain(solution, origin, cuts, link_kind, limit, context)?;
    if cuts == 2 && !proposal.change.trace(&solution.plan.routes, &mut Vec::new()) {
        return proposal.with_second_bridge(solution, limit, context);
    }
    Some(proposal)
}

impl Proposal {
    /// Adds a chain of cuts, each near the loose end of the one before, and links the last loose
    /// end to the first cut. `None` unless the estimate ends up below `limit`.
    fn add_chain(
        &mut self,
        solution: &Solution,
        (worker, at): Place,
        cuts: usize,
        link_kind: LinkKind,
        limit: f32,
        context: &mut Context,
    ) -> Option<()> {
        let first = self.cut(solution, worker, at, context.rng.one_in(2))?;
        let mut loose = first.opposite();
        if cuts == 1 {
            self.widen_blindly(solution, loose, context.rng.below(40));
        }
        let (mut inner_links, mut count) = ([[End::default(); 2]; MAX_CUTS], 0);
        while count + 1 < cuts {
            let Some(from) = self.step_at(solution, loose) else { break };
            let end = if context.rng.one_in(TUNING.relink.end_odds) {
                let worker = context.rng.below(solution.plan.routes.len());
                self.cut(solution, worker, solution.plan.routes[worker].len(), true)?
            } else {
                let (worker, at) = neighbour(solution, from, self.change.place(loose), context)?;
                self.cut(solution, worker, at, context.rng.one_in(2))?
            };
            inner_links[count] = [loose, end];
            count += 1;
            loose = end.opposite();
        }
        self.closing = [loose, first];
        let square = |end| self.step_at(solution, end).map(|step| solution.grid.point(step.cell()));
        let span = square(loose).zip(square(first)).map_or(0, |(one, other)| one.distance(other));
        if link_kind == LinkKind::Walk && span > TUNING.relink.longest_closing {
            return None;
        }
        // The closing link is usually the longest, so most chains can be dropped right after it.
        self.link(solution, self.closing, link_kind == LinkKind::Jump);
        for (done, &ends) in inner_links[..count].iter().enumerate() {
            let possible_gain = TUNING.relink.link_gain * (count - done) as f32;
            (self.estimate - possible_gain < limit).then_some(())?;
            self.link(solution, ends, false);
        }
        (self.estimate < limit).then_some(())
    }

    /// Completes a double bridge: if two cuts leave a subtour, two more reinsert it elsewhere.
    fn with_second_bridge(
        self,
        solution: &Solution,
        limit: f32,
        context: &mut Context,
    ) -> Option<Self> {
        let [one, other] = *self.change.cuts() else { return None };
        let (low, high) = (one.right.min(other.right), one.left.max(other.left));
        (one.route == other.route && low < high).then_some(())?;
        (0..TUNING.relink.bridge_tries).find_map(|_| {
            let mut bridged = self;
            bridged.add_chain(
                solution,
                (one.route, context.rng.between(low, high)),
                2,
                LinkKind::Walk,
                limit,
                context,
            )?;
            bridged.closing = self.closing;
            bridged.change.trace(&solution.plan.routes, &mut Vec::new()).then_some(bridged)
        })
    }

    fn cut(&mut self, solution: &Solution, worker: usize, at: usize, before: bool) -> Option<End> {
        let right = at + usize::from(!before);
        let route = &solution.plan.routes[worker];
        if right == route.len() {
            (solution.frozen[worker].has_end && route[right - 1].mode == Mode::Walk)
                .then_some(())?;
        } else {
            (solution.movable(worker).contains(&right) && route[right].is_plain()).then_some(())?;
            self.estimate -= 1.0;
        }
        Some(self.change.cut_at(worker, at, before))
    }

    fn step_at(&self, solution: &Solution, end: End) -> Option<Step> {
        let (worker, at) = self.change.place(end);
        solution.plan.routes[worker].get(at).copied()
    }

    /// Joins two ends, after moving each to where the link looks cheapest.
    fn link(&mut self, solution: &Solution, ends: [End; 2], is_jump: bool) {
        self.change.join(ends[0], ends[1]);
        let target = |this: &Self, end| {
            this.step_at(solution, end).filter(|_| !is_jump).map(|step| step.pose)
        };
        for round in 0..6 {
            let moved = self.trim(solution, ends[round % 2], target(self, ends[1 - round % 2]));
            if !moved && round > 0 {
                break;
            }
        }
        if let (Some(one), Some(other)) = (target(self, ends[0]), target(self, ends[1])) {
            self.estimate += steps_between(solution, one, other, solution.grid.point(other.cell()));
        }
    }

    /// The steps that widening a cut at `end` would remove in turn, each with the new end's step.
    fn removable<'a>(
        &self,
        solution: &'a Solution,
        end: End,
    ) -> impl Iterator<Item = (Step, Step)> + use<'a> {
        let (worker, at) = self.change.place(end);
        let (route, movable) = (&solution.plan.routes[worker], solution.movable(worker));
        (0..MAX_TRIM).map_while(move |nth| {
            let (gone, kept) = if end.is_right() {
                (at + nth, at + nth + 1)
            } else {
                (at - nth, (at - nth).checked_sub(1)?)
            };
            let act = gone.max(kept);
            (movable.contains(&act) && route[act].is_plain()).then(|| (route[gone], route[kept]))
        })
    }

    /// Widens the cut at `end` by the amount that minimises the cost of a link to `target`. Returns
    /// whether it grew.
    fn trim(&mut self, solution: &Solution, end: End, target: Option<Pose>) -> bool {
        let Some(here) = self.step_at(solution, end) else { return false };
        let target = target.map(|pose| (pose, solution.grid.point(pose.cell())));
        let link = |step: Step| {
            target.map_or(0.0, |(pose, point)| steps_between(solution, step.pose, pose, point))
        };
        let (mut best, mut change) = ((link(here), 0, 0.0), 0.0);
        for (nth, (gone, kept)) in self.removable(solution, end).enumerate() {
            change += removal_cost(gone);
            let cost = change + link(kept);
            if cost <= best.0 {
                best = (cost, nth + 1, change);
            } else if cost > best.0 + TUNING.relink.trim_patience {
                break;
            }
        }
        self.change.widen(end, best.1);
        self.estimate += best.2;
        best.1 > 0
    }

    fn widen_blindly(&mut self, solution: &Solution, end: End, most: usize) {
        let removed = self.removable(solution, end).take(most);
        let (count, change) = removed
            .fold((0, 0.0), |(count, change), (gone, _)| (count + 1, change + removal_cost(gone)));
        self.change.widen(end, count);
        self.estimate += change;
    }
}

/// The estimated cost of removing a step. The new link is expected to cover some of its squares.
#[inline]
fn removal_cost(step: Step) -> f32 {
    f32::from(step.unique_coverage) * (Step::COVERAGE_UNIT * TUNING.relink.expected_loss) - 1.0
}

#[inline]
fn steps_between(solution: &Solution, from: Pose, to: Pose, to_point: Point) -> f32 {
    (solution.grid.point(from.cell()).distance(to_point) + from.turns_to(to)) as f32
}

/// A step near `from` but not next to it on its route, found by a short random walk.
fn neighbour(
    solution: &Solution,
    from: Step,
    (worker, at): Place,
    context: &mut Context,
) -> Option<Place> {
    // A cut a little way along the same route frees a short stretch to move elsewhere.
    if context.rng.one_in(6) {
        let along = (at + context.rng.below(60)).checked_sub(30)?;
        return (along < solution.plan.routes[worker].len()).then_some((worker, along));
    }
    let steps = 4 + 2 * solution.coverage.reach.span(from.arms) as usize;
    context.visits.random_walk(solution, from.cell(), steps, &mut context.rng, |found| {
        found.0 != worker || found.1.abs_diff(at) > 8
    })
}
