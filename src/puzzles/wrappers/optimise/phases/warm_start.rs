//! Starts from the stored answer of an earlier run or of another program.

use std::sync::Arc;

use super::optimiser::Optimiser;
use crate::puzzles::wrappers::greedy;
use crate::puzzles::wrappers::map::Mine;
use crate::puzzles::wrappers::optimise::model::{Reach, Solution, import};
use crate::puzzles::wrappers::optimise::repair::repair;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// How far the stored answer has been optimised.
pub(crate) enum Stored<'a> {
    /// There is none, it is not locally optimal, or its arms are not in line.
    Rough,
    /// It is locally optimal, but little better than the greedy answer. In an open room its
    /// parallel passes may beat any new plan, so it is annealed as one more start.
    Regular(Box<Solution<'a>>),
    /// Large neighbourhood search can go on from it.
    Optimised,
}

impl<'a> Optimiser<'a> {
    /// Imports the stored answer, and assesses it.
    pub(crate) fn warm_start(&mut self, mine: &Mine) -> Stored<'a> {
        let Some(solution) = self.import_stored(mine) else { return Stored::Rough };
        self.shared.stored.submit(&solution, self.thread);
        if !self.is_locally_optimised(&solution) {
            Stored::Rough
        } else if self.beats_greedy(&solution, mine) {
            Stored::Optimised
        } else {
            // With a `Reach` of its own, the result counts as a start and not as the stored answer.
            let reach = Reach::new(solution.grid, solution.coverage.reach.shape.clone());
            Stored::Regular(self.solution(solution.plan, Arc::new(reach)).into())
        }
    }

    /// Whether there is a stored answer, and every start so far is slower by more than `factor`.
    pub(super) fn stored_leads_by(&self, factor: f64) -> bool {
        let Some(stored) = self.shared.stored.best() else { return false };
        // Another thread may have made the stored answer the elite already.
        let best_start = self.shared.elite.best().filter(|best| !best.has_same_origin(&stored));
        let limit = f64::from(stored.schedule.time()) * factor;
        best_start.is_none_or(|start| f64::from(start.schedule.time()) > limit)
    }

    /// Goes on from the stored answer, unless a start is close enough to overtake it.
    pub(crate) fn choose_stored_or_start(&mut self) {
        let leads = self.stored_leads_by(TUNING.budget.start_handicap);
        if let Some(stored) = self.shared.stored.best().filter(|_| leads) {
            self.shared.elite.submit(&stored.restore(&self.empty_coverage), self.thread);
        }
    }

    fn import_stored(&mut self, mine: &Mine) -> Option<Solution<'a>> {
        let grid = self.empty_coverage.grid;
        // A longer answer is worse than the greedy one, and not worth importing.
        let stored = self
            .thread
            .best()
            .filter(|stored| stored.text.len() < 4 * grid.squares.len() + 10_000)?;
        let (plan, shape) =
            import(mine, grid, &stored.text, &mut self.context.paths, &mut self.context.rng)?;
        let mut solution = self.solution(plan, Arc::new(Reach::new(grid, shape)));
        repair(&mut solution, 0, &Team::default(), &mut self.context).then_some(solution)
    }

    /// The search cannot change the arm shape or the large-scale order of a route. So a solution
    /// qualifies only if its arms are in line and a sample of its steps is already locally
    /// optimised.
    fn is_locally_optimised(&mut self, solution: &Solution) -> bool {
        let route = &solution.plan.routes[0];
        let mut sample: Vec<_> = route[route.len() / 4..].iter().copied().take(1500).collect();
        let before = sample.len() as f32;
        solution.clone().reroute_steps(
            &mut sample,
            0,
            false,
            &TUNING.reroute.sweep,
            &mut self.context,
        );
        let is_smooth = sample.len() as f32 > before * (1.0 - TUNING.budget.max_sweep_gain);
        solution.coverage.reach.shape.is_in_line() && is_smooth
    }

    fn beats_greedy(&mut self, solution: &Solution, mine: &Mine) -> bool {
        let limit = f64::from(solution.schedule.time()) * TUNING.budget.lead_over_greedy;
        greedy::steps(mine, &mut self.context.budget).is_some_and(|steps| steps as f64 > limit)
    }
}
