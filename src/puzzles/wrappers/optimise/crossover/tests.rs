use super::recombine;
use crate::puzzles::wrappers::Mine;
use crate::puzzles::wrappers::action::write_routes;
use crate::puzzles::wrappers::optimise::model::{Grid, Solution, export, import, soft_makespan};
use crate::puzzles::wrappers::optimise::moves::make_feasible;
use crate::puzzles::wrappers::optimise::phases::lns::rebuild;
use crate::puzzles::wrappers::optimise::repair::repair;
use crate::puzzles::wrappers::optimise::testing::{
    context, empty_coverage, generated, initial_solution, true_cost,
};
use crate::puzzles::wrappers::optimise::threads::Team;
use crate::puzzles::wrappers::parse::parse;
use crate::solve::{Puzzle, Score};

/// The judge's time for the crossover of two valid answers, in either order.
fn time_of_crossover(mine: &Mine, answers: [&str; 2]) -> u64 {
    let grid = Grid::new(mine);
    let mut context = context(&grid, 0);
    let parents = answers.map(|answer| {
        mine.judge(answer).unwrap();
        let (plan, _) = import(mine, &grid, answer, &mut context.paths, &mut context.rng).unwrap();
        let mut solution = Solution::new(plan, empty_coverage(&grid));
        assert!(make_feasible(&mut solution, &mut context));
        solution
    });
    let times = [(0, 1), (1, 0)].map(|(old, new)| {
        let mut child = parents[new].clone();
        recombine(&mut child, &parents[old].plan, &parents[old].schedule, &mut context);
        let (routes, time) = export(&child.plan, &grid, &child.coverage.reach.shape).unwrap();
        assert_eq!(mine.judge(&write_routes(&routes)), Ok(Score::Cost(time)));
        time
    });
    assert_eq!(times[0], times[1]);
    times[0]
}

#[test]
fn each_parent_gives_the_part_in_which_it_is_quicker() {
    let corridor = parse("(0,0),(10,0),(10,1),(0,1)#(0,0)##", "").unwrap();
    assert_eq!(time_of_crossover(&corridor, ["DDEQDDDDDD", "DDDDDDQEDD"]), 8);
}

#[test]
fn a_square_that_the_parents_cover_at_different_times_stays_covered() {
    // Each parent enters the recess once: one at the start, and one on its way back.
    let outline = "(0,0),(7,0),(7,1),(4,1),(4,4),(3,4),(3,1),(0,1)";
    let mine = parse(&format!("{outline}#(3,0)##"), "").unwrap();
    assert_eq!(time_of_crossover(&mine, ["WWWSSSDDAAAAA", "DDAAWWWSSSAAA"]), 13);
}

#[test]
fn wheels_are_not_used_without_the_detour_that_collects_them() {
    let outline = "(0,0),(40,0),(40,1),(3,1),(3,2),(2,2),(2,1),(0,1)";
    let mine = parse(&format!("{outline}#(0,0)##F(2,1)"), "").unwrap();
    let with_wheels = format!("DDWSDDF{}", "D".repeat(17));
    assert_eq!(time_of_crossover(&mine, [&with_wheels, &"D".repeat(38)]), 24);
}

#[test]
fn a_crossover_covers_every_square_and_often_beats_both_parents() {
    let (mut trials, mut gains) = (0, 0);
    for (seed, purchases) in (0..).zip(["", "BFFLR", "CC", "BBFLRCC"]) {
        let mine = generated(seed, 50, purchases);
        let grid = Grid::new(&mine);
        let mut context = context(&grid, seed);
        let mut old = initial_solution(&grid, &mut context);
        assert!(repair(&mut old, 1, &Team::default(), &mut context));
        for _ in 0..12 {
            let mut new = old.clone();
            if rebuild(&mut new, &mut context).is_none() {
                continue;
            }
            let cost = |solution: &Solution| soft_makespan(&solution.schedule.finishes);
            let better_parent = cost(&old).min(cost(&new));
            recombine(&mut new, &old.plan, &old.schedule, &mut context);
            true_cost(&new);
            assert!(new.coverage.uncovered().is_empty(), "seed {seed}");
            assert!(repair(&mut new, 0, &Team::default(), &mut context));
            let (routes, time) = export(&new.plan, &grid, &new.coverage.reach.shape).unwrap();
            assert_eq!(mine.judge(&write_routes(&routes)), Ok(Score::Cost(time)), "seed {seed}");
            assert!(cost(&new) <= better_parent || purchases.contains('C'), "seed {seed}");
            (trials, gains) = (trials + 1, gains + usize::from(cost(&new) < better_parent));
            old = new;
        }
    }
    assert!(4 * gains >= trials && trials > 40, "{gains} of {trials}");
}
