//! The contest's booster prices, and an estimate of what each booster saves on a mine.
//!
//! The estimates only decide which purchases are tried first, and trials then correct them. They
//! are fitted to measured gains: `n` workers finish a large mine about `n^0.75` times as fast as
//! one.

use super::map::{Booster, Mine};
use crate::solve::{Forecast, Item};

/// In the order of [`Booster::ALL`].
pub(super) const ITEMS: [Item; 5] = [
    Item { letter: 'B', price: 1000, doubt: 0.3 },
    Item { letter: 'F', price: 300, doubt: 0.4 },
    Item { letter: 'L', price: 700, doubt: 0.8 },
    Item { letter: 'R', price: 1200, doubt: 0.8 },
    Item { letter: 'C', price: 2000, doubt: 0.08 },
];

/// The mean number of squares that one worker wraps per step.
const SQUARES_PER_STEP: f64 = 4.0;
const SPEEDUP_EXPONENT: f64 = 0.78;
/// The steps that more workers do not shorten, such as spreading out at the start. The walk to a
/// spawn point is added to this.
const SERIAL_STEPS: f64 = 130.0;
/// The steps that one pair of wheels saves, and the gains of a first arm, drill and teleport.
const WHEELS_STEPS: f64 = 22.0;
const FIRST_GAINS: [f64; 3] = [0.065, 0.015, 0.01];

#[derive(Debug)]
pub(super) struct GainEstimate {
    /// The steps that one worker would take.
    single_worker_steps: f64,
    /// The Manhattan distance to the nearest spawn point. `None` if there is none, so clones are
    /// useless.
    walk: Option<f64>,
    /// How many of each booster lie on the map.
    found: [f64; 5],
}

impl GainEstimate {
    pub(super) fn of(mine: &Mine) -> Self {
        let walks = mine.spawn_points.iter().map(|&spawn| mine.start.distance(spawn));
        let count = |wanted| mine.boosters.iter().filter(|(it, _)| *it == wanted).count() as f64;
        Self {
            single_worker_steps: mine.area() as f64 / SQUARES_PER_STEP,
            walk: walks.min().map(f64::from),
            found: Booster::ALL.map(count),
        }
    }

    fn workers(&self, bought: f64) -> f64 {
        1.0 + self.walk.map_or(0.0, |_| self.found[Booster::Clone as usize] + bought)
    }
}

impl Forecast for GainEstimate {
    fn gains(&self, purchases: &str) -> Vec<f64> {
        let [arms, wheels, drills, teleports, clones] =
            ITEMS.map(|item| purchases.matches(item.letter).count() as f64);
        let (before, workers) = (self.workers(0.0), self.workers(clones));
        let serial = SERIAL_STEPS + 2.0 * self.walk.unwrap_or(0.0);
        let power = SPEEDUP_EXPONENT * self.single_worker_steps
            / (self.single_worker_steps + serial * before);
        // Boosters of a kind have diminishing returns, and each helps only one worker.
        let diminishing = |kind: Booster, bought: f64| {
            ((bought / (workers + self.found[kind as usize])).ln_1p()) / 2f64.ln()
        };
        let worked = (self.single_worker_steps + SERIAL_STEPS) * workers.powf(1.0 - power);
        // Wheels last 50 steps, and are of no use once a worker always has them.
        let useful_wheels = wheels.min((worked / 100.0).ceil());
        vec![
            FIRST_GAINS[0] * diminishing(Booster::Arm, arms),
            WHEELS_STEPS * useful_wheels.powf(0.9) / worked,
            FIRST_GAINS[1] * diminishing(Booster::Drill, drills),
            FIRST_GAINS[2] * diminishing(Booster::Teleport, teleports),
            power * (workers / before).ln(),
        ]
    }

    fn family(&self) -> u32 {
        2 * (self.single_worker_steps.max(1.0).log2() / 1.5) as u32
            + u32::from(self.workers(0.0) > 1.0)
    }
}
