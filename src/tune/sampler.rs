//! Chooses the task for a tuning's next run.
//!
//! A task is run in proportion to its weight in the contest's total, so that every run can weigh
//! the same in the model. Where there are enough tasks, some are held out from the search for the
//! final race. Many solvers ignore their seed, so a race on the search's own tasks would only
//! repeat the search's luck.

use super::response::median;
use crate::base::Rng;

/// A task that has only ever failed says nothing about the parameters, so it is run at this
/// fraction of the usual rate.
const FAILING_TASK_RATE: f64 = 0.15;
const TRIES_AT_USUAL_RATE: usize = 4;

/// A quarter of the tasks is held out, and at least as many as a claim at 99% needs. With fewer
/// than twice that number, the search needs them all.
const FEWEST_HELD_OUT: usize = 8;

pub(super) struct Sampler {
    /// All tasks, in the order in which they come into use.
    order: Vec<usize>,
    /// By task: its accumulated rate. It is run in a round when this reaches 1.
    credit: Vec<f64>,
    round: Vec<usize>,
    /// By task: whether the search has run it.
    is_seen: Vec<bool>,
}

impl Sampler {
    pub(super) fn new(tasks: usize, rng: &mut Rng) -> Self {
        let mut order: Vec<_> = (0..tasks).collect();
        rng.shuffle(&mut order);
        let credit = (0..tasks).map(|_| f64::from(rng.unit())).collect();
        Self { order, credit, round: Vec::new(), is_seen: vec![false; tasks] }
    }

    fn held_out(&self) -> usize {
        let tasks = self.order.len();
        if tasks < 2 * FEWEST_HELD_OUT { 0 } else { FEWEST_HELD_OUT.max(tasks / 4) }
    }

    pub(super) fn mark_as_seen(&mut self, task: usize) {
        self.is_seen[task] = true;
    }

    pub(super) fn is_seen(&self, task: usize) -> bool {
        self.is_seen[task]
    }

    /// One of the first `in_use` tasks that are not held out. `rates` are by task, and positive.
    pub(super) fn next_to_search(&mut self, in_use: usize, rates: &[f64], rng: &mut Rng) -> usize {
        let in_use = in_use.clamp(1, self.order.len() - self.held_out());
        let task = self.next(|sampler| sampler.order[..in_use].to_vec(), rates, rng);
        self.mark_as_seen(task);
        task
    }

    /// A task that the search has not run, unless too few are left.
    pub(super) fn next_to_race(&mut self, rates: &[f64], rng: &mut Rng) -> usize {
        let candidates = |Self { order, is_seen, .. }: &Self| {
            let unseen: Vec<_> = order.iter().copied().filter(|&task| !is_seen[task]).collect();
            if unseen.len() < FEWEST_HELD_OUT { order.clone() } else { unseen }
        };
        self.next(candidates, rates, rng)
    }

    /// The next task of the round. A new round is made of the `candidates`.
    fn next(
        &mut self,
        candidates: impl Fn(&Self) -> Vec<usize>,
        rates: &[f64],
        rng: &mut Rng,
    ) -> usize {
        if self.round.is_empty() {
            let tasks = &candidates(self);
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

/// How often to run each task, from its weight in the total and its count of runs.
pub(super) fn rates(task_weights: &[Option<f64>], runs: &[usize]) -> Vec<f64> {
    let mut known: Vec<_> = task_weights.iter().flatten().copied().collect();
    let highest = known.iter().copied().reduce(f64::max).unwrap_or(1.0);
    let usual = median(&mut known).unwrap_or(1.0);
    let rate = |(task_weight, &runs): (&Option<f64>, &usize)| match task_weight {
        Some(task_weight) => *task_weight,
        // A task that has not been run may be the one that counts most.
        None if runs == 0 => highest,
        None if runs < TRIES_AT_USUAL_RATE => usual,
        None => usual * FAILING_TASK_RATE,
    };
    task_weights.iter().zip(runs).map(|task| (rate(task) / highest).max(1e-9)).collect()
}
