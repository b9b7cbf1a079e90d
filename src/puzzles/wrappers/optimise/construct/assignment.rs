//! Decides which worker collects which arms, clones and early wheels, and in what order.
//!
//! The assignment is optimised by simulated annealing on an estimate of the makespan. As a result
//! clones are spawned early and collect further clones, arms go to the workers that gain most, and
//! distant boosters are skipped.

use super::estimator::{Choices, Estimator, initial_choices};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Grid};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Each worker's acts and their squares, starting with [`Act::Appear`].
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Assignment {
    pub(super) fixed_stops: Vec<Vec<(Cell, Act)>>,
}

impl Assignment {
    /// Anneals an assignment for at most about `allowance` units of work. `variety` is the relative
    /// noise added to the estimate, so that repeated calls differ.
    pub(super) fn plan(
        grid: &Grid,
        variety: f32,
        allowance: u64,
        context: &mut Context,
    ) -> Option<Self> {
        let (estimator, initial) = initial_choices(grid, variety, context)?;
        let runs = TUNING.assignment.runs;
        let rounds = (initial.size().pow(2) * 50).min(4 * allowance as usize / runs);
        let results = (0..runs).map(|_| anneal(&estimator, initial.clone(), rounds, context));
        let (_, best) = results.min_by(|one, other| one.0.total_cmp(&other.0))?;
        Some(Self::of(&best, &estimator, grid))
    }

    /// The workers are numbered in the order of their appearance.
    fn of(choices: &Choices, estimator: &Estimator, grid: &Grid) -> Self {
        let mut acts = Vec::new();
        estimator.run(choices, |worker, cell, act, time| acts.push((time, worker, cell, act)));
        acts.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut fixed_stops = vec![vec![(grid.start, Act::Appear)]];
        let mut numbers = vec![0; acts.len() + 1];
        for (_, worker, cell, mut act) in acts {
            if let Act::Spawn(child) = &mut act {
                numbers[usize::from(*child)] = fixed_stops.len();
                *child = fixed_stops.len() as u8;
                fixed_stops.push(vec![(cell, Act::Appear)]);
            }
            fixed_stops[numbers[worker]].push((cell, act));
        }
        Self { fixed_stops }
    }

    /// The arms that all workers attach.
    pub(super) fn arms(&self) -> usize {
        self.fixed_stops.iter().flatten().filter(|stop| stop.1 == Act::Attach).count()
    }

    pub(super) fn collects(&self, booster: Booster, cell: Cell) -> bool {
        self.fixed_stops.iter().flatten().any(|&stop| stop == (cell, Act::Collect(booster)))
    }
}

/// One annealing run from `choices`. Returns the lowest estimate that it saw, with its choices.
fn anneal(
    estimator: &Estimator,
    mut choices: Choices,
    rounds: usize,
    context: &mut Context,
) -> (f32, Choices) {
    let Context { budget, rng, .. } = context;
    let mut time = estimator.run(&choices, |_, _, _, _| {});
    let (mut best, mut trial) = ((time, choices.clone()), choices.clone());
    for round in 0..rounds {
        if !budget.spend(u64::from(round % 4 == 0)) {
            break;
        }
        trial.vary(&choices, estimator, rng);
        let temperature = best.0 * TUNING.assignment.temperature.at(round as f32 / rounds as f32);
        let trial_time = estimator.run(&trial, |_, _, _, _| {});
        if trial_time < time - temperature * rng.unit().ln() {
            std::mem::swap(&mut choices, &mut trial);
            time = trial_time;
            if time < best.0 {
                best = (time, choices.clone());
            }
        }
    }
    best
}
