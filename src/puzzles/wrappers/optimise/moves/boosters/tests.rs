use super::{make_feasible, place_boosts, rewalk, shed_unused};
use crate::puzzles::wrappers::optimise::model::{Act, Draft, Floor, Mode, Plan, Step};
use crate::puzzles::wrappers::optimise::testing::{blank, tools, true_cost};
use crate::puzzles::wrappers::parse::parse;

/// A corridor, with wheels and a drill bought.
fn corridor() -> Floor {
    Floor::new(&parse("(0,0),(150,0),(150,1),(0,1)#(0,0)##", "FL").unwrap())
}

/// The `first` acts, then a walk of 148 squares.
fn walk<'a>(floor: &'a Floor, first: &[Act]) -> Draft<'a> {
    let mut route = vec![Step::appear(floor.start)];
    for &act in first.iter().chain(&[Act::Move(0); 148]) {
        route.push(route[route.len() - 1].then(act, floor));
    }
    let mut draft = Draft::new(Plan { routes: vec![route] }, blank(floor));
    draft.cover.base = 10.0;
    assert!(make_feasible(&mut draft, &mut tools(floor, 0)));
    draft
}

#[test]
fn wheels_on_a_straight_save_all_they_can_and_can_be_walked_again() {
    let floor = corridor();
    let (mut draft, mut tools) = (walk(&floor, &[]), tools(&floor, 0));
    place_boosts(&mut draft, Mode::Wheels, 4, &mut tools);
    assert_eq!(true_cost(&draft), 148.0 - 50.0 + 1.0);
    let begin = draft.plan.places_of(Act::Begin(Mode::Wheels))[0];
    rewalk(&mut draft, begin, &mut tools);
    assert_eq!(true_cost(&draft), 148.0);
}

#[test]
fn a_drill_that_cuts_nothing_is_shed() {
    let floor = corridor();
    let mut draft = walk(&floor, &[Act::Begin(Mode::Drill), Act::Lapse]);
    assert_eq!(true_cost(&draft), 149.0);
    shed_unused(&mut draft, &mut tools(&floor, 0));
    assert_eq!(true_cost(&draft), 148.0);
}

#[test]
fn wheels_go_to_whoever_is_last_by_then() {
    let floor =
        Floor::new(&parse("(0,0),(601,0),(601,1),(0,1)#(300,0)##X(300,0)", "CFFFF").unwrap());
    let route = |first: &[Act], way| {
        let mut route = vec![Step::appear(floor.start)];
        for &act in first.iter().chain(&[Act::Move(way); 300]) {
            route.push(route[route.len() - 1].then(act, &floor));
        }
        route
    };
    let routes = vec![route(&[Act::Spawn(1)], 0), route(&[], 2)];
    let (mut draft, mut tools) = (Draft::new(Plan { routes }, blank(&floor)), tools(&floor, 0));
    (draft.cover.base, draft.prices.stiffness) = (10.0, 30.0);
    assert!(make_feasible(&mut draft, &mut tools));
    place_boosts(&mut draft, Mode::Wheels, 4, &mut tools);
    let boosts = draft.plan.places_of(Act::Begin(Mode::Wheels));
    assert_eq!(boosts.iter().map(|place| place.0).collect::<Vec<_>>(), [0, 0, 1, 1]);
}
