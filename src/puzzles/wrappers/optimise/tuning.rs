//! Every tuned number. They were set by regression over runs with all of them varied at random, on
//! contest maps outside the benchmark's panel. Most optima are flat: halving or doubling a number
//! moves the result by under 1% unless its note says more.

use super::anneal::Cooling;
use super::moves::Terms;
use super::pacing::Ramp;

// How a run divides its budget. Work is in units of about a microsecond.

/// The work for each square below which a sketch cannot be cooled in time.
pub(super) const LEAST_WORK: f32 = 3.0;
/// The work that is enough for a start on so many squares: 200 a square for 4000 of them. Large
/// maps get more, since their starts differ less and a race gains them less.
pub(super) fn full_work(squares: usize) -> f32 {
    200.0 * squares as f32 * (squares as f32 / 4000.0).powf(0.25)
}
/// The share of the budget for racing sketches, if it pays for three; less beside a kept plan.
pub(super) const RACE_SHARE: f32 = 0.6;
pub(super) const RERUN_RACE_SHARE: f32 = 0.4;
/// The share for one cooling otherwise. Rebuilding regions gets the rest.
pub(super) const COOLING_SHARE: f32 = 0.8;
/// The share of a start that goes to its sketch; more with helpers, who speed up only the rest.
pub(super) const SKETCH_SHARE: f32 = 0.16;
pub(super) const TEAM_SKETCH_SHARE: f32 = 0.23;
/// A kept answer that one sweep shortens by more than this share is too rough to go on with.
pub(super) const ROUGH: f32 = 0.03;
/// A cooling offers a mended copy of itself when both so many rounds and so much work have passed.
pub(super) const OFFER_ROUNDS: usize = 30;
pub(super) const OFFER_WORK: f32 = 2e6;
/// A plan's merit blends in the workers that finish within about this share of the last.
pub(super) const MERIT_SOFTNESS: f32 = 0.003;

// The opening.

/// The share of its rate at which a worker wraps while on an errand.
pub(super) const ERRAND_YIELD: f32 = 0.45;
/// The largest relative error put into the estimate to vary the openings of a race.
pub(super) const OPENING_VARIETY: f32 = 0.3;
/// As a share of the finishing time.
pub(super) const OPENING_HEAT: Ramp = Ramp(0.01, 0.0003);

// The tour.

/// In mean distances between waypoints. A factor of 1.6 either way costs up to 1%.
pub(super) const TOUR_HEAT: Ramp = Ramp(0.52, 0.1);
/// The lead, as a share of the finishing time, that makes a worker's steps e times dearer.
pub(super) const TOUR_STIFFNESS: Ramp = Ramp(1.0, 0.1);
/// The work for each waypoint beyond which the tour hardly improves.
pub(super) const TOUR_WORK: u64 = 2000;
/// A finished plan has about this many steps for each of its tour's.
pub(super) const TOUR_SHRINKAGE: f32 = 0.8;

// Cooling.

/// The weight that every square starts with. Lower weights let the first sweeps undo the tour:
/// a third of this costs 1%.
pub(super) const FIRST_WEIGHT: f32 = 1.15;
/// A gap that grows heavier than this gets a detour.
pub(super) const HEAVIEST_GAP: f32 = 6.0;
/// The factor by which gaps grow dearer, and grow faster, while a plan settles. Closing them all at
/// once instead cost 2% on a trial map.
pub(super) const SETTLING: f32 = 4.0;
/// The weights by which a plan is settled at short notice.
pub(super) const HURRIED_WEIGHTS: [f32; 2] = [3.0, 8.0];
/// The power of a worker's price that rerouting goes by.
pub(super) const STEADY_SHARE: f32 = 0.3;
/// How fast a lasting lead builds up a worker's price, per whole cooling.
pub(super) const DRIFT: f32 = 10.0;

pub(super) const WHOLE_PLAN: Cooling = Cooling {
    noise: Ramp(0.48, 0.15),
    heat: Ramp(0.4, 0.1),
    base: Ramp(1.2, 2.6),
    rise: 0.16,
    decay: 0.025,
    relinking: Ramp(0.6, 0.45),
    stiffness: Ramp(0.1, 0.03),
    toll: Ramp(25.0, 6.0),
    fetch_at: 0.28,
    wheels_at: 0.4,
    drill_at: 0.6,
    settle_at: 0.77,
    trials: 2,
    uses_passages: true,
};

/// Gentler than the whole plan's: with a base of 0.75 a region gained half as fast.
pub(super) const REGION: Cooling = Cooling {
    noise: Ramp(0.25, 0.1),
    heat: Ramp(0.3, 0.15),
    base: Ramp(1.9, 2.2),
    rise: 0.06,
    relinking: Ramp(0.7, 0.3),
    stiffness: Ramp(0.02, 0.02),
    toll: Ramp(10.0, 2.0),
    fetch_at: 0.01,
    settle_at: 0.7,
    ..WHOLE_PLAN
};

/// The steps in a region, from the smallest to the largest.
pub(super) const REGION_STEPS: Ramp = Ramp(60.0, 200.0);
pub(super) const REGION_ROUNDS: usize = 22;
/// The share of its weights that a region keeps.
pub(super) const REGION_MEMORY: f32 = 0.25;
/// One region in so many has its spells placed anew, and one in so many gets a new tour. A new
/// tour gains a quarter as fast while gentle changes still gain at all.
pub(super) const RECAST_ODDS: usize = 5;
pub(super) const REPLAN_ODDS: usize = 12;
/// The work on a region's tour, for each waypoint.
pub(super) const REPLAN_WORK: u64 = 60;

// The beam search.

/// The longest plan that it is tried against; at 200 steps it is 10% behind.
pub(super) const BEAM_TIME: usize = 130;
/// Its share of the time after the race.
pub(super) const BEAM_SHARE: f32 = 0.7;
/// Many narrow searches that learn from each other beat a few wide ones.
pub(super) const BEAM_WIDTH: usize = 1500;
pub(super) const BEAM_SEARCHES: usize = 14;
/// The most states kept at one pose.
pub(super) const BEAM_CROWD: usize = 30;
/// A square weighs this power of how hard it is to wrap, and this factor more for each miss.
pub(super) const BEAM_NOOK_POWER: f32 = 3.0;
pub(super) const BEAM_LESSON: f32 = 1.6;

// The moves.

/// A radius of 1 or 3 is no better in the same time.
pub(super) const SWEEP: Terms = Terms { radius: 2, slack: 1.8, noise: 0.1, idle_wheels: 0.45 };
/// For adapting a route to a new spell, or to gaps that must close.
pub(super) const WIDE_SWEEP: Terms = Terms { radius: 3, slack: 4.0, noise: 0.0, idle_wheels: 0.3 };
/// The share of what the steps in a cut wrap that the new links are expected to miss.
pub(super) const EXPECTED_LOSS: f32 = 0.5;
/// The steps by which a reconnection may look too dear and still go on: as proposed, once rock is
/// taken into account, and before rerouting.
pub(super) const HOPES: [f32; 3] = [2.0, 2.0, 3.0];
/// The old steps on each side of a link that are rerouted with it.
pub(super) const LINK_MARGIN: usize = 4;
/// What the first jump to a beacon must save, in steps, so that the beacon goes to a good place.
pub(super) const BEACON_TOLL: f32 = 10.0;
/// Fetching a booster at the very end counts as this many steps worse than at the start.
pub(super) const LATE_BOOSTER: f32 = 10.0;
/// Trials of a spell for each booster, per unit of a cooling's work.
pub(super) const SPELL_TRIALS: f32 = 4e-5;
