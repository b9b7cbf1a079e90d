//! Lets a worker that waits at a spawn point for a clone take on work.
//!
//! A relink move cuts a route only at a move or a turn. A worker that appears on a spawn point and
//! waits there has neither, so no move could give it a loop to wrap in the meantime.

use crate::puzzles::wrappers::optimise::model::{Act, Mode, Solution};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Inserts a turn and a turn back before each such spawn. They take only time that is spent waiting,
/// and the next sweep removes them.
pub(crate) fn open_waits(solution: &mut Solution) {
    let spawns = solution.plan.places_where(|act| matches!(act, Act::Spawn(_)));
    for (worker, at) in spawns.into_iter().rev() {
        let route = &solution.plan.routes[worker];
        let (Act::Spawn(child), before) = (route[at].act, route[at - 1]) else { continue };
        let wait = solution.schedule.spawns[usize::from(child) - 1].lateness;
        let is_idle = wait >= TUNING.balance.least_useful_wait && !before.is_plain();
        let is_movable =
            solution.movable(worker).contains(&at) && solution.is_in_region(before.cell());
        if is_idle && is_movable && before.mode == Mode::Walk {
            let turned = before.then(Act::Turn(1), solution.grid);
            let steps = [turned, turned.then(Act::Turn(3), solution.grid)];
            steps.iter().for_each(|&step| solution.coverage.add(step));
            solution.plan.routes[worker].splice(at..at, steps);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzles::wrappers::map::Booster;
    use crate::puzzles::wrappers::optimise::model::{Grid, Plan, Step, extend};
    use crate::puzzles::wrappers::optimise::moves::make_feasible;
    use crate::puzzles::wrappers::optimise::testing::{context, empty_coverage, true_cost};
    use crate::puzzles::wrappers::parse::parse;

    #[test]
    fn only_a_spawn_that_waits_gets_steps_and_they_delay_nobody() {
        let task = "(0,0),(60,0),(60,1),(0,1)#(0,0)##X(0,0);C(40,0)";
        let grid = Grid::new(&parse(task, "C").unwrap());
        let mut routes = vec![vec![Step::appear(grid.start)]; 3];
        extend(&mut routes[0], [Act::Spawn(1), Act::Spawn(2)], &grid);
        let fetch = [Act::Move(0); 40].into_iter().chain([Act::Collect(Booster::Clone)]);
        extend(&mut routes[1], fetch, &grid);
        let mut solution = Solution::new(Plan { routes }, empty_coverage(&grid));
        assert!(make_feasible(&mut solution, &mut context(&grid, 0)));
        let (finishes, cost) = (solution.schedule.finishes.clone(), true_cost(&solution));

        open_waits(&mut solution);
        let is_plain: Vec<_> = solution.plan.routes[0].iter().map(|step| step.is_plain()).collect();
        assert_eq!(is_plain, [false, false, true, true, false]);
        assert!(make_feasible(&mut solution, &mut context(&grid, 0)));
        assert_eq!((&solution.schedule.finishes, true_cost(&solution)), (&finishes, cost + 2.0));
    }
}
