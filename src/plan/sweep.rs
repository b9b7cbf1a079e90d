//! A sweep: a run for each setting, with their trials interleaved.
//!
//! The settings take turns, in an order that is drawn again for each round. So a machine that
//! speeds up or slows down during the sweep favours none of them.

use super::trial::{Moment, Next, Observation, Planner, Trial};
use crate::base::Rng;

pub(crate) struct Sweep {
    /// One for each setting.
    runs: Vec<Box<dyn Planner>>,
    /// The runs that have not had their turn in this round; the last is next.
    turns: Vec<usize>,
    rng: Rng,
}

impl Sweep {
    pub(crate) fn new(runs: Vec<Box<dyn Planner>>, seed: u64) -> Self {
        Self { runs, turns: Vec::new(), rng: Rng::new(seed) }
    }
}

impl Planner for Sweep {
    fn next(&mut self, now: Moment) -> Next {
        let (mut idle, mut has_drawn) = (Next::Done, false);
        loop {
            let Some(run) = self.turns.pop() else {
                if std::mem::replace(&mut has_drawn, true) {
                    return idle;
                }
                self.turns.extend(0..self.runs.len());
                self.rng.shuffle(&mut self.turns);
                continue;
            };
            idle = match (self.runs[run].next(now), idle) {
                (Next::Run(trial), _) => return Next::Run(Trial { run, ..trial }),
                (give_up @ Next::GiveUp(_), _) => return give_up,
                (Next::Wait(one), Next::Wait(other)) => {
                    Next::Wait(one.into_iter().chain(other).min())
                }
                (Next::Done, idle) | (idle, _) => idle,
            };
        }
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.runs[trial.run].observe(trial, seen, now);
    }

    fn trials_ahead(&self) -> Option<usize> {
        self.runs.iter().map(|run| run.trials_ahead()).sum()
    }

    fn planned_trials(&self) -> Option<usize> {
        self.runs.iter().map(|run| run.planned_trials()).sum()
    }
}
