//! Starts from the stored answer of an earlier run or of another program.

use std::sync::Arc;

use super::optimiser::Optimiser;
use crate::puzzles::wrappers::map::Mine;
use crate::puzzles::wrappers::optimise::model::{Reach, Solution, import};
use crate::puzzles::wrappers::optimise::repair::repair;
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl<'a> Optimiser<'a> {
    /// Imports the stored answer as the elite solution. Returns it if annealing it further is
    /// likely to beat a new initial plan.
    pub(crate) fn warm_start(&mut self, mine: &Mine) -> Option<Solution<'a>> {
        let grid = self.empty_coverage.grid;
        // A longer answer is worse than the greedy one, and not worth importing.
        let stored = self
            .thread
            .best()
            .filter(|stored| stored.text.len() < 4 * grid.squares.len() + 10_000)?;
        let (plan, shape) =
            import(mine, grid, &stored.text, &mut self.context.paths, &mut self.context.rng)?;
        let mut solution = self.solution(plan, Arc::new(Reach::new(grid, shape)));
        repair(&mut solution, 0, &Team::default(), &mut self.context).then_some(())?;
        self.shared.elite.submit(&solution, self.thread);
        self.is_worth_annealing(&solution).then_some(solution)
    }

    /// Annealing cannot change the arm shape or the large-scale order of a route. So a solution
    /// qualifies only if its arms are in line and a sample of its steps is already locally
    /// optimised.
    fn is_worth_annealing(&mut self, solution: &Solution) -> bool {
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
}
