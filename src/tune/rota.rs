//! Which task comes next.
//!
//! A task is run as often as it counts in the contest's total, so that every run can weigh the same.

use super::response::median;
use crate::base::Rng;

/// A task that has only ever failed says nothing of the parameters, and gets this share of a turn.
const HOPELESS: f64 = 0.15;
const TRIES_BEFORE_HOPELESS: usize = 4;

pub(super) struct Rota {
    /// All tasks, in the order in which they come into use.
    order: Vec<usize>,
    /// By task: the share of a turn that it has saved up.
    credit: Vec<f64>,
    round: Vec<usize>,
}

impl Rota {
    pub(super) fn new(tasks: usize, rng: &mut Rng) -> Self {
        let mut order: Vec<_> = (0..tasks).collect();
        rng.shuffle(&mut order);
        let credit = (0..tasks).map(|_| f64::from(rng.unit())).collect();
        Self { order, credit, round: Vec::new() }
    }

    /// One of the first `in_use` tasks. `rates` are by task, and positive.
    pub(super) fn next(&mut self, in_use: usize, rates: &[f64], rng: &mut Rng) -> usize {
        if self.round.is_empty() {
            let tasks = &self.order[..in_use.clamp(1, self.order.len())];
            let highest = tasks.iter().map(|&task| rates[task]).fold(0.0, f64::max);
            for &task in tasks {
                self.credit[task] += rates[task] / highest;
                if self.credit[task] >= 1.0 {
                    self.credit[task] -= 1.0;
                    self.round.push(task);
                }
            }
            rng.shuffle(&mut self.round);
        }
        self.round.pop().expect("the task with the highest rate is in every round")
    }

    /// Lets the next round begin at once, with any tasks that it adds.
    pub(super) fn end_round(&mut self) {
        self.round.clear();
    }
}

/// How often to run each task, from its stake and its count of runs.
pub(super) fn rates(stakes: &[Option<f64>], runs: &[usize]) -> Vec<f64> {
    let mut known: Vec<_> = stakes.iter().flatten().copied().collect();
    let highest = known.iter().copied().reduce(f64::max).unwrap_or(1.0);
    let usual = median(&mut known).unwrap_or(1.0);
    let rate = |(stake, &runs): (&Option<f64>, &usize)| match stake {
        Some(stake) => *stake,
        // It may be the one that counts most.
        None if runs == 0 => highest,
        None if runs < TRIES_BEFORE_HOPELESS => usual,
        None => usual * HOPELESS,
    };
    stakes.iter().zip(runs).map(|task| (rate(task) / highest).max(1e-9)).collect()
}
