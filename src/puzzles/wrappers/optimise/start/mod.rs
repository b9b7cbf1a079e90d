//! The large-scale shape of a plan: an opening that gathers arms and clones, and a tour of
//! waypoints. Both leave the detail, and many gaps, to the cooling.
//!
//! `tour` builds a tour and walks it, `order` holds it, `forecast` and `clones` price it, and
//! `reorder` improves it.

mod clones;
mod distances;
mod errands;
mod forecast;
mod opening;
mod order;
mod reorder;
mod replan;
#[cfg(test)]
mod tests;
mod tour;
mod waypoints;

use std::sync::Arc;

use super::model::{Act, Cell, Cover, MAX_ARMS, Plan, Reach, Shape, Step};
use super::tools::Tools;
use super::tuning::TUNING;
use crate::puzzles::wrappers::map::Booster;
use errands::MAX_SITES;
use forecast::{Event, Origin};
use opening::Opening;
pub(super) use replan::replan;
use tour::{Brief, Itinerary, Tour};

/// Each has a bit in the forecast.
const MAX_BEACONS: usize = 8;

/// A plan that passes near every square.
pub(super) struct Sketch {
    pub(super) plan: Plan,
    pub(super) reach: Arc<Reach>,
    /// The time that it is expected to come to.
    pub(super) estimate: f32,
}

/// Plans from nothing in about `allowance` units of work. `is_varied` gives up the likeliest
/// choices for different ones at each call.
pub(super) fn sketch(
    blank: &Cover,
    allowance: u64,
    is_varied: bool,
    tools: &mut Tools,
) -> Option<Sketch> {
    let (floor, timer) = (blank.floor, tools.timer(allowance));
    let variety = if is_varied { TUNING.opening.variety * tools.rng.unit() } else { 0.0 };
    let opening = Opening::plan(floor, variety, allowance / 5, tools)?;
    let most_arms = floor.count(Booster::Arm).min(MAX_ARMS);
    let shape = if is_varied && floor.squares.len() <= TUNING.opening.odd_arms_area {
        Shape::random(most_arms, &mut tools.rng)
    } else {
        Shape::suited(most_arms, floor)
    };
    let mut cover = blank.clone();
    cover.reach = Arc::new(Reach::new(floor, shape));
    let brief = brief(&opening, &mut cover, tools)?;
    let mut tour = Tour::new(floor, brief, tools)?;
    let left = timer.progress(&tools.budget).map_or(0.0, |used| 1.0 - used).max(0.3);
    tour.improve((allowance as f32 * left) as u64, tools);
    // In one long corridor, each clone adds most of a route.
    (tour.step_count() <= floor.most_steps()).then_some(())?;
    let plan = Plan { routes: tour.walk(floor, tools) };
    Some(Sketch { plan, reach: cover.reach, estimate: tour.estimate() })
}

/// The tour's task: the opening's errands, the boosters that it leaves lying, and the whole floor.
fn brief(opening: &Opening, cover: &mut Cover, tools: &mut Tools) -> Option<Brief> {
    let (floor, workers) = (cover.floor, opening.errands.len());
    let most_arms = cover.reach.shape.0.len();
    let lying = |booster| {
        let is_left = move |&cell: &Cell| !opening.collects(booster, cell);
        floor.sites(booster).filter(is_left).map(move |cell| (cell, Event::Pickup(booster)))
    };
    let spare_arms = lying(Booster::Arm).take(most_arms.saturating_sub(opening.arms()));
    let mut pickups: Vec<_> = spare_arms.collect();
    // Those are collected late, and so count half.
    let arms = (opening.arms() as f32 + pickups.len() as f32 / 2.0) / workers as f32;
    for booster in [Booster::Drill, Booster::Wheels] {
        pickups.extend(lying(booster).take(MAX_SITES));
    }
    let itinerary = |worker, cell, beacon, errands: &[_]| {
        let origin = Origin { worker, step: Step::appear(cell), beacon };
        Itinerary { origin, errands: errands.to_vec(), end: None }
    };
    let own = |(worker, errands): (usize, &Vec<(Cell, Act)>)| {
        itinerary(worker, errands[0].0, None, &errands[1..])
    };
    let mut itineraries: Vec<_> = opening.errands.iter().enumerate().map(own).collect();
    // Several workers have route ends enough to leave in the dead ends.
    let beacons = (0..).zip(floor.sites(Booster::Teleport).take(MAX_BEACONS));
    let beacons: Vec<(u8, Cell)> = beacons.filter(|_| workers == 1).collect();
    pickups.extend(beacons.iter().map(|&(number, cell)| (cell, Event::Beacon(number))));
    for &(number, cell) in (0..TUNING.tour.excursions).flat_map(|_| &beacons) {
        itineraries.push(itinerary(0, cell, Some(number), &[]));
    }
    let arms = arms.round() as u8;
    Some(Brief {
        itineraries,
        pickups,
        bought_drills: floor.bought(Booster::Drill),
        waypoints: waypoints::choose(cover, &floor.squares, arms, tools)?,
        arms,
        area: floor.squares.len(),
        most_arms,
        other_time: vec![0.0; workers],
    })
}
