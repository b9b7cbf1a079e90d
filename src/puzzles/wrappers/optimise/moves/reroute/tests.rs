use super::Terms;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Draft, Floor, Plan, Step};
use crate::puzzles::wrappers::optimise::testing::{blank, generated, sketched, tools, true_cost};
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::puzzles::wrappers::parse::parse;

#[test]
fn the_predicted_change_is_the_true_one() {
    for seed in 0..8 {
        let mut mine = generated(seed, 40, "BB");
        // A boost's idle steps have a price that the true cost lacks.
        mine.boosters.retain(|&(booster, _)| booster != Booster::Drill);
        let floor = Floor::new(&mine);
        let mut tools = tools(&floor, seed);
        let mut draft = sketched(&floor, &mut tools);
        for noise in [0.0, 0.4, 0.0] {
            let (before, terms) = (true_cost(&draft), Terms { noise, ..TUNING.reroute.sweep });
            let mut route = draft.plan.routes[0].clone();
            draft.prices.stages[0].fill(1.0);
            let change = draft.polish(&mut route, 0, true, &terms, &mut tools);
            draft.plan.routes[0] = route;
            // An arm attached on the way may close a gap that the window did not number.
            let error = true_cost(&draft) - before - change;
            assert!((-3.0..0.05).contains(&error), "seed {seed}: {error}");
            assert!(noise > 0.0 || change < 0.2, "seed {seed}: {change}");
        }
    }
}

#[test]
fn a_wavering_walk_becomes_the_shortest_that_wraps_a_corridor() {
    let floor = Floor::new(&parse("(0,0),(12,0),(12,3),(0,3)#(0,1)##", "").unwrap());
    let mut route = vec![Step::appear(floor.start)];
    let wavers =
        [Act::Move(1), Act::Move(0), Act::Move(3), Act::Turn(1), Act::Turn(3), Act::Move(0)];
    for act in wavers.repeat(5) {
        route.push(route[route.len() - 1].then(act, &floor));
    }
    let mut draft = Draft::new(Plan { routes: vec![route] }, blank(&floor));
    draft.cover.base = 10.0;
    let mut tools = tools(&floor, 0);
    (0..4).for_each(|_| draft.sweep(&TUNING.reroute.wide, &mut tools));
    // Ten moves along it, and four steps for the two squares beside the start.
    assert_eq!(true_cost(&draft), 14.0);
}
