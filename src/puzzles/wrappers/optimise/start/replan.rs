//! Throws away the walking in a region, and plans it anew between the steps that stay.

use std::ops::Range;

use super::forecast::Origin;
use super::tour::{Brief, Itinerary, Tour};
use super::waypoints;
use crate::puzzles::wrappers::optimise::model::{Draft, Step};
use crate::puzzles::wrappers::optimise::tools::Tools;

/// Replans the draft's focus, with `effort` units of work for each waypoint. On `None` the draft
/// is spoilt.
pub(crate) fn replan(draft: &mut Draft, effort: u64, tools: &mut Tools) -> Option<()> {
    let holes = holes(draft);
    let old: Vec<Step> = holes
        .iter()
        .flat_map(|(worker, range)| &draft.plan.routes[*worker][range.clone()])
        .copied()
        .collect();
    let arms = old.iter().map(|step| f32::from(step.arms)).sum::<f32>() / old.len().max(1) as f32;
    let mut bared = Vec::new();
    draft.cover.exchange(&old, &[], &mut bared);
    let mut other_time: Vec<f32> =
        draft.schedule.finishes.iter().map(|&finish| finish as f32).collect();
    let itineraries = holes.iter().map(|&(worker, ref range)| {
        other_time[worker] -= range.len() as f32;
        let route = &draft.plan.routes[worker];
        let end = (range.end < route.len()).then(|| route[range.end - 1].pose);
        let origin = Origin { worker, step: route[range.start - 1], beacon: None };
        Itinerary { origin, errands: Vec::new(), end }
    });
    let itineraries: Vec<Itinerary> = itineraries.collect();
    let arms = arms.round() as u8;
    let waypoints = waypoints::choose(&mut draft.cover, &bared, arms, tools)
        .filter(|waypoints| waypoints.len() > 1)?;
    let allowance = effort * waypoints.len() as u64;
    let brief = Brief {
        itineraries,
        pickups: Vec::new(),
        bought_drills: 0,
        waypoints,
        arms,
        area: bared.len(),
        most_arms: draft.cover.reach.shape.0.len(),
        other_time,
    };
    let mut tour = Tour::new(draft.floor, brief, tools)?;
    tour.improve(allowance, tools);
    for ((worker, range), steps) in holes.into_iter().zip(tour.walk(draft.floor, tools)).rev() {
        steps[1..].iter().for_each(|&step| draft.cover.lay(step));
        draft.plan.routes[worker].splice(range, steps.into_iter().skip(1));
    }
    Some(())
}

/// The runs of plain steps in the focus, in order.
fn holes(draft: &Draft) -> Vec<(usize, Range<usize>)> {
    let mut holes = Vec::new();
    for (worker, stretch) in draft.stretches() {
        let mut start = stretch.start;
        for run in draft.plan.routes[worker][stretch].split(|step| !step.is_plain()) {
            if !run.is_empty() {
                holes.push((worker, start..start + run.len()));
            }
            start += run.len() + 1;
        }
    }
    holes
}
