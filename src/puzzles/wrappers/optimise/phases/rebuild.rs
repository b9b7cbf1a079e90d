//! Large neighbourhood search (Shaw): ruins one region of a finished plan and cools it again.
//!
//! A whole plan is a sum of many lucky and unlucky regions. Trying each again by itself, and
//! keeping only what is better, gathers luck that no run from nothing would have.

use std::ops::ControlFlow;

use super::Optimiser;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::cooling::Moment;
use crate::puzzles::wrappers::optimise::finish::finish;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Draft, Mode, Region};
use crate::puzzles::wrappers::optimise::moves::rewalk;
use crate::puzzles::wrappers::optimise::start::replan;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl Optimiser<'_> {
    /// Threads do this side by side without waiting: few tries gain, so few gains collide.
    pub(crate) fn rebuild_regions(&mut self) {
        while let Some(best) = self.shared.elite.best().filter(|_| self.tools.spend()) {
            let mut draft = best.restore(&self.blank);
            self.tools.work += 1 + draft.plan.step_count() as u64 / 64;
            if rebuild(&mut draft, &mut self.tools).is_some() {
                self.shared.elite.enter(&draft, self.thread);
            }
        }
    }
}

/// Leaves the draft finished, though perhaps worse; on `None` it is spoilt.
pub(crate) fn rebuild(draft: &mut Draft, tools: &mut Tools) -> Option<()> {
    // Each round also looks over the whole plan, which a region must be large enough to pay for.
    let steps =
        TUNING.rebuild.steps.at(tools.rng.unit()).max(draft.plan.step_count() as f32 / 200.0);
    let region = region(draft, steps, tools);
    region
        .cells
        .iter()
        .for_each(|&cell| draft.cover.weights[cell as usize] *= TUNING.rebuild.memory);
    draft.focus = Some(region);
    if tools.rng.one_in(TUNING.rebuild.boost_odds) {
        free_boosters(draft, tools);
    }
    if tools.rng.one_in(TUNING.rebuild.replan_odds) {
        replan(draft, TUNING.rebuild.replan_work, tools)?;
    }
    for round in 0..TUNING.rebuild.rounds {
        let [previous, progress] =
            [round, round + 1].map(|round| round as f32 / TUNING.rebuild.rounds as f32);
        (TUNING.rebuild.cooling.prepare(draft, Moment { progress, previous }, tools)
            && tools.spend())
        .then_some(())?;
        TUNING.rebuild.cooling.search(draft, progress, tools, |is_enough| !is_enough);
    }
    finish(draft, 2, &Team::default(), tools).then_some(())?;
    draft.focus = None;
    Some(())
}

/// Walks the boosts that begin in the focus, so that the cooling places them anew.
fn free_boosters(draft: &mut Draft, tools: &mut Tools) {
    for mode in [Mode::Wheels, Mode::Drill] {
        for (worker, at) in draft.plan.places_of(Act::Begin(mode)).into_iter().rev() {
            if draft.is_in_focus(draft.plan.routes[worker][at].cell()) {
                rewalk(draft, (worker, at), tools);
            }
        }
    }
}

/// The squares nearest to a random centre, as many as so many steps wrap on average.
fn region(draft: &Draft, steps: f32, tools: &mut Tools) -> Region {
    let squares = &draft.floor.squares;
    let size = (steps * squares.len() as f32 / draft.plan.step_count() as f32) as usize;
    let mut region = Region { cells: Vec::new(), members: vec![false; draft.floor.open.len()] };
    tools.paths.spread(&[centre(draft, &mut tools.rng)], |cell, _| {
        region.cells.push(cell);
        region.members[cell as usize] = true;
        if region.cells.len() < size { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    region
}

/// Any square, or as often one on the route of the worker that finishes last.
fn centre(draft: &Draft, rng: &mut Rng) -> Cell {
    let (squares, finishes) = (&draft.floor.squares, &draft.schedule.finishes);
    let last = (0..finishes.len()).max_by_key(|&worker| finishes[worker]).unwrap_or(0);
    let route = &draft.plan.routes[last];
    let passed = route[rng.below(route.len())].cell();
    if draft.floor.is_open(passed) && rng.one_in(2) {
        passed
    } else {
        squares[rng.below(squares.len())]
    }
}
