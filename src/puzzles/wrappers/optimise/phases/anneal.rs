//! Anneals a whole plan within a given amount of work, and submits valid answers on the way.

use super::optimiser::Optimiser;
use crate::puzzles::wrappers::optimise::annealing::Round;
use crate::puzzles::wrappers::optimise::model::Solution;
use crate::puzzles::wrappers::optimise::repair::repair;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tuning::{Annealing, TUNING};
use crate::solve::{Budget, Cancel};

/// The extra work allowed for repairing a plan after the deadline, and after cancellation.
const DEADLINE_GRACE: u64 = 60_000;
const CANCEL_GRACE: u64 = 500_000;
/// The annealer repairs a copy of its plan and submits it whenever both this many rounds and this
/// much work have passed.
const CHECKPOINT_ROUNDS: usize = 30;
const CHECKPOINT_WORK: f32 = 2e6;

impl<'a> Optimiser<'a> {
    pub(super) fn anneal(&mut self, mut solution: Solution<'a>, allowance: u64, team: &Team) {
        let trials =
            allowance as f32 * TUNING.boosters.trials / solution.grid.boosters.len().max(1) as f32;
        let annealing = Annealing {
            trials: (trials as usize).clamp(TUNING.whole_plan.trials, 40),
            ..TUNING.whole_plan
        };
        let timer = self.context.timer(allowance);
        let (mut previous, mut rounds) = (0.0, 0);
        // The round and the work at which the next checkpoint is due. The first comes early.
        let mut due = (6, CHECKPOINT_WORK / 4.0);
        while let Some(progress) =
            timer.progress(&self.context.budget).filter(|_| self.context.spend())
        {
            // The final repair takes as long as two or three rounds.
            if progress * (1.0 + 2.2 / (rounds + 1) as f32) > 1.0 {
                break;
            }
            let work = progress * allowance as f32;
            if rounds >= due.0 && work >= due.1 && work + CHECKPOINT_WORK / 2.0 < allowance as f32 {
                self.repair_and_submit(solution.clone(), 1, team);
                due = (rounds + CHECKPOINT_ROUNDS, work + CHECKPOINT_WORK);
            }
            if !annealing.prepare(&mut solution, Round { progress, previous }, &mut self.context) {
                return;
            }
            team.search(&mut solution, &annealing, progress, &mut self.context);
            (previous, rounds) = (progress, rounds + 1);
        }
        self.repair_and_submit(solution, 3, team);
    }

    /// Repairs a solution and submits it. If the budget ends first, a small extra budget is used.
    fn repair_and_submit(&mut self, mut solution: Solution, sweeps: usize, team: &Team) {
        let mut is_valid =
            self.context.spend() && repair(&mut solution, sweeps, team, &mut self.context);
        if !is_valid && !self.context.spend() {
            let (grace, sweeps) = if self.context.budget.is_cancelled() {
                (CANCEL_GRACE, 1)
            } else {
                (DEADLINE_GRACE, 0)
            };
            let budget = std::mem::replace(
                &mut self.context.budget,
                Budget::of_work(grace, Cancel::default()),
            );
            is_valid = repair(&mut solution, sweeps, &Team::default(), &mut self.context);
            self.context.budget = budget;
        }
        if is_valid {
            self.shared.elite.submit(&solution, self.thread);
        }
    }
}
