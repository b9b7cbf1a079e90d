//! Sets up the planner of a run with a purse.

use std::collections::HashMap;
use std::time::Duration;

use super::options::{PurchaseOptions, allows_purchases};
use super::probing::ProbingPlanner;
use super::purse::Purse;
use crate::base::Error;
use crate::plan::{Planner, Profile};
use crate::store::LastTrial;
use crate::tasks::{Folder, TaskFile};

/// The budget that a run has for each task. Probes count against it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Allowance {
    Limit(Duration),
    Work(u64),
    /// A task's part of a night.
    Night(Duration),
}

impl Purse {
    /// The coins that a run may spend, after paying for the user's own `.buy` files. A run on only
    /// `part` of `all` tasks, such as a shard, gets a proportional part of them.
    pub(crate) fn for_run(&self, all: &[TaskFile], part: &[TaskFile]) -> Result<Self, Error> {
        let left = u128::from(self.coins - self.fixed_cost(all)?);
        let count =
            |tasks: &[TaskFile]| tasks.iter().filter(|it| allows_purchases(it)).count() as u128;
        Ok(Self { coins: (left * count(part) / count(all).max(1)) as u64, ..self.clone() })
    }
}

/// A planner that first chooses the purchases, and then lets the planner from `plain` solve the
/// tasks with them.
pub(crate) fn planner(
    (purse, fresh): (&Purse, bool),
    (folder, profiles): (&Folder, Vec<Profile>),
    allowance: Allowance,
    plain: impl Fn(Vec<Profile>) -> Box<dyn Planner> + Send + 'static,
) -> Box<dyn Planner> {
    let options =
        folder.map(|file| (purse.coins > 0).then(|| PurchaseOptions::of(file, purse, fresh))?);
    if options.iter().all(Option::is_none) {
        return plain(profiles);
    }
    let with_options: Vec<_> = options.iter().map(Option::is_some).collect();
    let last_trials: HashMap<String, LastTrial> = folder.store.last_trials();
    let (tasks, known) = (folder.tasks.clone(), profiles.clone());
    let with_purchases = move |purchases: &[Option<String>], share: f64| {
        let mut profiles = known.clone();
        for (place, profile) in profiles.iter_mut().enumerate() {
            let name = tasks[place].name_with(purchases[place].as_deref());
            profile.last_trial = last_trials.get(&name).cloned().unwrap_or_default();
            if let (Allowance::Limit(limit), true) = (allowance, with_options[place]) {
                profile.solvers[0].limit = Some(limit.mul_f64(share));
            }
        }
        plain(profiles)
    };
    let allowance = match allowance {
        Allowance::Limit(time) | Allowance::Night(time) => (time, false),
        Allowance::Work(units) => (Duration::from_micros(units), true),
    };
    Box::new(ProbingPlanner::new(purse.coins, (profiles, options), allowance, with_purchases))
}
