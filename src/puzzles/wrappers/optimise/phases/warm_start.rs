//! Takes up the answer that an earlier run or another program left.

use std::sync::Arc;

use super::Optimiser;
use crate::puzzles::wrappers::Mine;
use crate::puzzles::wrappers::optimise::finish::finish;
use crate::puzzles::wrappers::optimise::model::{Draft, Reach, import};
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl<'a> Optimiser<'a> {
    /// Enters the kept answer as a plan, and returns that if it is a better bet than a new sketch.
    pub(crate) fn warm_start(&mut self, mine: &Mine) -> Option<Draft<'a>> {
        let floor = self.blank.floor;
        // An answer this long is worse than any that a run finds at once.
        let kept =
            self.thread.best().filter(|kept| kept.text.len() < 4 * floor.squares.len() + 10_000)?;
        let (plan, shape) =
            import(mine, floor, &kept.text, &mut self.tools.paths, &mut self.tools.rng)?;
        let mut draft = self.draft(plan, Arc::new(Reach::new(floor, shape)));
        finish(&mut draft, 0, &Team::default(), &mut self.tools).then_some(())?;
        self.shared.elite.enter(&draft, self.thread);
        self.is_worth_cooling(&draft).then_some(draft)
    }

    /// Cooling cannot change the arms, and does not give a rough plan the shape that a tour would.
    fn is_worth_cooling(&mut self, draft: &Draft) -> bool {
        let route = &draft.plan.routes[0];
        let mut sample: Vec<_> = route[route.len() / 4..].iter().copied().take(1500).collect();
        let before = sample.len() as f32;
        draft.clone().polish(&mut sample, 0, false, &TUNING.reroute.sweep, &mut self.tools);
        let is_smooth = sample.len() as f32 > before * (1.0 - TUNING.budget.rough);
        draft.cover.reach.shape.is_in_line() && is_smooth
    }
}
