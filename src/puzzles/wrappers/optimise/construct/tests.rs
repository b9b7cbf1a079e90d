use super::evaluator::{Checkpoint, Evaluator, Event, Origin};
use super::initial_plan;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Grid, Mode, Plan, Schedule, Step};
use crate::puzzles::wrappers::optimise::testing::{context, empty_coverage, generated};
use crate::puzzles::wrappers::parse::parse;
use crate::solve::{Budget, Cancel};

/// Debug builds also check each move's incrementally computed checkpoints against a recount.
fn constructed(grid: &Grid, seed: u64) -> Plan {
    let mut context = context(grid, seed);
    context.budget = Budget::of_work(100_000, Cancel::default());
    initial_plan(&empty_coverage(grid), 20_000, false, &mut context).unwrap().plan
}

fn checkpoints(events: &[(Event, u32)]) -> Vec<Checkpoint> {
    events
        .iter()
        .map(|&(event, at)| Checkpoint { event, index: at, distance: at, load: at })
        .collect()
}

/// Each unit of load takes one more step without an arm than with it.
fn evaluator(workers: usize) -> Evaluator {
    let origin = |worker| Origin { worker, step: Step::appear(0), beacon: None };
    Evaluator::new((0..workers).map(origin).collect(), vec![0.0; workers], vec![1.0, 0.0], 0, 0)
}

#[test]
fn a_tunnel_is_planned_only_if_a_drill_is_there_in_time() {
    // Three dead ends side by side, and the start at the far end of the first.
    let comb = "(0,0),(60,0),(60,1),(1,1),(1,2),(60,2),(60,3),(1,3),(1,4),(60,4),(60,5),(0,5)";
    for (boosters, bought, tunnels) in [("", "", 0), ("", "L", 1), ("L(30,0)", "", 1)] {
        let grid = Grid::new(&parse(&format!("{comb}#(59,0)##{boosters}"), bought).unwrap());
        let plan = constructed(&grid, 0);
        assert_eq!(
            plan.places_of(Act::BeginBoost(Mode::Drill)).len(),
            tunnels,
            "{boosters}{bought}"
        );
        assert_eq!(Schedule::of(&plan, &grid, 1).map(|schedule| schedule.waited), Ok(0));
    }
}

#[test]
fn an_initial_plan_collects_each_booster_once_and_before_it_is_needed() {
    for seed in 0..6 {
        let grid = Grid::new(&generated(seed, 60, ["", "CC", "BCL"][seed as usize % 3]));
        let plan = constructed(&grid, seed);
        for &(booster, cell) in &grid.boosters {
            let collects = |step: &Step| step.act == Act::Collect(booster) && step.cell() == cell;
            assert!(plan.steps().filter(collects).count() <= 1, "seed {seed}");
        }
        assert!(Schedule::of(&plan, &grid, 1).is_ok(), "seed {seed}");
    }
}

#[test]
fn an_early_arm_saves_time_and_one_too_many_is_refused() {
    let arm = Event::Pickup(Booster::Arm);
    let total = |events: &[_]| {
        let checkpoints = checkpoints(events);
        evaluator(1).of(|_| &checkpoints).map(|evaluation| evaluation.total)
    };
    let [early, late] = [10, 90].map(|at| total(&[(arm, at), (Event::End, 100)]).unwrap());
    assert!((early / late - 110.0 / 190.0).abs() < 1e-4, "{early} {late}");
    assert_eq!(total(&[(arm, 1), (arm, 2), (Event::End, 3)]), None);
}

#[test]
fn a_drill_serves_its_own_worker_at_once_and_another_later() {
    let (drill, end) = (Event::Pickup(Booster::Drill), (Event::End, 400));
    let unserved = |first: &[_], second: &[_]| {
        let routes = [checkpoints(first), checkpoints(second)];
        evaluator(2).of(|route| &routes[route]).unwrap().unserved
    };
    assert_eq!(unserved(&[(drill, 50), (Event::Tunnel, 51), end], &[end]), 0);
    assert_eq!(unserved(&[(Event::Tunnel, 49), (drill, 50), end], &[end]), 1);
    assert_eq!(unserved(&[(drill, 50), end], &[(Event::Tunnel, 51), end]), 1);
    assert_eq!(
        unserved(&[(drill, 50), end], &[(Event::Tunnel, 200), (Event::Tunnel, 300), end]),
        1
    );
}

