//! Who fetches which arms, clones and early wheels, and in what order.
//!
//! The errands are annealed against an estimate of the finishing time. So clones appear early and
//! fetch the other clones, arms go where they add most, and far boosters are passed by.

use super::errands::{Choices, Estimator, survey};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Floor};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// For each worker, what it does and where, starting with its appearance.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Opening {
    pub(super) errands: Vec<Vec<(Cell, Act)>>,
}

impl Opening {
    /// `variety` is the relative error put into the estimate, so that repeated calls differ.
    /// The search takes at most about `allowance` units of work.
    pub(super) fn plan(
        floor: &Floor,
        variety: f32,
        allowance: u64,
        tools: &mut Tools,
    ) -> Option<Self> {
        let (estimator, mut choices) = survey(floor, variety, tools)?;
        let Tools { budget, rng, .. } = tools;
        let mut time = estimator.run(&choices, |_, _, _, _| {});
        let mut best = (time, choices.clone());
        let size = choices.size();
        let rounds = (size * size * 100).min(4 * allowance as usize);
        let mut trial = choices.clone();
        for round in 0..rounds {
            if !budget.spend(u64::from(round % 4 == 0)) {
                break;
            }
            trial.vary(&choices, &estimator, rng);
            let heat = best.0 * TUNING.opening.heat.at(round as f32 / rounds as f32);
            let trial_time = estimator.run(&trial, |_, _, _, _| {});
            if trial_time < time - heat * rng.unit().ln() {
                std::mem::swap(&mut choices, &mut trial);
                time = trial_time;
                if time < best.0 {
                    best = (time, choices.clone());
                }
            }
        }
        Some(Self::of(&best.1, &estimator, floor))
    }

    /// The workers are numbered in the order of their appearance.
    fn of(choices: &Choices, estimator: &Estimator, floor: &Floor) -> Self {
        let mut acts = Vec::new();
        estimator.run(choices, |worker, cell, act, time| acts.push((time, worker, cell, act)));
        acts.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut errands = vec![vec![(floor.start, Act::Appear)]];
        let mut numbers = vec![0; acts.len() + 1];
        for (_, worker, cell, mut act) in acts {
            if let Act::Spawn(child) = &mut act {
                numbers[usize::from(*child)] = errands.len();
                *child = errands.len() as u8;
                errands.push(vec![(cell, Act::Appear)]);
            }
            errands[numbers[worker]].push((cell, act));
        }
        Self { errands }
    }

    /// The arms that all workers attach.
    pub(super) fn arms(&self) -> usize {
        self.errands.iter().flatten().filter(|errand| errand.1 == Act::Attach).count()
    }

    pub(super) fn collects(&self, booster: Booster, cell: Cell) -> bool {
        self.errands.iter().flatten().any(|&errand| errand == (cell, Act::Collect(booster)))
    }
}
