//! Divides the budget: one cooling for all the threads, or a race of starts that each makes alone.

use super::Optimiser;
use crate::puzzles::wrappers::optimise::model::{Cover, Draft};
use crate::puzzles::wrappers::optimise::pacing::remaining;
use crate::puzzles::wrappers::optimise::start::{Sketch, sketch};
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

#[derive(Clone, Copy)]
pub(crate) struct Race {
    /// The work for each start.
    allowance: u64,
    /// The share of the budget for them all.
    share: f32,
}

impl<'a> Optimiser<'a> {
    /// Calls a race if the budget pays for one, and otherwise cools one plan with the team.
    pub(crate) fn lead(&mut self, kept: Option<Draft<'a>>) {
        let (team, shares) = (&self.shared.team, &TUNING.budget);
        let left = remaining(&self.tools.budget) as f32;
        let floor = self.blank.floor;
        let full_run = shares.full_work(floor.squares.len(), floor.allows_clones());
        let runs = left * shares.race_share / full_run;
        if runs >= 3.0 {
            // A larger budget buys longer runs as well as more of them.
            let allowance = (full_run * (runs / 3.0).powf(0.3)) as u64;
            let share = if kept.is_some() { shares.rerun_race_share } else { shares.race_share };
            self.shared.race.get_or_init(|| Race { allowance, share });
            team.dismiss();
            return kept
                .into_iter()
                .for_each(|draft| self.cool(draft, allowance, &Team::default()));
        }
        let allowance = (left * shares.cooling_share.max(1.0 - runs)) as u64;
        if let Some(draft) = kept {
            return self.cool(draft, allowance, team);
        }
        self.start(allowance, team, |blank, work, tools| team.sketch(blank, work, tools));
    }

    /// Makes one start after another. They differ by a few per cent, which cooling does not undo.
    pub(crate) fn race(&mut self) {
        let Some(&Race { allowance, share }) = self.shared.race.get() else { return };
        let reserve = ((1.0 - share) * self.tools.budget.size() as f32) as u64;
        let mut is_varied = false;
        while self.tools.spend() && remaining(&self.tools.budget) > reserve + allowance / 2 {
            self.start(allowance, &Team::default(), |blank, work, tools| {
                sketch(blank, work, is_varied, tools)
            });
            is_varied = true;
        }
    }

    fn start(
        &mut self,
        allowance: u64,
        team: &Team,
        sketch: impl FnOnce(&Cover, u64, &mut Tools) -> Option<Sketch>,
    ) {
        let (before, shares) = (remaining(&self.tools.budget), &TUNING.budget);
        let share = if team.has_helpers() { shares.team_sketch_share } else { shares.sketch_share };
        let Some(sketch) = sketch(&self.blank, (allowance as f32 * share) as u64, &mut self.tools)
        else {
            return;
        };
        let used = before.saturating_sub(remaining(&self.tools.budget));
        self.cool(self.draft(sketch.plan, sketch.reach), allowance.saturating_sub(used), team);
    }
}
