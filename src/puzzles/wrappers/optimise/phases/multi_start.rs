//! Chooses between one long annealing run on all threads and a multi-start, in which each thread
//! makes shorter independent runs.

use super::beam;
use super::optimiser::Optimiser;
use super::warm_start::Stored;
use crate::puzzles::wrappers::optimise::construct::{InitialPlan, initial_plan};
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::Coverage;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::timer::remaining;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl<'a> Optimiser<'a> {
    /// Announces a multi-start if the budget pays for three starts. Otherwise anneals one new plan
    /// with the helpers, unless the stored answer is optimised already.
    pub(crate) fn lead(&mut self, stored: Stored<'a>) {
        let (team, shares) = (&self.shared.team, &TUNING.budget);
        let full_run = shares.full_work(self.empty_coverage.grid.squares.len());
        let is_optimised = matches!(stored, Stored::Optimised);
        if let Stored::Regular(solution) = stored {
            let share = remaining(&self.context.budget) as f32 * shares.regular_share;
            self.anneal(*solution, full_run.min(share) as u64, team);
        }
        let left = remaining(&self.context.budget) as f32;
        let runs = left * shares.multi_start_share / full_run;
        if runs >= 3.0 {
            // A larger budget buys longer runs as well as more of them.
            self.shared.start_allowance.get_or_init(|| (full_run * (runs / 3.0).powf(0.3)) as u64);
        } else if !is_optimised {
            let share = if beam::suits(self.empty_coverage.grid) {
                TUNING.beam.annealing_share
            } else {
                shares.annealing_share.max(1.0 - runs)
            };
            let allowance = (left * share) as u64;
            self.start(allowance, team, |empty_coverage, work, context| {
                team.initial_plan(empty_coverage, work, context)
            });
        }
    }

    /// Makes one start, and more until the multi-start's share of what is left now is used. Initial
    /// plans differ by a few per cent, and annealing does not remove that difference.
    pub(crate) fn multi_start(&mut self) {
        let Some(&allowance) = self.shared.start_allowance.get() else { return };
        let (left, mut is_varied) = (remaining(&self.context.budget), false);
        while self.context.spend() {
            self.start(allowance, &Team::default(), |empty_coverage, work, context| {
                initial_plan(empty_coverage, work, is_varied, context)
            });
            is_varied = true;
            let reserve = ((1.0 - self.multi_start_share()) * left as f32) as u64;
            if remaining(&self.context.budget) <= reserve + allowance / 2 {
                break;
            }
        }
    }

    fn multi_start_share(&self) -> f32 {
        let shares = &TUNING.budget;
        if self.stored_leads_by(shares.far_behind) {
            shares.rerun_multi_start_share
        } else {
            shares.multi_start_share
        }
    }

    fn start(
        &mut self,
        allowance: u64,
        team: &Team,
        initial_plan: impl FnOnce(&Coverage, u64, &mut Context) -> Option<InitialPlan>,
    ) {
        let (before, shares) = (remaining(&self.context.budget), &TUNING.budget);
        let share = if team.has_helpers() {
            shares.team_construction_share
        } else {
            shares.construction_share
        };
        let Some(initial_plan) = initial_plan(
            &self.empty_coverage,
            (allowance as f32 * share) as u64,
            &mut self.context,
        ) else {
            return;
        };
        let used = before.saturating_sub(remaining(&self.context.budget));
        self.anneal(
            self.solution(initial_plan.plan, initial_plan.reach),
            allowance.saturating_sub(used),
            team,
        );
    }
}
