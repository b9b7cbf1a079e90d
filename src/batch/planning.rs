//! Chooses the planner of a plain run, a night or a sweep, and gives it a profile of each task.
//!
//! No task is read here, so starting takes no longer for large tasks. `race` and `tuning` make
//! their own planners.

use std::collections::HashMap;
use std::time::Duration;

use super::effort::DEFAULT_LIMIT;
use super::options::Options;
use super::solvers::{Solver, Solvers};
use crate::coins::{self, Allowance};
use crate::plan::{Night, Planner, Profile, Single, SolverProfile, Sweep};
use crate::tasks::{Folder, TaskFile};

pub(super) fn profiles(folder: &Folder, options: &Options, solvers: &Solvers) -> Vec<Profile> {
    let mut last_trials = folder.store.last_trials();
    let has_names =
        options.night.is_some() && solvers.list.iter().any(|solver| solver.name.is_some());
    let histories = if has_names { folder.store.solver_histories() } else { Vec::new() };
    let rates: HashMap<_, _> = histories
        .iter()
        .map(|it| ((&*it.task, &*it.digest, &*it.solver), it.history.rate))
        .collect();
    let profile = |task: &TaskFile| {
        let (last_trial, settings) =
            (last_trials.remove(&task.name).unwrap_or_default(), task.kind.settings());
        let solver = |(place, solver): (usize, &Solver)| {
            let rate = solver
                .name
                .as_deref()
                .and_then(|name| rates.get(&(&task.name, &last_trial.digest, name)));
            let for_a_program =
                |time: Duration| solver.program.as_ref().map_or(Duration::ZERO, |_| time);
            SolverProfile {
                has_quick_pass: solver.has_quick_pass,
                takes_best: solver.takes_best().unwrap_or(true),
                needs_best: solver.needs_best(),
                limit: solver.limit(&options.effort, &task.path),
                margin: for_a_program(settings.margin),
                grace: for_a_program(settings.grace.unwrap_or_default()),
                rate: rate.copied().unwrap_or_default(),
                ..SolverProfile::new(place, solver.solver_type)
            }
        };
        let solvers = solvers.of_kind(&task.kind).map(solver).collect();
        Profile { solvers, has_file: task.slot.path().exists(), last_trial }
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
    let seed = options.effort.seed;
    let plain = move |profiles| -> Box<dyn Planner> {
        match is_night {
            true => Box::new(Night::new(profiles, threads, seed)),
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
        runs => Box::new(Sweep::new((0..runs).map(|_| one_run()).collect(), seed)),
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
