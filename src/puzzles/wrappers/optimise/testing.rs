//! Fixtures for the optimiser's tests.

use std::sync::Arc;

use super::construct::initial_plan;
use super::context::Context;
use super::model::{Coverage, Grid, Reach, Shape, Solution};
use super::moves::make_feasible;
use crate::base::Rng;
use crate::puzzles::wrappers::generate::generate;
use crate::puzzles::wrappers::map::Mine;
use crate::puzzles::wrappers::parse::parse;
use crate::solve::{Budget, Cancel};

pub(super) fn generated(seed: u64, size: usize, purchases: &str) -> Mine {
    parse(&generate(&mut Rng::new(seed), Some(size)).unwrap(), purchases).unwrap()
}

pub(super) fn context(grid: &Grid, seed: u64) -> Context<'_> {
    Context::new(grid, Budget::of_work(u64::MAX, Cancel::default()), Rng::new(seed))
}

pub(super) fn empty_coverage(grid: &Grid) -> Coverage<'_> {
    Coverage::new(grid, Arc::new(Reach::new(grid, Shape::line(0))))
}

/// An initial plan with random penalties.
pub(super) fn initial_solution<'a>(grid: &'a Grid, context: &mut Context) -> Solution<'a> {
    let mut coverage = empty_coverage(grid);
    let initial_plan = initial_plan(&coverage, 5_000, true, context).unwrap();
    coverage.reach = initial_plan.reach;
    coverage.penalties.fill_with(|| 0.3 + context.rng.unit());
    let mut solution = Solution::new(initial_plan.plan, coverage);
    assert!(make_feasible(&mut solution, context));
    solution
}

/// The objective for a single worker, recomputed from scratch: the steps that take time plus the
/// penalties of uncovered squares. It also checks that each step follows from the one before.
pub(super) fn true_cost(solution: &Solution) -> f32 {
    for pair in solution.plan.routes.iter().flat_map(|route| route.windows(2)) {
        assert!(pair[1].follows(pair[0], solution.grid), "{pair:?}");
    }
    let mut coverage = Solution::new(solution.plan.clone(), solution.coverage.clone()).coverage;
    let uncovered = coverage.uncovered();
    assert_eq!(
        uncovered,
        solution.coverage.clone().uncovered(),
        "the coverage differs from a recount"
    );
    let steps = solution.plan.steps().filter(|step| step.act.takes_time()).count();
    steps as f32 + uncovered.iter().map(|&square| coverage.penalty(square)).sum::<f32>()
}
