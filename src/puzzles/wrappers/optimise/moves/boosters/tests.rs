use super::{make_feasible, place_boosts, remove_unused, replace_by_walking};
use crate::puzzles::wrappers::optimise::model::{Act, Grid, Mode, Plan, Solution, Step};
use crate::puzzles::wrappers::optimise::testing::{context, empty_coverage, true_cost};
use crate::puzzles::wrappers::parse::parse;

/// A corridor, with wheels and a drill bought.
fn corridor() -> Grid {
    Grid::new(&parse("(0,0),(150,0),(150,1),(0,1)#(0,0)##", "FL").unwrap())
}

/// The `first` acts, then a walk of 148 squares.
fn walk<'a>(grid: &'a Grid, first: &[Act]) -> Solution<'a> {
    let mut route = vec![Step::appear(grid.start)];
    for &act in first.iter().chain(&[Act::Move(0); 148]) {
        route.push(route[route.len() - 1].then(act, grid));
    }
    let mut solution = Solution::new(Plan { routes: vec![route] }, empty_coverage(grid));
    solution.coverage.min_penalty = 10.0;
    assert!(make_feasible(&mut solution, &mut context(grid, 0)));
    solution
}

#[test]
fn wheels_on_a_straight_save_all_they_can_and_can_be_walked_again() {
    let grid = corridor();
    let (mut solution, mut context) = (walk(&grid, &[]), context(&grid, 0));
    place_boosts(&mut solution, Mode::Wheels, 4, &mut context);
    assert_eq!(true_cost(&solution), 148.0 - 50.0 + 1.0);
    let begin = solution.plan.places_of(Act::BeginBoost(Mode::Wheels))[0];
    replace_by_walking(&mut solution, begin, &mut context);
    assert_eq!(true_cost(&solution), 148.0);
}

#[test]
fn a_drill_that_cuts_nothing_is_removed() {
    let grid = corridor();
    let mut solution = walk(&grid, &[Act::BeginBoost(Mode::Drill), Act::EndBoost]);
    assert_eq!(true_cost(&solution), 149.0);
    remove_unused(&mut solution, &mut context(&grid, 0));
    assert_eq!(true_cost(&solution), 148.0);
}

#[test]
fn wheels_go_to_whoever_is_last_by_then() {
    let grid = Grid::new(&parse("(0,0),(601,0),(601,1),(0,1)#(300,0)##X(300,0)", "CFFFF").unwrap());
    let route = |first: &[Act], way| {
        let mut route = vec![Step::appear(grid.start)];
        for &act in first.iter().chain(&[Act::Move(way); 300]) {
            route.push(route[route.len() - 1].then(act, &grid));
        }
        route
    };
    let routes = vec![route(&[Act::Spawn(1)], 0), route(&[], 2)];
    let (mut solution, mut context) =
        (Solution::new(Plan { routes }, empty_coverage(&grid)), context(&grid, 0));
    (solution.coverage.min_penalty, solution.prices.stiffness) = (10.0, 30.0);
    assert!(make_feasible(&mut solution, &mut context));
    place_boosts(&mut solution, Mode::Wheels, 4, &mut context);
    let boosts = solution.plan.places_of(Act::BeginBoost(Mode::Wheels));
    assert_eq!(boosts.iter().map(|place| place.0).collect::<Vec<_>>(), [0, 0, 1, 1]);
}
