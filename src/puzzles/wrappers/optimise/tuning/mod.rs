//! Every tuned number: what it means here, and its value in `values`.
//!
//! Work is in units of about a microsecond. A build with the cargo feature `tuning` takes changes
//! from the environment (`overrides`), so that a benchmark can fit the numbers.

#[cfg(any(test, feature = "tuning"))]
mod overrides;
mod values;

#[cfg(feature = "tuning")]
pub(super) use overrides::TUNING;
use serde::{Deserialize, Serialize};
#[cfg(not(feature = "tuning"))]
pub(super) use values::TUNING;

use super::cooling::Cooling;
use super::moves::Terms;
use super::pacing::Ramp;

#[derive(Serialize, Deserialize)]
pub(super) struct Tuning {
    pub(super) budget: Shares,
    pub(super) arms: Arms,
    pub(super) opening: Opening,
    pub(super) tour: Tour,
    pub(super) whole_plan: Cooling,
    pub(super) gaps: Gaps,
    pub(super) balance: Balance,
    pub(super) reroute: Reroute,
    pub(super) relink: Relink,
    pub(super) boosters: Boosters,
    pub(super) rebuild: Rebuild,
    pub(super) beam: Beam,
    /// A plan's merit blends in the workers that finish within about this share of the last.
    pub(super) merit_softness: f32,
}

/// How a run divides its budget.
#[derive(Serialize, Deserialize)]
pub(super) struct Shares {
    /// The work for each square below which a sketch cannot be cooled in time.
    pub(super) least_work: f32,
    /// The work for each square that is enough for a start on 4000 of them.
    pub(super) enough_work: f32,
    /// Less, since such starts differ more and a race gains more.
    pub(super) enough_work_with_clones: f32,
    /// The share for racing sketches, if it pays for three; less beside a kept plan.
    pub(super) race_share: f32,
    pub(super) rerun_race_share: f32,
    /// The share for one cooling otherwise. Rebuilding regions gets the rest.
    pub(super) cooling_share: f32,
    /// The share of a start that goes to its sketch; more with helpers, who speed up only the rest.
    pub(super) sketch_share: f32,
    pub(super) team_sketch_share: f32,
    /// The leader's relinking across shares, while the others wait, against its work on its own.
    pub(super) solo_share: f32,
    /// A kept answer that one sweep shortens by more than this share is too rough to go on with.
    pub(super) rough: f32,
}

impl Shares {
    /// The work that is enough for a start on so many squares. Large maps get more for each, since
    /// their starts differ less and a race gains them less.
    pub(super) fn full_work(&self, squares: usize, has_clones: bool) -> f32 {
        let work = if has_clones { self.enough_work_with_clones } else { self.enough_work };
        work * squares as f32 * (squares as f32 / 4000.0).powf(0.25)
    }
}

