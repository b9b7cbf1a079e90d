//! The numbers, set by regression over runs with many of them varied at random, on contest maps
//! outside the benchmark's panel. Most optima are flat: see "Fitting" in docs/optimiser.md.

use super::{
    Arms, Balance, Beam, Boosters, Cooling, Gaps, Kicks, Leeway, Opening, Ramp, Rebuild, Relink,
    Reroute, Shares, Terms, Tour, Tuning,
};

pub(in crate::puzzles::wrappers::optimise) static TUNING: Tuning = Tuning {
    budget: Shares {
        least_work: 3.0,
        enough_work: 90.0,
        enough_work_with_clones: 50.0,
        race_share: 0.6,
        rerun_race_share: 0.4,
        cooling_share: 0.8,
        sketch_share: 0.27,
        team_sketch_share: 0.33,
        solo_share: 0.06,
        rough: 0.03,
    },
    arms: Arms {
        turning: 4.4,
        gain: 0.225,
        idle: (0.3, 0.029),
        enough: 0.61,
        lance: 0.65,
        breadths: (2.0, 7.0),
        room_share: 0.8,
    },
    opening: Opening {
        errand_yield: 0.45,
        waiting_yield: 0.5,
        variety: 0.2,
        odd_arms_area: 2000,
        heat: Ramp(0.01, 0.0003),
        wheels_saving: 40.0,
        wheels_share: 0.38,
        wheels_saving_later: 32.0,
    },
    tour: Tour {
        heat: Ramp(0.35, 0.05),
        stiffness: Ramp(1.0, 0.1),
        toll: 19,
        fine: Ramp(6.0, 120.0),
        leeway: 0.4,
        surcharge: 0.75,
        lone_surcharge: 1.3,
        wheels_room: 120.0,
        jump_toll: 3.0,
        excursions: 3,
        kicks: Kicks { end: 0.25, tunnel: 0.05, walk: 0.12, bold_work: 400.0 },
        stroke: 2,
        way_round: 40,
        own_wheels: 0.8,
        drill_lead: 1.3,
        hops: 6,
        work: 2000,
        shrinkage: 0.8,
    },
    whole_plan: WHOLE_PLAN,
    gaps: Gaps {
        // Lower weights let the first sweeps undo the tour.
        first_weight: 1.0,
        heaviest: 6.0,
        settling: 4.0,
        hurried_weights: [3.0, 8.0],
    },
    balance: Balance { steady_share: 0.3, drift: 10.0, supply_stiffness: 0.15, supply_share: 0.8 },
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
        jump_toll: 3.0,
        end_odds: 16,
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
        stiffness: 0.5,
    },
    rebuild: Rebuild {
        cooling: REGION,
        steps: Ramp(60.0, 200.0),
        rounds: 22,
        memory: 0.25,
        boost_odds: 10,
        replan_odds: 12,
        replan_work: 60,
    },
    beam: Beam {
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

const SWEEP: Terms = Terms { radius: 2, slack: 1.8, noise: 0.1, idle_wheels: 0.45 };

const WHOLE_PLAN: Cooling = Cooling {
    noise: Ramp(0.4, 0.15),
    heat: Ramp(0.4, 0.1),
    base: Ramp(1.45, 2.6),
    rise: 0.16,
    decay: 0.025,
    relinking: Ramp(0.9, 0.45),
    stiffness: Ramp(0.1, 0.03),
    toll: Ramp(25.0, 6.0),
    fetch_at: 0.28,
    wheels_at: 0.47,
    drill_at: 0.6,
    settle_at: 0.77,
    trials: 2,
    uses_passages: true,
};

/// Gentler than the whole plan's, since a region starts from a good plan.
const REGION: Cooling = Cooling {
    noise: Ramp(0.25, 0.1),
    heat: Ramp(0.3, 0.15),
    base: Ramp(1.9, 2.2),
    rise: 0.06,
    relinking: Ramp(0.7, 0.3),
    stiffness: Ramp(0.02, 0.02),
    toll: Ramp(10.0, 2.0),
    fetch_at: 0.01,
    wheels_at: 0.4,
    settle_at: 0.7,
    ..WHOLE_PLAN
};
