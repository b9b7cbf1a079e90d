//! Shopping among made-up tasks, whose forecasts are all alike and whose true gains are not.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::ProbingPlanner;
use crate::coins::options::PurchaseOptions;
use crate::coins::purse::Valuation;
use crate::plan::{
    Moment, Next, Observation, Planner, Profile, Purpose, Single, SolverProfile, SolverType, Trial,
};
use crate::solve::{Forecast, Item, Score};
use crate::store::{Ending, LastTrial, TrialRecord};

const ITEMS: [Item; 1] = [Item { letter: 'C', price: 2000, doubt: 0.3 }];
const MINUTE: Duration = Duration::from_secs(60);

/// Of a task in this family.
#[derive(Debug)]
struct Guess(u32);

impl Forecast for Guess {
    fn gains(&self, purchases: &str) -> Vec<f64> {
        vec![0.6 * (1.0 + purchases.len() as f64).ln()]
    }

    fn family(&self) -> u32 {
        self.0
    }
}

/// Each task has its family, and the power of its workers by which it really gets quicker.
/// Returns the clones chosen for each, and all trials.
fn shop(tasks: &[(u32, f64)], coins: u64) -> (Vec<usize>, Vec<Trial>) {
    let profile = Profile {
        solvers: vec![SolverProfile::new(0, SolverType::Anytime)],
        has_file: false,
        last_trial: LastTrial::default(),
    };
    let (profiles, chosen) = (vec![profile; tasks.len()], Mutex::new(Vec::new()));
    let follow_up = |purchases: &[Option<String>], share| -> Box<dyn Planner> {
        *chosen.lock() = purchases.iter().map(|it| it.as_ref().map_or(0, String::len)).collect();
        Box::new(Single::new(profiles.clone(), MINUTE.mul_f64(share)))
    };
    let options = |&(family, _): &(u32, f64)| PurchaseOptions {
        items: &ITEMS,
        forecast: Arc::new(Guess(family)),
        valuation: Valuation { weight: 14_000.0, rival: None },
        area: 1.0,
        kept: Vec::new(),
    };
    let options = tasks.iter().map(options).map(Some).collect();
    let mut planner =
        ProbingPlanner::new(coins, (profiles.clone(), options), (MINUTE, false), follow_up);
    let mut trials = Vec::new();
    while let Next::Run(trial) = planner.next(Moment::default()) {
        let (_, power) = tasks[trial.task];
        let workers = 1 + trial.variant.as_ref().map_or(0, String::len);
        let time = Some(Score::Cost((1e5 / (workers as f64).powf(power)) as u64));
        let record = TrialRecord {
            own: time.clone(),
            kept: time,
            ending: Ending::Limit,
            ..TrialRecord::default()
        };
        planner.observe(
            &trial,
            &Observation { record, ..Observation::default() },
            Moment::default(),
        );
        trials.push(trial);
    }
    (std::mem::take(&mut *chosen.lock()), trials.split_off(tasks.len()))
}

#[test]
fn the_purse_goes_where_probes_show_a_gain_and_gets_the_long_attempts() {
    let tasks = [(0, 0.8), (0, 0.0), (0, 0.8), (0, 0.1), (0, 0.8), (0, 0.05)];
    let (clones, trials) = shop(&tasks, 12_000);
    assert_eq!(clones, [2, 0, 2, 0, 2, 0]);
    let long = trials.iter().filter(|trial| trial.purpose != Purpose::Probe);
    let bought = long.map(|it| it.variant.as_ref().map_or(0, String::len));
    assert_eq!(bought.collect::<Vec<_>>(), clones);
    let total: Duration = trials.iter().map(|trial| trial.limit).sum();
    assert!(total.abs_diff(6 * MINUTE) < Duration::from_millis(1), "{total:?}");
}

#[test]
fn few_sets_are_probed_and_a_family_learns_together() {
    let tasks: Vec<_> = (0..100).map(|task| (task % 2, [0.25, 0.8][task as usize % 2])).collect();
    let (clones, trials) = shop(&tasks, 300_000);
    assert!(clones.chunks(2).all(|pair| pair == [0, 3]), "{clones:?}");
    assert!(
        trials.iter().filter(|trial| trial.purpose == Purpose::Probe).count() < 4 * tasks.len()
    );
}

#[test]
fn coins_stay_in_the_purse_once_a_clone_gains_less_than_it_costs() {
    // The fourth gains 14,000 * 0.7 * ln(5 / 4) = 2,187 points, and the fifth 1,787.
    assert_eq!(shop(&[(0, 0.7); 3], u64::MAX).0, [4; 3]);
}
