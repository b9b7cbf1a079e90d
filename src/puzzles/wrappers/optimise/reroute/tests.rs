use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Grid, Plan, Solution, Step};
use crate::puzzles::wrappers::optimise::testing::{
    context, empty_coverage, generated, initial_solution, true_cost,
};
use crate::puzzles::wrappers::optimise::tuning::{RerouteParams, TUNING};
use crate::puzzles::wrappers::parse::parse;

#[test]
fn the_predicted_change_is_the_true_one() {
    for seed in 0..8 {
        let mut mine = generated(seed, 40, "BB");
        // A boost's idle steps have a price that the true cost lacks.
        mine.boosters.retain(|&(booster, _)| booster != Booster::Drill);
        let grid = Grid::new(&mine);
        let mut context = context(&grid, seed);
        let mut solution = initial_solution(&grid, &mut context);
        for noise in [0.0, 0.4, 0.0] {
            let (before, params) =
                (true_cost(&solution), RerouteParams { noise, ..TUNING.reroute.sweep });
            let mut route = solution.plan.routes[0].clone();
            solution.prices.stages[0].fill(1.0);
            let change = solution.reroute_steps(&mut route, 0, true, &params, &mut context);
            solution.plan.routes[0] = route;
            // An arm attached on the way may cover a square that the window did not number.
            let error = true_cost(&solution) - before - change;
            assert!((-3.0..0.05).contains(&error), "seed {seed}: {error}");
            assert!(noise > 0.0 || change < 0.2, "seed {seed}: {change}");
        }
    }
}

#[test]
fn a_wavering_walk_becomes_the_shortest_that_wraps_a_corridor() {
    let grid = Grid::new(&parse("(0,0),(12,0),(12,3),(0,3)#(0,1)##", "").unwrap());
    let mut route = vec![Step::appear(grid.start)];
    let wavers =
        [Act::Move(1), Act::Move(0), Act::Move(3), Act::Turn(1), Act::Turn(3), Act::Move(0)];
    for act in wavers.repeat(5) {
        route.push(route[route.len() - 1].then(act, &grid));
    }
    let mut solution = Solution::new(Plan { routes: vec![route] }, empty_coverage(&grid));
    solution.coverage.min_penalty = 10.0;
    let mut context = context(&grid, 0);
    (0..4).for_each(|_| solution.sweep(&TUNING.reroute.wide, &mut context));
    // Ten moves along it, and four steps for the two squares beside the start.
    assert_eq!(true_cost(&solution), 14.0);
}
