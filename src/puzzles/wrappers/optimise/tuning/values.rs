//! The numbers, set by regression over runs with many of them varied at random, on contest maps
//! outside the benchmark's panel. Most optima are flat: halving or doubling a number moves the
//! result by under 1% unless its note says more.

use super::{
    Balance, Beam, Boosters, Cooling, Gaps, Leeway, Opening, Ramp, Rebuild, Relink, Reroute,
    Shares, Terms, Tour, Tuning,
};

pub(in crate::puzzles::wrappers::optimise) static TUNING: Tuning = Tuning {
    budget: Shares {
        least_work: 3.0,
        enough_work: 200.0,
        race_share: 0.6,
        rerun_race_share: 0.4,
        cooling_share: 0.8,
        sketch_share: 0.16,
        team_sketch_share: 0.23,
        solo_share: 0.06,
        rough: 0.03,
    },
    opening: Opening {
        errand_yield: 0.45,
        variety: 0.3,
        heat: Ramp(0.01, 0.0003),
        wheels_saving: 40.0,
        wheels_share: 0.44,
        wheels_saving_later: 32.0,
    },
    tour: Tour {
        // A factor of 1.6 either way costs up to 1%.
        heat: Ramp(0.52, 0.1),
        stiffness: Ramp(1.0, 0.1),
        work: 2000,
        shrinkage: 0.8,
    },
    whole_plan: WHOLE_PLAN,
    gaps: Gaps {
        // Lower weights let the first sweeps undo the tour: a third of this costs 1%.
        first_weight: 1.15,
        heaviest: 6.0,
        // Closing all gaps at once instead cost 2% on a trial map.
        settling: 4.0,
        hurried_weights: [3.0, 8.0],
    },
    balance: Balance { steady_share: 0.3, drift: 10.0 },
    reroute: Reroute {
        sweep: SWEEP,
        wide: Terms { radius: 3, slack: 4.0, noise: 0.0, idle_wheels: 0.3 },
        link: Terms { noise: 0.05, slack: 2.2, ..SWEEP },
        tidy: Terms { idle_wheels: 0.7, slack: 2.5, ..SWEEP },
    },
    relink: Relink {
        expected_loss: 0.5,
        leeway: Leeway { proposed: 2.0, walked: 2.0, laid: 3.0 },
        margin: 4,
        beacon_toll: 10.0,
        trim_patience: 2.5,
        longest_closing: 40,
        bridge_tries: 6,
    },
    boosters: Boosters {
        lateness: 10.0,
        longest_fetch: 20,
        longest_wait: 12,
        handover: 25,
        trials: 4e-5,
        patience: 4,
    },
    rebuild: Rebuild {
        cooling: REGION,
        steps: Ramp(60.0, 200.0),
        rounds: 22,
        memory: 0.25,
        boost_odds: 5,
        // A new tour gains a quarter as fast while gentle changes still gain at all.
        replan_odds: 12,
        replan_work: 60,
    },
    beam: Beam {
        // At 200 steps it is 10% behind.
        longest_time: 130,
        share: 0.7,
        // Many narrow searches that learn from each other beat a few wide ones.
        width: 1500,
        searches: 14,
        crowd: 30,
        nook_power: 3.0,
        lesson: 1.6,
    },
    merit_softness: 0.003,
};

/// A radius of 1 or 3 is no better in the same time.
const SWEEP: Terms = Terms { radius: 2, slack: 1.8, noise: 0.1, idle_wheels: 0.45 };

const WHOLE_PLAN: Cooling = Cooling {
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
const REGION: Cooling = Cooling {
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
