//! The parameter values. They were fitted by regression over runs with randomly varied values, on
//! contest mines outside the benchmark panel. Most optima are flat: see "Fitting" in
//! docs/optimiser.md.

use super::params::{
    Annealing, Arms, Assignment, Balance, Beam, Boosters, Kicks, Penalties, Ramp, Rebuild, Relink,
    Reroute, RerouteParams, Shares, Tolerance, Tour, Tuning,
};

pub(crate) static TUNING: Tuning = Tuning {
    budget: Shares {
        least_work: 3.0,
        enough_work: 90.0,
        multi_start_share: 0.6,
        rerun_multi_start_share: 0.1,
        far_behind: 1.025,
        start_handicap: 1.012,
        annealing_share: 0.8,
        construction_share: 0.27,
        team_construction_share: 0.33,
        solo_share: 0.06,
        max_sweep_gain: 0.03,
    },
    arms: Arms {
        turning: 4.4,
        gain: 0.225,
        idle: (0.3, 0.029),
        enough: 0.61,
        line: 0.65,
        room_widths: (2.0, 7.0),
        room_share: 0.8,
    },
    assignment: Assignment {
        pickup_rate: 0.45,
        waiting_rate: 0.5,
        variety: 0.2,
        random_shape_area: 2000,
        temperature: Ramp(0.01, 0.0003),
        wheels_saving: 40.0,
        wheels_share: 0.38,
        wheels_saving_later: 32.0,
    },
    tour: Tour {
        temperature: Ramp(0.35, 0.05),
        stiffness: Ramp(1.0, 0.1),
        tunnel_cost: 19,
        drill_penalty: Ramp(6.0, 120.0),
        tolerance: 0.4,
        extra_time: 0.75,
        single_worker_extra_time: 1.3,
        wheels_room: 120.0,
        jump_cost: 3.0,
        excursions: 3,
        kicks: Kicks { end: 0.25, walk: 0.12, full_rate_work: 400.0 },
        half_run: 2,
        own_wheels: 0.8,
        drill_lead: 1.3,
        hops: 6,
        work: 2000,
        shrinkage: 0.8,
    },
    whole_plan: WHOLE_PLAN,
    penalties: Penalties {
        // With lower penalties the first sweeps undo the tour.
        initial: 1.0,
        max: 6.0,
        settling: 4.0,
        quick_repair: [3.0, 8.0],
    },
    balance: Balance {
        damping: 0.3,
        supply_stiffness: 0.15,
        supply_share: 0.8,
        least_useful_wait: 6,
    },
    reroute: Reroute {
        sweep: SWEEP,
        wide: RerouteParams { radius: 3, slack: 4.0, noise: 0.0, idle_wheels: 0.3 },
        link: RerouteParams { noise: 0.05, slack: 2.2, ..SWEEP },
        tidy: RerouteParams { idle_wheels: 0.7, slack: 2.5, ..SWEEP },
    },
    relink: Relink {
        expected_loss: 0.5,
        tolerance: Tolerance { proposed: 2.0, walked: 2.0, added: 3.0 },
        link_gain: 2.0,
        margin: 4,
        beacon_min_gain: 10.0,
        jump_min_gain: 3.0,
        end_odds: 16,
        trim_patience: 2.5,
        longest_closing: 40,
        bridge_tries: 6,
        tournament: 3,
        price_lead: 1.6,
    },
    boosters: Boosters {
        lateness: 10.0,
        longest_fetch: 20,
        longest_wait: 12,
        handover: 25,
        trials: 4e-5,
        retries: 4,
        stiffness: 0.5,
    },
    rebuild: Rebuild {
        annealing: REGION,
        steps: Ramp(300.0, 1200.0),
        rounds: Ramp(7.0, 22.0),
        work_per_step: 8.0,
        penalty_retention: 0.25,
        boost_odds: 5,
        replan_odds: 8,
        replan_steps: Ramp(60.0, 200.0),
        replan_work: 60,
    },
    beam: Beam {
        longest_time: 130,
        share: 0.7,
        // Many narrow searches with adapted weights do better than a few wide ones.
        width: 1500,
        searches: 14,
        states_per_pose: 30,
        difficulty_power: 3.0,
        miss_factor: 1.6,
    },
    makespan_softness: 0.003,
};

const SWEEP: RerouteParams = RerouteParams { radius: 2, slack: 1.8, noise: 0.1, idle_wheels: 0.45 };

const WHOLE_PLAN: Annealing = Annealing {
    noise: Ramp(0.4, 0.15),
    temperature: Ramp(0.4, 0.1),
    min_penalty: Ramp(1.45, 2.6),
    rise: 0.16,
    decay: 0.025,
    relinking: Ramp(0.9, 0.45),
    stiffness: Ramp(0.1, 0.03),
    min_gain: Ramp(25.0, 6.0),
    fetch_at: 0.28,
    wheels_at: 0.47,
    drill_at: 0.6,
    settle_at: 0.77,
    trials: 2,
    links_use_boosters: true,
};

/// Colder than [`WHOLE_PLAN`], because a region starts from a good plan.
const REGION: Annealing = Annealing {
    noise: Ramp(0.25, 0.1),
    temperature: Ramp(0.3, 0.15),
    min_penalty: Ramp(1.8, 2.1),
    rise: 0.06,
    relinking: Ramp(0.3, 0.12),
    stiffness: Ramp(0.02, 0.02),
    min_gain: Ramp(10.0, 2.0),
    fetch_at: 0.01,
    wheels_at: 0.4,
    settle_at: 0.6,
    ..WHOLE_PLAN
};
