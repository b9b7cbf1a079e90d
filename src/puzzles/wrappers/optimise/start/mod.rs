//! The large-scale shape of a plan: an opening that gathers arms and clones, and a tour of
//! waypoints. Both leave the detail, and many gaps, to the annealer.

mod distances;
mod errands;
mod opening;
mod reorder;
mod replan;
mod tour;
mod waypoints;

use std::sync::Arc;

use super::model::{Cover, Plan, Pose, Prices, Reach, Shape, Step};
use super::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use opening::Opening;
pub(super) use replan::replan;
use tour::{Brief, Itinerary, Tour};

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
    let most = opening.most_arms();
    let shape = if is_varied { Shape::random(most, &mut tools.rng) } else { Shape::lance(most) };
    let mut cover = blank.clone();
    cover.reach = Arc::new(Reach::new(floor, shape));
    let itinerary = |(worker, errands): (usize, &Vec<_>)| {
        let errands = errands.iter().scan(Step::appear(floor.start), |step, &(cell, act)| {
            *step = Step { pose: Pose::new(cell, 0), ..step.then(act, floor) };
            Some(*step)
        });
        Itinerary { worker, errands: errands.collect(), is_closed: false }
    };
    let itineraries: Vec<Itinerary> = opening.errands.iter().enumerate().map(itinerary).collect();
    let errands =
        Plan { routes: itineraries.iter().map(|itinerary| itinerary.errands.clone()).collect() };
    let arms = opening.mean_arms();
    let brief = Brief {
        waypoints: waypoints::choose(&mut cover, &floor.squares, arms, tools)?,
        arms,
        area: floor.squares.len(),
        prices: Prices::of(&errands),
        other_time: vec![0.0; itineraries.len()],
        itineraries,
    };
    let mut tour = Tour::new(floor, brief, tools)?;
    let left = timer.progress(&tools.budget).map_or(0.0, |used| 1.0 - used).max(0.3);
    tour.anneal((allowance as f32 * left) as u64, tools);
    // In one long corridor, each clone adds most of a route.
    (tour.step_count() <= floor.most_steps()).then_some(())?;
    let plan = Plan { routes: tour.walk(floor, tools) };
    Some(Sketch { plan, reach: cover.reach, estimate: tour.estimate() })
}
