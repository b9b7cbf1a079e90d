//! Picks a reconnection worth trying, at the cost of a few dozen additions.
//!
//! Cuts go where routes pass near each other. Each cut is then widened over steps that wrap little
//! or lead the wrong way, so that proposals aim at waste.

use super::link::Passage;
use crate::puzzles::wrappers::map::Point;
use crate::puzzles::wrappers::optimise::model::{
    Draft, End, Mode, Place, Pose, Reconnection, Step,
};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// The most steps by which one look widens a cut.
const MAX_TRIM: usize = 48;

#[derive(Clone, Copy, Default)]
pub(super) struct Proposal {
    pub(super) change: Reconnection,
    /// The two ends of the closing link.
    pub(super) closing: [End; 2],
    /// A hopeful estimate of its cost in steps, as if no rock were in the way.
    pub(super) estimate: f32,
}

/// A reconnection whose estimate is below `limit`, if this try finds one.
pub(super) fn propose(
    draft: &Draft,
    origin: Place,
    passage: Passage,
    limit: f32,
    tools: &mut Tools,
) -> Option<Proposal> {
    let mut proposal = Proposal::default();
    // One cut is a shortcut, which is what a drill or a teleport most often gives.
    let cuts = match tools.rng.below(16) {
        0 => 1,
        1..=2 if passage != Passage::Walk => 1,
        1..=8 => 2,
        _ => 3,
    };
    proposal.add_chain(draft, origin, cuts, passage, tools)?;
    (proposal.estimate < limit).then_some(())?;
    if cuts == 2 && !proposal.change.trace(&draft.plan.routes, &mut Vec::new()) {
        return proposal.with_second_bridge(draft, limit, tools);
    }
    Some(proposal)
}

impl Proposal {
    /// Adds cuts, each near the end that the last left loose, and links the final end to the first.
    fn add_chain(
        &mut self,
        draft: &Draft,
        (worker, at): Place,
        cuts: usize,
        passage: Passage,
        tools: &mut Tools,
    ) -> Option<()> {
        let first = self.cut(draft, worker, at, tools.rng.one_in(2))?;
        let mut loose = first.opposite();
        if cuts == 1 {
            self.widen_blindly(draft, loose, tools.rng.below(40));
        }
        for _ in 1..cuts {
            let Some(from) = self.step_at(draft, loose) else { break };
            let end = if tools.rng.one_in(TUNING.relink.end_odds) {
                let worker = tools.rng.below(draft.plan.routes.len());
                self.cut(draft, worker, draft.plan.routes[worker].len(), true)?
            } else {
                let (worker, at) = neighbour(draft, from, self.change.place(loose), tools)?;
                self.cut(draft, worker, at, tools.rng.one_in(2))?
            };
            self.link(draft, [loose, end], false);
            loose = end.opposite();
        }
        self.closing = [loose, first];
        let square = |end| self.step_at(draft, end).map(|step| draft.floor.point(step.cell()));
        let span = square(loose).zip(square(first)).map_or(0, |(one, other)| one.distance(other));
        if passage == Passage::Walk && span > TUNING.relink.longest_closing {
            return None;
        }
        self.link(draft, self.closing, passage == Passage::Jump);
        Some(())
    }

    /// Two cuts that close off a loop are made good by two more that splice it in elsewhere.
    fn with_second_bridge(self, draft: &Draft, limit: f32, tools: &mut Tools) -> Option<Self> {
        let [one, other] = *self.change.cuts() else { return None };
        let (low, high) = (one.right.min(other.right), one.left.max(other.left));
        (one.route == other.route && low < high).then_some(())?;
        (0..TUNING.relink.bridge_tries).find_map(|_| {
            let mut bridged = self;
            bridged.add_chain(
                draft,
                (one.route, tools.rng.between(low, high)),
                2,
                Passage::Walk,
                tools,
            )?;
            bridged.closing = self.closing;
            (bridged.estimate < limit && bridged.change.trace(&draft.plan.routes, &mut Vec::new()))
                .then_some(bridged)
        })
    }

