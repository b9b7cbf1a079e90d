//! Fits a cooling of the whole plan into an allowance, with answers on the way.

use super::Optimiser;
use crate::puzzles::wrappers::optimise::cooling::{Cooling, Moment};
use crate::puzzles::wrappers::optimise::finish::finish;
use crate::puzzles::wrappers::optimise::model::Draft;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::solve::{Budget, Cancel};

/// The work allowed for mending a plan after the deadline, and after the user has asked to stop.
const DEADLINE_GRACE: u64 = 60_000;
const CANCEL_GRACE: u64 = 500_000;
/// A cooling offers a mended copy of itself when both so many rounds and so much work have passed.
const OFFER_ROUNDS: usize = 30;
const OFFER_WORK: f32 = 2e6;

impl<'a> Optimiser<'a> {
    pub(super) fn cool(&mut self, mut draft: Draft<'a>, allowance: u64, team: &Team) {
        let trials =
            allowance as f32 * TUNING.boosters.trials / draft.floor.boosters.len().max(1) as f32;
        let cooling = Cooling {
            trials: (trials as usize).clamp(TUNING.whole_plan.trials, 40),
            ..TUNING.whole_plan
        };
        let timer = self.tools.timer(allowance);
        let (mut previous, mut rounds) = (0.0, 0);
        // The round and the work from which the next offer is due. The first comes early.
        let mut due = (6, OFFER_WORK / 4.0);
        while let Some(progress) = timer.progress(&self.tools.budget).filter(|_| self.tools.spend())
        {
            // Finishing takes as long as two or three rounds.
            if progress * (1.0 + 2.2 / (rounds + 1) as f32) > 1.0 {
                break;
            }
            let work = progress * allowance as f32;
            if rounds >= due.0 && work >= due.1 && work + OFFER_WORK / 2.0 < allowance as f32 {
                self.conclude(draft.clone(), 1, team);
                due = (rounds + OFFER_ROUNDS, work + OFFER_WORK);
            }
            if !cooling.prepare(&mut draft, Moment { progress, previous }, &mut self.tools) {
                return;
            }
            team.search(&mut draft, &cooling, progress, &mut self.tools);
            (previous, rounds) = (progress, rounds + 1);
        }
        self.conclude(draft, 3, team);
    }

    /// Finishes a draft and enters it, on a little borrowed time if the budget runs out first.
    fn conclude(&mut self, mut draft: Draft, sweeps: usize, team: &Team) {
        let mut is_finished =
            self.tools.spend() && finish(&mut draft, sweeps, team, &mut self.tools);
        if !is_finished && !self.tools.spend() {
            let (grace, sweeps) = if self.tools.budget.is_cancelled() {
                (CANCEL_GRACE, 1)
            } else {
                (DEADLINE_GRACE, 0)
            };
            let budget = std::mem::replace(
                &mut self.tools.budget,
                Budget::of_work(grace, Cancel::default()),
            );
            is_finished = finish(&mut draft, sweeps, &Team::default(), &mut self.tools);
            self.tools.budget = budget;
        }
        if is_finished {
            self.shared.elite.enter(&draft, self.thread);
        }
    }
}
