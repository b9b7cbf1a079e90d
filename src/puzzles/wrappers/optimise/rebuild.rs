//! Ruins one region of a finished plan and anneals it again.
//!
//! A whole plan is a sum of many lucky and unlucky regions. Trying each again by itself, and
//! keeping only what is better, gathers luck that no run from nothing would have.

use std::ops::ControlFlow;

use super::anneal::Moment;
use super::draft::{Draft, Region};
use super::finish::finish;
use super::model::{Act, Mode};
use super::moves::rewalk;
use super::start::replan;
use super::team::Team;
use super::tools::Tools;
use super::tuning::{
    RECAST_ODDS, REGION, REGION_MEMORY, REGION_ROUNDS, REGION_STEPS, REPLAN_ODDS, REPLAN_WORK,
};

/// Leaves the draft finished, though perhaps worse; on `None` it is spoilt.
pub(super) fn rebuild(draft: &mut Draft, tools: &mut Tools) -> Option<()> {
    // Each round also looks over the whole plan, which a region must be large enough to pay for.
    let steps = REGION_STEPS.at(tools.rng.unit()).max(draft.plan.step_count() as f32 / 200.0);
    let region = region(draft, steps, tools);
    region.cells.iter().for_each(|&cell| draft.cover.weights[cell as usize] *= REGION_MEMORY);
    draft.focus = Some(region);
    if tools.rng.one_in(RECAST_ODDS) {
        free_boosters(draft, tools);
    }
    if tools.rng.one_in(REPLAN_ODDS) {
        replan(draft, REPLAN_WORK, tools)?;
    }
    for round in 0..REGION_ROUNDS {
        let [previous, progress] =
            [round, round + 1].map(|round| round as f32 / REGION_ROUNDS as f32);
        (REGION.prepare(draft, Moment { progress, previous }, tools) && tools.spend())
            .then_some(())?;
        REGION.search(draft, progress, tools, |is_enough| !is_enough);
    }
    finish(draft, 2, &Team::default(), tools).then_some(())?;
    draft.focus = None;
    Some(())
}

/// Walks the spells that begin in the focus, so that the cooling places them anew.
fn free_boosters(draft: &mut Draft, tools: &mut Tools) {
    for mode in [Mode::Wheels, Mode::Drill] {
        for (worker, at) in draft.plan.places_of(Act::Begin(mode)).into_iter().rev() {
            if draft.is_in_focus(draft.plan.routes[worker][at].cell()) {
                rewalk(draft, (worker, at), tools);
            }
        }
    }
}

/// The squares nearest to a random one, as many as so many steps wrap on average.
fn region(draft: &Draft, steps: f32, tools: &mut Tools) -> Region {
    let squares = &draft.floor.squares;
    let size = (steps * squares.len() as f32 / draft.plan.step_count() as f32) as usize;
    let mut region = Region { cells: Vec::new(), members: vec![false; draft.floor.open.len()] };
    tools.paths.spread(&[squares[tools.rng.below(squares.len())]], |cell, _| {
        region.cells.push(cell);
        region.members[cell as usize] = true;
        if region.cells.len() < size { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    region
}