    fn cut(&mut self, draft: &Draft, worker: usize, at: usize, before: bool) -> Option<End> {
        let right = at + usize::from(!before);
        let route = &draft.plan.routes[worker];
        if right == route.len() {
            (draft.frozen[worker].has_end && route[right - 1].mode == Mode::Walk).then_some(())?;
        } else {
            (draft.movable(worker).contains(&right) && route[right].is_plain()).then_some(())?;
            self.estimate -= 1.0;
        }
        Some(self.change.cut_at(worker, at, before))
    }

    fn step_at(&self, draft: &Draft, end: End) -> Option<Step> {
        let (worker, at) = self.change.place(end);
        draft.plan.routes[worker].get(at).copied()
    }

    /// Joins two ends, after moving each to where the link looks cheapest.
    fn link(&mut self, draft: &Draft, ends: [End; 2], is_jump: bool) {
        self.change.join(ends[0], ends[1]);
        let target =
            |this: &Self, end| this.step_at(draft, end).filter(|_| !is_jump).map(|step| step.pose);
        for round in 0..6 {
            let moved = self.trim(draft, ends[round % 2], target(self, ends[1 - round % 2]));
            if !moved && round > 0 {
                break;
            }
        }
        if let (Some(one), Some(other)) = (target(self, ends[0]), target(self, ends[1])) {
            self.estimate += steps_between(draft, one, other, draft.floor.point(other.cell()));
        }
    }

    /// The steps that widening a cut at `end` would remove in turn, each with the new end's step.
    fn removable<'a>(
        &self,
        draft: &'a Draft,
        end: End,
    ) -> impl Iterator<Item = (Step, Step)> + use<'a> {
        let (worker, at) = self.change.place(end);
        let (route, movable) = (&draft.plan.routes[worker], draft.movable(worker));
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

    /// Widens the cut at `end` as far as pays on a link to `target`; true if it did.
    fn trim(&mut self, draft: &Draft, end: End, target: Option<Pose>) -> bool {
        let Some(here) = self.step_at(draft, end) else { return false };
        let target = target.map(|pose| (pose, draft.floor.point(pose.cell())));
        let link = |step: Step| {
            target.map_or(0.0, |(pose, point)| steps_between(draft, step.pose, pose, point))
        };
        let (mut best, mut change) = ((link(here), 0, 0.0), 0.0);
        for (nth, (gone, kept)) in self.removable(draft, end).enumerate() {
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

    fn widen_blindly(&mut self, draft: &Draft, end: End, most: usize) {
        let removed = self.removable(draft, end).take(most);
        let (count, change) = removed
            .fold((0, 0.0), |(count, change), (gone, _)| (count + 1, change + removal_cost(gone)));
        self.change.widen(end, count);
        self.estimate += change;
    }
}

/// The new link is expected to wrap part of what a removed step did.
#[inline]
fn removal_cost(step: Step) -> f32 {
    f32::from(step.worth) * (Step::WORTH_UNIT * TUNING.relink.expected_loss) - 1.0
}

#[inline]
fn steps_between(draft: &Draft, from: Pose, to: Pose, to_point: Point) -> f32 {
    (draft.floor.point(from.cell()).distance(to_point) + from.turns_to(to)) as f32
}

/// A step near `from` but not next to it on its route, found by a short random walk.
fn neighbour(draft: &Draft, from: Step, (worker, at): Place, tools: &mut Tools) -> Option<Place> {
    // A cut a little way along the same route frees a short stretch to move elsewhere.
    if tools.rng.one_in(6) {
        let along = (at + tools.rng.below(60)).checked_sub(30)?;
        return (along < draft.plan.routes[worker].len()).then_some((worker, along));
    }
    let steps = 4 + 2 * draft.cover.reach.span(from.arms) as usize;
    tools.visits.wander(draft, from.cell(), steps, &mut tools.rng, |found| {
        found.0 != worker || found.1.abs_diff(at) > 8
    })
}
