//! The meaning of each tuned parameter. Work is in units of about a microsecond.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Tuning {
    pub(crate) budget: Shares,
    pub(crate) arms: Arms,
    pub(crate) assignment: Assignment,
    pub(crate) tour: Tour,
    pub(crate) whole_plan: Annealing,
    pub(crate) penalties: Penalties,
    pub(crate) balance: Balance,
    pub(crate) reroute: Reroute,
    pub(crate) relink: Relink,
    pub(crate) boosters: Boosters,
    pub(crate) rebuild: Rebuild,
    pub(crate) beam: Beam,
    /// Plans are compared by a soft maximum of the finishing times, which is influenced by workers
    /// that finish within about this fraction of the last.
    pub(crate) makespan_softness: f32,
}

/// How a run divides its budget.
#[derive(Serialize, Deserialize)]
pub(crate) struct Shares {
    /// The least work per square with which annealing is started at all.
    pub(crate) least_work: f32,
    /// The work per square for one full-length start, on a mine of 4000 squares.
    pub(crate) enough_work: f32,
    /// The share for a multi-start, which is used if it pays for three starts.
    pub(crate) multi_start_share: f32,
    /// Its share while every start is slower than the stored answer by more than `far_behind`.
    pub(crate) rerun_multi_start_share: f32,
    pub(crate) far_behind: f64,
    /// A start is preferred to the stored answer unless it is slower by this factor, because only
    /// the stored answer has had its large neighbourhood search.
    pub(crate) start_handicap: f64,
    /// The share for a single annealing run otherwise. Large neighbourhood search gets the rest.
    pub(crate) annealing_share: f32,
    /// The share of a start that goes to construction. It is larger with helper threads, because
    /// they speed up only the annealing.
    pub(crate) construction_share: f32,
    pub(crate) team_construction_share: f32,
    /// After a parallel round the leader relinks across the partitions while the helpers wait. This
    /// is the work for that, relative to its work in the round.
    pub(crate) solo_share: f32,
    /// A stored answer gets a new plan beside it if one sweep shortens a sample of it by more than
    /// this fraction.
    pub(crate) max_sweep_gain: f32,
    /// It gets one too unless the greedy answer is slower by this factor.
    pub(crate) lead_over_greedy: f64,
    /// The most that is spent on annealing a stored answer that passes only the first of these tests.
    pub(crate) regular_share: f32,
}

impl Shares {
    /// The work for one full-length start. Large mines get more per square, because their starts
    /// vary less and so a multi-start gains less.
    pub(crate) fn full_work(&self, squares: usize) -> f32 {
        self.enough_work * squares as f32 * (squares as f32 / 4000.0).powf(0.25)
    }
}

