use super::{Act, Grid, Plan, Prices, Route, Schedule, Shape, Step, export};
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::parse::parse;

/// A corridor that starts on its spawn point, with a clone bought.
fn corridor() -> Grid {
    Grid::new(&parse("(0,0),(60,0),(60,1),(0,1)#(0,0)##X(0,0);C(40,0)", "C").unwrap())
}

fn route(grid: &Grid, runs: &[(Act, usize)]) -> Route {
    let mut route = vec![Step::appear(grid.start)];
    for act in runs.iter().flat_map(|&(act, times)| std::iter::repeat_n(act, times)) {
        route.push(route[route.len() - 1].then(act, grid));
    }
    route
}

/// The first clone fetches the second, which the first worker spawns after so many turns.
fn hand_over(grid: &Grid, turns: usize) -> Plan {
    let first = [(Act::Spawn(1), 1), (Act::Turn(1), turns), (Act::Spawn(2), 1)];
    let second = [(Act::Move(0), 40), (Act::Collect(Booster::Clone), 1), (Act::Move(0), 19)];
    Plan { routes: [&first[..], &second, &[]].map(|runs| route(grid, runs)).into() }
}

#[test]
fn a_spawn_waits_for_the_clone_that_another_worker_collects() {
    let grid = corridor();
    for (turns, birth, lateness) in [(0, 43, 40), (50, 52, -10)] {
        let plan = hand_over(&grid, turns);
        let schedule = Schedule::of(&plan, &grid, 25).unwrap();
        assert_eq!((schedule.start_times[2], schedule.spawns[1].lateness), (birth, lateness));
        assert_eq!(export(&plan, &grid, &Shape::line(0)).unwrap().0[0].len() as i32, birth);
    }
}

#[test]
fn the_price_of_a_spawn_falls_on_the_later_of_parent_and_supplier() {
    let grid = corridor();
    let [fetcher_late, parent_late] = [0, 80].map(|turns| {
        let plan = hand_over(&grid, turns);
        let (mut prices, mut schedule) =
            (Prices::of(&plan), Schedule::of(&plan, &grid, 1).unwrap());
        schedule.finishes.fill(100);
        prices.update(&schedule);
        // Whichever is late, the very first step holds up all three workers.
        assert!((prices.stages[0][0] - 3.0).abs() < 1e-4, "{prices:?}");
        (prices.stages[0][1], prices.stages[1][0])
    });
    assert!(fetcher_late.0 < 0.5 && fetcher_late.1 > 2.5, "{fetcher_late:?}");
    assert!(parent_late.0 > 1.99 && parent_late.1 < 1.01, "{parent_late:?}");
}

#[test]
fn an_early_spawn_leaves_its_clone_to_the_one_that_comes_first_in_the_plan() {
    let outline = "(0,0),(60,0),(60,1),(0,1)";
    let grid = Grid::new(&parse(&format!("{outline}#(0,0)##X(0,0);C(5,0)"), "CC").unwrap());
    let fetch = [(Act::Move(0), 5), (Act::Collect(Booster::Clone), 1)];
    let routes = [
        route(&grid, &[(Act::Spawn(1), 1), (Act::Spawn(3), 1)]),
        route(&grid, &[(Act::Turn(1), 20), (Act::Spawn(2), 1)]),
        route(&grid, &fetch),
        route(&grid, &[]),
    ];
    let plan = Plan { routes: routes.into() };
    assert_eq!(Schedule::of(&plan, &grid, 1).unwrap().start_times, [0, 1, 22, 29]);
    assert_eq!(export(&plan, &grid, &Shape::line(0)).unwrap().0[0].len(), 29);
}

#[test]
fn predicted_delays_equal_those_of_the_longer_plan() {
    let grid = corridor();
    let schedule = |turns| Schedule::of(&hand_over(&grid, turns), &grid, 1).unwrap();
    // The first worker waits 40 steps at most. Its extra turns fit the wait, overrun it, or come late.
    for (turns, changed) in [(0, 30), (0, 100), (60, 70), (60, 10)] {
        let (before, after, mut delays) = (schedule(turns), schedule(changed), Vec::new());
        before.delays(&[((0, 1), changed as f32 - turns as f32)], &mut delays);
        let real = after.finishes.iter().zip(&before.finishes).map(|(new, old)| (new - old) as f32);
        assert_eq!(delays, real.collect::<Vec<_>>(), "{turns} to {changed} turns");
    }
}