#[test]
fn a_lone_worker_leaves_dead_ends_by_a_beacon_at_their_fork() {
    let comb = "(0,0),(60,0),(60,1),(1,1),(1,5),(60,5),(60,6),(1,6),(1,10),(60,10),(60,11),(0,11)";
    let [without, with] = ["", "R(0,5)"].map(|teleport| {
        let grid = Grid::new(&parse(&format!("{comb}#(0,0)##{teleport}"), "").unwrap());
        let plan = constructed(&grid, 0);
        (plan.places_of(Act::Jump).len(), Schedule::of(&plan, &grid, 1).unwrap().time())
    });
    assert!(with.0 == 2 && with.1 + 60 < without.1, "{with:?} {without:?}");
}

#[test]
fn an_excursion_needs_its_beacon_from_an_earlier_route() {
    let origins = [None, Some(0)].map(|beacon| Origin { worker: 0, step: Step::appear(0), beacon });
    let is_legal = |first: &[_], second: &[_]| {
        let routes = [checkpoints(first), checkpoints(second)];
        let mut evaluator = Evaluator::new(origins.into(), vec![0.0], vec![0.0], 0, 0);
        evaluator.of(|route| &routes[route]).is_some()
    };
    let (beacon, end) = ((Event::Beacon(0), 1), (Event::End, 9));
    assert!(is_legal(&[beacon, end], &[end]) && is_legal(&[end], &[(Event::End, 0)]));
    assert!(!is_legal(&[end], &[beacon, end]));
}

#[test]
fn no_beacon_is_planted_on_a_spawn_point() {
    let comb = "(0,0),(60,0),(60,1),(1,1),(1,5),(60,5),(60,6),(1,6),(1,10),(60,10),(60,11),(0,11)";
    let grid = Grid::new(&parse(&format!("{comb}#(0,0)##R(0,5);X(0,5)"), "").unwrap());
    assert_eq!(constructed(&grid, 0).places_of(Act::Beacon), []);
}

#[test]
fn wheels_that_are_collected_at_the_very_end_are_wasted() {
    let total = |at| {
        let checkpoints = checkpoints(&[(Event::Pickup(Booster::Wheels), at), (Event::End, 1000)]);
        evaluator(1).of(|_| &checkpoints).unwrap().total
    };
    assert!(total(10) == total(500) && total(999) > total(500) + 20.0);
}

#[test]
fn a_clone_serves_any_spawn_that_does_not_come_before_it() {
    let spawn =
        |child: u8, at| (Event::Fixed { act: Act::Spawn(child), route: 0, rank: child.into() }, at);
    let (clone, end) = (Event::Pickup(Booster::Clone), (Event::End, 100));
    let third_finish = |first: &[_], second: &[_]| {
        let routes = [checkpoints(first), checkpoints(second), checkpoints(&[end])];
        let origins = (0..3).map(|worker| Origin { worker, step: Step::appear(0), beacon: None });
        let mut evaluator = Evaluator::new(origins.collect(), vec![0.0; 3], vec![0.0], 0, 1);
        evaluator.of(|route| &routes[route]).map(|_| evaluator.finish(2))
    };
    let own = third_finish(&[spawn(1, 0), (clone, 50), spawn(2, 50), end], &[end]);
    assert!(own.is_some());
    assert_eq!(third_finish(&[spawn(1, 0), spawn(2, 10), end], &[(clone, 50), end]), own);
    assert_eq!(third_finish(&[spawn(1, 0), spawn(2, 10), (clone, 50), end], &[end]), None);
}