/// A fit to the times of finished plans with 0 to 12 arms. A mine's *chord* is the mean length of
/// its straight runs.
#[derive(Serialize, Deserialize)]
pub(super) struct Arms {
    /// The chord at which turns and nooks halve the rate of a worker without extra arms.
    pub(super) turning: f32,
    /// The share of that rate which an arm adds in an endless hall.
    pub(super) gain: f32,
    /// The share of the first arm that adds nothing, and its rise with the chord.
    pub(super) idle: (f32, f32),
    /// The arms, as a share of the chord, over which a further arm's gain falls by a factor of e.
    pub(super) enough: f32,
    /// The arms, as a share of the chord, that all go ahead.
    pub(super) lance: f32,
    /// The breadths at which arms matter least and most, and the share of a load that goes by that.
    pub(super) breadths: (f32, f32),
    pub(super) room_share: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Opening {
    /// The share of its rate at which a worker wraps while on an errand.
    pub(super) errand_yield: f32,
    /// The same while it keeps near a spawn point, for a clone that another worker fetches.
    pub(super) waiting_yield: f32,
    /// The largest relative error put into the estimate to vary the openings of a race.
    pub(super) variety: f32,
    /// The most squares on which a race also tries other arms than the lance.
    pub(super) odd_arms_area: usize,
    /// As a share of the finishing time.
    pub(super) heat: Ramp,
    /// The steps that wheels save on an errand, and the share of a walk that they can save.
    pub(super) wheels_saving: f32,
    pub(super) wheels_share: f32,
    /// What the same wheels would save among the turns of real work.
    pub(super) wheels_saving_later: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tour {
    /// In mean distances between waypoints.
    pub(super) heat: Ramp,
    /// The lead, as a share of the finishing time, that doubles the price of a worker's steps.
    pub(super) stiffness: Ramp,
    /// What a tunnel costs beside its steps, since the cooling has other uses for a drill, and what
    /// it costs on top if no drill is there in time.
    pub(super) toll: u32,
    pub(super) fine: Ramp,
    /// How much longer a change between errands may make the tour and still be priced, in mean
    /// distances between waypoints.
    pub(super) leeway: f32,
    /// A factor on the extra time that waypoints take with few arms, as the rates of wrapping have it.
    pub(super) surcharge: f32,
    pub(super) lone_surcharge: f32,
    /// The steps that wheels need ahead of them to find a good place.
    pub(super) wheels_room: f32,
    /// What an excursion from a beacon costs, and the most from each.
    pub(super) jump_toll: f32,
    pub(super) excursions: usize,
    pub(super) kicks: Kicks,
    /// A waypoint stands for a run of at least so many squares to either side of it.
    pub(super) stroke: i32,
    /// A tunnel is worth a kick if the way round is twice as long, and this many steps more.
    pub(super) way_round: u32,
    /// The share of what wheels save before a spawn that counts for their own worker. It would have
    /// had some of that later.
    pub(super) own_wheels: f32,
    /// Another worker's drill counts from this multiple of the time at which it is collected.
    pub(super) drill_lead: f32,
    /// The most hops from neighbour to neighbour between the cuts of a kick.
    pub(super) hops: usize,
    /// The work for each waypoint beyond which the tour hardly improves.
    pub(super) work: u64,
    /// A finished plan has about this many steps for each of its tour's.
    pub(super) shrinkage: f32,
}

/// The shares of the kicks that end a route, dig a tunnel and, if drills are short, give one up.
/// The rest are double bridges.
#[derive(Serialize, Deserialize)]
pub(super) struct Kicks {
    pub(super) end: f32,
    pub(super) tunnel: f32,
    pub(super) walk: f32,
    /// With less work than this for each waypoint, routes are ended less often.
    pub(super) bold_work: f32,
}

/// The weights of bare squares, in steps.
#[derive(Serialize, Deserialize)]
pub(super) struct Gaps {
    /// The weight that every square starts with.
    pub(super) first_weight: f32,
    /// A gap that grows heavier than this gets a detour.
    pub(super) heaviest: f32,
    /// The factor by which gaps grow dearer, and grow faster, while a plan settles.
    pub(super) settling: f32,
    /// The weights by which a plan is settled at short notice.
    pub(super) hurried_weights: [f32; 2],
}

/// The prices that make the workers finish together.
#[derive(Serialize, Deserialize)]
pub(super) struct Balance {
    /// The power of a worker's price that rerouting goes by.
    pub(super) steady_share: f32,
    /// How fast a lasting lead builds up a worker's price, per whole cooling.
    pub(super) drift: f32,
    /// A factor on the stiffness, for the race between a spawn and the clone that it needs.
    pub(super) supply_stiffness: f32,
    /// The most of a spawn's price that passes to the worker who fetches its clone.
    pub(super) supply_share: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reroute {
    /// For each round of a cooling, which sets its own noise.
    pub(super) sweep: Terms,
    /// For adapting a route to a new boost, or to gaps that must close.
    pub(super) wide: Terms,
    /// For the steps around a new link.
    pub(super) link: Terms,
    /// For a plan that has no gaps left.
    pub(super) tidy: Terms,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Relink {
    /// The share of what the steps in a cut wrap that the new links are expected to miss.
    pub(super) expected_loss: f32,
    pub(super) leeway: Leeway,
    /// The old steps on each side of a link that are rerouted with it.
    pub(super) margin: usize,
    /// What the first jump to a beacon must save, in steps, so that the beacon goes to a good place.
    pub(super) beacon_toll: f32,
    /// What any jump must save. No move takes one out again, so heat alone must not bring them in.
    pub(super) jump_toll: f32,
    /// One cut in so many is at the end of a route.
    pub(super) end_odds: usize,
    /// Widening a cut stops once the link looks this many steps worse than at its best.
    pub(super) trim_patience: f32,
    /// Ends further apart than this are not worth widening towards each other.
    pub(super) longest_closing: u32,
    /// The places tried for splicing a loop back in.
    pub(super) bridge_tries: usize,
}

/// The steps by which a reconnection may look too dear at each stage, and still go on.
#[derive(Serialize, Deserialize)]
pub(super) struct Leeway {
    pub(super) proposed: f32,
    /// Once rock is taken into account.
    pub(super) walked: f32,
    /// Once it is on the cover, before rerouting.
    pub(super) laid: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Boosters {
    /// Fetching a booster at the very end counts as this many steps worse than at the start.
    pub(super) lateness: f32,
    /// No boost saves enough to pay for a longer way there and back.
    pub(super) longest_fetch: u32,
    /// A longer wait for a booster is worth it only in place of a still longer way round.
    pub(super) longest_wait: i32,
    /// A booster counts as another worker's to use only this many steps after it is collected.
    pub(super) handover: i32,
    /// Trials of a boost for each booster, per unit of a cooling's work.
    pub(super) trials: f32,
    /// The further rounds of trials that a booster gets while those so far disappoint.
    pub(super) patience: usize,
    /// A factor on the cooling's stiffness while boosts are shared out, which is the cheapest way
    /// to even the workers' times.
    pub(super) stiffness: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Rebuild {
    pub(super) cooling: Cooling,
    /// The steps in a region, from the smallest to the largest.
    pub(super) steps: Ramp,
    pub(super) rounds: usize,
    /// The share of its weights that a region keeps.
    pub(super) memory: f32,
    /// One region in so many has its boosts placed anew, and one in so many gets a new tour.
    pub(super) boost_odds: usize,
    pub(super) replan_odds: usize,
    /// The work on a region's tour, for each waypoint.
    pub(super) replan_work: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Beam {
    /// The longest plan that it is tried against.
    pub(super) longest_time: usize,
    /// Its share of the time after the race.
    pub(super) share: f32,
    pub(super) width: usize,
    pub(super) searches: usize,
    /// The most states kept at one pose.
    pub(super) crowd: usize,
    /// A square weighs this power of how hard it is to wrap, and this factor more for each miss.
    pub(super) nook_power: f32,
    pub(super) lesson: f32,
}
