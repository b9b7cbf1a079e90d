//! Chooses a run's planner, and tells it what is known of the tasks.

use std::time::Duration;

use super::effort::DEFAULT_LIMIT;
use super::options::{Options, Shard};
use super::plan::{Night, Planner, Profile, Shopping, Single};
use super::solver::Solver;
use crate::base::Error;
use crate::store::Turns;
use crate::tasks::{Folder, Purse, TaskFile};

/// What is left after the user's own purchases. A shard gets a part, by its part of the tasks.
pub(super) fn coins_to_spend(
    purse: &Purse,
    tasks: &[TaskFile],
    shard: Option<Shard>,
) -> Result<u64, Error> {
    let left = purse.coins - purse.fixed_cost(tasks)?;
    let Some(shard) = shard else { return Ok(left) };
    let for_sale: Vec<_> = tasks.iter().map(|task| u128::from(is_for_sale(task))).collect();
    let all = for_sale.iter().sum::<u128>().max(1);
    Ok((u128::from(left) * shard.deal(for_sale).iter().sum::<u128>() / all) as u64)
}

fn is_for_sale(task: &TaskFile) -> bool {
    task.kind.takes_purchases() && !task.is_fixed()
}

pub(super) fn profiles(
    folder: &Folder,
    options: &Options,
    solvers: &[Solver],
    turns: &mut Turns,
) -> Vec<Profile> {
    let has_coins = options.purse.as_ref().is_some_and(|purse| purse.coins > 0);
    let profile = |(task, solver): (&TaskFile, &Solver)| Profile {
        manner: solver.manner(),
        has_quick_pass: solver.has_quick_pass(),
        limit: options.effort.stated_limit(&task.kind),
        has_file: task.slot.path().exists(),
        is_for_sale: has_coins && is_for_sale(task),
        turn: turns.tasks.remove(&task.name).unwrap_or_default(),
    };
    folder.tasks.iter().zip(solvers).map(profile).collect()
}

/// `turns` has those of tasks with other purchases than the user's.
pub(super) fn planner(
    options: &Options,
    tasks: &[TaskFile],
    profiles: Vec<Profile>,
    mut turns: Turns,
    threads: usize,
) -> Box<dyn Planner> {
    let (is_night, repeats) = (options.night.is_some(), options.repeats.unwrap_or(1));
    let plain = move |profiles| -> Box<dyn Planner> {
        match is_night {
            true => Box::new(Night::new(profiles, threads)),
            false => Box::new(Single::new(profiles, DEFAULT_LIMIT).repeated(repeats)),
        }
    };
    let Some(purse) = options.purse.as_ref().filter(|_| profiles.iter().any(|it| it.is_for_sale))
    else {
        return plain(profiles);
    };
    let (tasks, known) = (tasks.to_vec(), profiles.clone());
    let with_purchases = move |purchases: &[Option<String>], share: f64| {
        let mut profiles = known.clone();
        for ((profile, task), purchases) in profiles.iter_mut().zip(&tasks).zip(purchases) {
            if purchases.is_some() {
                let name = task.name_with(purchases.as_deref());
                profile.turn = turns.tasks.remove(&name).unwrap_or_default();
            }
            if profile.is_for_sale && !is_night {
                profile.limit = Some(profile.limit.unwrap_or(DEFAULT_LIMIT).mul_f64(share));
            }
        }
        plain(profiles)
    };
    let allowance = allowance(options, profiles.len(), threads);
    Box::new(Shopping::new(purse.coins, profiles, allowance, with_purchases))
}

/// What there is for each task, and whether that is work, counted as microseconds.
fn allowance(options: &Options, tasks: usize, threads: usize) -> (Duration, bool) {
    match (options.effort.work, options.night) {
        (Some(units), _) => (Duration::from_micros(units), true),
        (None, Some(night)) => {
            (night.remaining().mul_f64((threads as f64 / tasks as f64).min(1.0)), false)
        }
        (None, None) => (options.effort.limit.unwrap_or(DEFAULT_LIMIT), false),
    }
}
