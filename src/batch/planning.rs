//! Chooses a command's planner, and tells it what is known of the tasks.

use super::effort::DEFAULT_LIMIT;
use super::options::Options;
use super::solvers::Solvers;
use crate::coins::{self, Allowance};
use crate::plan::{Night, Planner, Profile, Single, Sweep};
use crate::tasks::{Folder, TaskFile};

pub(super) fn profiles(folder: &Folder, options: &Options, solvers: &Solvers) -> Vec<Profile> {
    let mut last_trials = folder.store.last_trials();
    let profile = |task: &TaskFile| {
        let solver = solvers.place_for(&task.kind);
        Profile {
            solver,
            solver_type: solvers.list[solver].solver_type,
            has_quick_pass: solvers.list[solver].has_quick_pass,
            limit: options.effort.stated_limit(&task.kind),
            has_file: task.slot.path().exists(),
            last_trial: last_trials.remove(&task.name).unwrap_or_default(),
        }
    };
    folder.tasks.iter().map(profile).collect()
}

pub(super) fn planner(
    options: &Options,
    folder: &Folder,
    profiles: &[Profile],
    threads: usize,
) -> Box<dyn Planner> {
    let (is_night, repeats) = (options.night.is_some(), options.repeats.unwrap_or(1));
    let plain = move |profiles| -> Box<dyn Planner> {
        match is_night {
            true => Box::new(Night::new(profiles, threads)),
            false => Box::new(Single::new(profiles, DEFAULT_LIMIT).repeated(repeats)),
        }
    };
    let one_run = || match &options.purse {
        Some(purse) => {
            let allowance = allowance(options, profiles.len(), threads);
            coins::planner((purse, options.fresh), (folder, profiles.to_vec()), allowance, plain)
        }
        None => plain(profiles.to_vec()),
    };
    match options.sweep.len() {
        0 => one_run(),
        runs => Box::new(Sweep::new((0..runs).map(|_| one_run()).collect(), options.effort.seed)),
    }
}

fn allowance(options: &Options, tasks: usize, threads: usize) -> Allowance {
    let share = (threads as f64 / tasks as f64).min(1.0);
    match (options.effort.work, options.night) {
        (Some(units), _) => Allowance::Work(units),
        (None, Some(night)) => Allowance::Night(night.remaining().mul_f64(share)),
        (None, None) => Allowance::Limit(options.effort.limit.unwrap_or(DEFAULT_LIMIT)),
    }
}