/// A model of how arms speed up wrapping, fitted to finished plans with 0 to 12 arms. A mine's
/// *mean run* is the mean length of its straight runs of open squares.
#[derive(Serialize, Deserialize)]
pub(crate) struct Arms {
    /// The mean run at which turns and recesses halve the rate of a worker with no extra arms.
    pub(crate) turning: f32,
    /// The fraction of that rate which an arm adds in an unbounded room.
    pub(crate) gain: f32,
    /// The fraction of the first arm that adds nothing: a constant, and a slope by the mean run.
    pub(crate) idle: (f32, f32),
    /// The number of arms over which an arm's gain falls by a factor of e, relative to the mean
    /// run.
    pub(crate) enough: f32,
    /// The number of arms that all go ahead of the worker, relative to the mean run.
    pub(crate) line: f32,
    /// The room widths at which arms matter least and most.
    pub(crate) room_widths: (f32, f32),
    /// The fraction of a square's load that depends on the width of its room.
    pub(crate) room_share: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    /// The annealing runs, of which the best is taken. The order of the clones has deep local
    /// optima, which a restart escapes and heat does not.
    pub(crate) runs: usize,
    /// The fraction of its normal rate at which a worker wraps on the way to a booster.
    pub(crate) pickup_rate: f32,
    /// The same while it stays near a spawn point and waits for a clone.
    pub(crate) waiting_rate: f32,
    /// The largest relative noise that is added to the estimate to diversify a multi-start.
    pub(crate) variety: f32,
    /// The largest mine on which a multi-start also tries random arm shapes.
    pub(crate) random_shape_area: usize,
    /// As a fraction of the makespan.
    pub(crate) temperature: Ramp,
    /// The steps that wheels save on the way to a booster, and the most that they save as a
    /// fraction of that walk.
    pub(crate) wheels_saving: f32,
    pub(crate) wheels_share: f32,
    /// The steps that the same wheels would save later, during wrapping.
    pub(crate) wheels_saving_later: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tour {
    /// In mean distances between waypoints.
    pub(crate) temperature: Ramp,
    /// The lead over the mean that doubles the cost of a worker's steps, as a fraction of the
    /// makespan.
    pub(crate) stiffness: Ramp,
    /// The fixed cost of a tunnel, which stands for the other uses that annealing has for a drill.
    pub(crate) tunnel_cost: u32,
    /// The penalty for a tunnel for which no drill is collected in time.
    pub(crate) drill_penalty: Ramp,
    /// A move between zones with different step costs is evaluated if it lengthens the tour by at
    /// most this much, in mean distances between waypoints.
    pub(crate) tolerance: f32,
    /// A factor on the extra time that a waypoint takes with few arms: for several workers, and for
    /// a single one.
    pub(crate) extra_time: f32,
    pub(crate) single_worker_extra_time: f32,
    /// The steps that must remain after wheels are collected for them to be of full use.
    pub(crate) wheels_room: f32,
    /// The fixed cost of a teleport to a beacon, and the most teleports to each beacon.
    pub(crate) jump_cost: f32,
    pub(crate) excursions: usize,
    pub(crate) kicks: Kicks,
    /// A waypoint represents a straight run of at least this many squares on each side of it.
    pub(crate) half_run: i32,
    /// The fraction of what wheels save before a spawn that is credited to their own worker, which
    /// would otherwise have saved some of it later.
    pub(crate) own_wheels: f32,
    /// A drill is available to other workers from this multiple of the time at which it is
    /// collected.
    pub(crate) drill_lead: f32,
    /// The most hops from neighbour to neighbour between the cuts of a kick.
    pub(crate) hops: usize,
    /// The work for each waypoint beyond which the tour hardly improves.
    pub(crate) work: u64,
    /// The typical ratio of a finished plan's steps to its tour's.
    pub(crate) shrinkage: f32,
}

/// The probabilities of the kicks that end a route and, if drills are short, remove a tunnel. All
/// other kicks are double bridges.
#[derive(Serialize, Deserialize)]
pub(crate) struct Kicks {
    pub(crate) end: f32,
    pub(crate) walk: f32,
    /// Below this much work per waypoint, the kick that ends a route becomes proportionally rarer.
    pub(crate) full_rate_work: f32,
}

/// The penalties for uncovered squares, in steps.
#[derive(Serialize, Deserialize)]
pub(crate) struct Penalties {
    /// The penalty that every square starts with.
    pub(crate) initial: f32,
    /// A square whose penalty passes this is covered by a detour.
    pub(crate) max: f32,
    /// The factor by which the minimum penalty and the rise grow between `settle_at` and the end.
    pub(crate) settling: f32,
    /// The minimum penalties of the sweeps that repair a plan whose annealing was cut short.
    pub(crate) quick_repair: [f32; 2],
}

/// Parameters of the step prices, which make the workers finish at the same time.
#[derive(Serialize, Deserialize)]
pub(crate) struct Balance {
    /// Rerouting uses a worker's price raised to this power.
    pub(crate) damping: f32,
    /// A factor on `stiffness`, for comparing the arrival at a spawn point with that of the clone.
    pub(crate) supply_stiffness: f32,
    /// The largest fraction of a spawn's price that passes to the worker that collects its clone.
    pub(crate) supply_share: f32,
    /// The shortest wait for a clone that relinking tries to fill with work.
    pub(crate) least_useful_wait: i32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reroute {
    /// For the sweep in each annealing round, which sets its own noise.
    pub(crate) sweep: RerouteParams,
    /// For adapting a route to a new boost, or to squares that must be covered.
    pub(crate) wide: RerouteParams,
    /// For the steps around a new link.
    pub(crate) link: RerouteParams,
    /// For a plan that covers every square.
    pub(crate) tidy: RerouteParams,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Relink {
    /// The fraction of the squares covered by the removed steps that the new links are expected to
    /// miss.
    pub(crate) expected_loss: f32,
    pub(crate) tolerance: Tolerance,
    /// The most steps that a link is expected to save before it has been estimated.
    pub(crate) link_gain: f32,
    /// The old steps on each side of a link that are rerouted with it.
    pub(crate) margin: usize,
    /// The steps that the first teleport to a beacon must save, so that beacons go to good places.
    pub(crate) beacon_min_gain: f32,
    /// The steps that any teleport must save. No move removes one, so the temperature alone must
    /// not be enough to add one.
    pub(crate) jump_min_gain: f32,
    /// One cut in this many is at the end of a route.
    pub(crate) end_odds: usize,
    /// Widening a cut stops once the link looks this many steps worse than at its best.
    pub(crate) trim_patience: f32,
    /// A move is dropped if the ends of its closing link are further apart than this.
    pub(crate) longest_closing: u32,
    /// The number of positions tried for reinserting a subtour.
    pub(crate) bridge_tries: usize,
    /// A move starts at one of this many random steps. A later draw replaces an earlier one if its
    /// price is `price_lead` times as high.
    pub(crate) tournament: usize,
    pub(crate) price_lead: f32,
}

/// By how many steps a relink move's estimated cost may exceed the acceptance threshold at each
/// stage of its evaluation.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tolerance {
    pub(crate) proposed: f32,
    /// After the links have been routed around rock.
    pub(crate) walked: f32,
    /// After the coverage has been updated, before rerouting.
    pub(crate) added: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Boosters {
    /// Collecting a booster at the very end counts as this many steps worse than at the start.
    pub(crate) lateness: f32,
    /// The longest detour for a booster, one way. No boost saves enough to pay for more.
    pub(crate) longest_fetch: u32,
    /// A boost or teleport that would wait longer than this for its booster is replaced by a walk.
    pub(crate) longest_wait: i32,
    /// A booster is planned for another worker only this many steps after it is collected.
    pub(crate) handover: i32,
    /// The trial placements for each booster, per unit of annealing work.
    pub(crate) trials: f32,
    /// The extra rounds of trials that a booster gets while its best gain is far below the
    /// estimate.
    pub(crate) retries: usize,
    /// A factor on `stiffness` while boosts are placed, since they are the cheapest way to balance
    /// the workers.
    pub(crate) stiffness: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Rebuild {
    pub(crate) annealing: Annealing,
    /// The range of the steps in a region, and of the rounds for which it is annealed.
    pub(crate) steps: Ramp,
    pub(crate) rounds: Ramp,
    /// The work that must be left for each step of a region and each of its rounds.
    pub(crate) work_per_step: f32,
    /// The factor on a region's penalties before it is annealed again.
    pub(crate) penalty_retention: f32,
    /// One region in this many has a boost placed again, and one in this many gets a new tour.
    pub(crate) boost_odds: usize,
    pub(crate) replan_odds: usize,
    /// The range of the steps in a region that gets a new tour.
    pub(crate) replan_steps: Ramp,
    /// The work on a region's tour, for each waypoint.
    pub(crate) replan_work: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Beam {
    /// The beam search runs only if the best plan takes at most this many steps.
    pub(crate) longest_time: usize,
    /// The share for a single annealing run on a mine that suits the beam search, which gains more
    /// from a short budget.
    pub(crate) annealing_share: f32,
    /// Its share of the budget that is left after the starts.
    pub(crate) share: f32,
    /// The greatest width. A short budget narrows the beam, so that each state of each step gets
    /// `work_per_state` for all the searches.
    pub(crate) width: usize,
    pub(crate) work_per_state: f32,
    pub(crate) searches: usize,
    /// To keep the beam diverse, one pose holds at most the width divided by `least_poses`, or
    /// `least_per_pose` states if that is more.
    pub(crate) least_poses: usize,
    pub(crate) least_per_pose: usize,
    /// A square's weight is this power of how hard it is to cover.
    pub(crate) difficulty_power: f32,
    /// The factor on a square's weight after each search that leaves it uncovered.
    pub(crate) miss_factor: f32,
}

/// The annealing schedule. The fields that end in `_at` are fractions of the run's length.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Annealing {
    /// The random cost of a pose in rerouting, which acts as its temperature. In steps.
    pub(crate) noise: Ramp,
    /// The temperature at which relink moves are accepted, in steps.
    pub(crate) temperature: Ramp,
    /// The minimum penalty, as a multiple of the mean number of steps per square.
    pub(crate) min_penalty: Ramp,
    /// The rise of an uncovered square's penalty per round, in a run of 1000 rounds. A shorter run
    /// takes larger steps.
    pub(crate) rise: f32,
    /// The fraction by which all penalties decay per round, for each unit of `rise`.
    pub(crate) decay: f32,
    /// The work on relinking for each unit on rerouting.
    pub(crate) relinking: Ramp,
    /// `Prices::stiffness`, as a fraction of the makespan.
    pub(crate) stiffness: Ramp,
    /// The steps that a drilled link must save. It falls from `fetch_at` to `drill_at`.
    pub(crate) min_gain: Ramp,
    /// When detours are added for nearby boosters, and when spare wheels and drills are placed.
    pub(crate) fetch_at: f32,
    pub(crate) wheels_at: f32,
    pub(crate) drill_at: f32,
    /// From here on, the penalties rise steeply so that every square gets covered.
    pub(crate) settle_at: f32,
    /// The number of positions tried for each boost.
    pub(crate) trials: usize,
    /// Whether relinking may drill and teleport. It is off for helper threads, because two threads
    /// could spend the same booster.
    pub(crate) links_use_boosters: bool,
}

/// The parameters of one reroute.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RerouteParams {
    /// The half-width of the band: the most steps by which a path may leave the old one.
    pub(crate) radius: i32,
    /// A path is pruned once it is this many steps worse than the best.
    pub(crate) slack: f32,
    /// Each pose gets a random cost of up to this many steps either way, which acts as a
    /// temperature.
    pub(crate) noise: f32,
    /// The price of an unused step of wheels, as a share of a step.
    pub(crate) idle_wheels: f32,
}

/// A value that changes geometrically from the start of a run to its end.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ramp(pub(crate) f32, pub(crate) f32);

impl Ramp {
    pub(crate) fn at(self, progress: f32) -> f32 {
        self.0 * (self.1 / self.0).powf(progress.clamp(0.0, 1.0))
    }
}
