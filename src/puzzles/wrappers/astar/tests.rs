use super::*;
use crate::base::Rng;
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::generate::generate;
use crate::puzzles::wrappers::judge::{Fault, replay};
use crate::puzzles::wrappers::map::Point;
use crate::puzzles::wrappers::parse::parse;
use crate::solve::{Answer, Score, try_strategy};

const WORK: u64 = 1_000_000;

fn steps(answer: Option<Answer>) -> u64 {
    match answer.map(|answer| answer.score) {
        Some(Score::Cost(steps)) => steps,
        other => panic!("expected a cost, found {other:?}"),
    }
}

fn proved(task: &str, purchases: &str) -> u64 {
    let (ending, answer) = try_strategy(&parse(task, purchases).unwrap(), solve, None, 0, WORK);
    assert_eq!(ending, Ending::Proved, "{task} {purchases}");
    steps(answer)
}

/// Whether some extension of `route` by up to `more` actions is a valid answer.
fn brute_force(mine: &Mine, actions: &[Action], route: &mut Vec<Action>, more: u64) -> bool {
    match replay(mine, std::slice::from_ref(route), &mut ()) {
        Ok(_) => true,
        Err(Fault::Unwrapped { .. }) if more > 0 => actions.iter().any(|&action| {
            route.push(action);
            let found = brute_force(mine, actions, route, more - 1);
            route.pop();
            found
        }),
        Err(_) => false,
    }
}

#[test]
fn brute_force_finds_nothing_shorter_than_a_proof() {
    let mut actions = Action::MOVES.to_vec();
    actions.extend([Action::Clockwise, Action::Anticlockwise, Action::Wait]);
    actions.extend([Action::Wheels, Action::Drill]);
    actions.extend((0..25).map(|at| Action::Attach(Point::new(at % 5 - 2, at / 5 - 2))));
    let mut checked = 0;
    for seed in 0..28 {
        let task = generate(&mut Rng::new(seed), Some(4)).unwrap();
        let purchases = ["", "F", "B", "L"][seed as usize % 4];
        let mine = parse(&task, purchases).unwrap();
        let (ending, answer) = try_strategy(&mine, solve, None, 0, WORK / 20);
        let steps = steps(answer);
        if ending == Ending::Proved && steps <= 7 {
            checked += 1;
            let shorter = brute_force(&mine, &actions, &mut Vec::new(), steps - 1);
            assert!(!shorter, "{task} with {purchases:?} takes fewer than {steps}");
        }
    }
    assert!(checked >= 12, "only {checked} tasks were small enough");
}

#[test]
fn a_proof_uses_each_booster_that_helps() {
    let corridor = "(0,0),(11,0),(11,1),(0,1)#(0,0)##";
    assert_eq!(proved(corridor, ""), 9);
    assert_eq!(proved(&format!("{corridor}F(1,0)"), ""), 6);
    let from_the_middle = "(0,0),(13,0),(13,1),(0,1)#(6,0)##X(6,0)";
    assert_eq!(proved(from_the_middle, ""), 16);
    assert_eq!(proved(from_the_middle, "C"), 7);
    let fork = "(0,0),(13,0),(13,1),(7,1),(7,7),(6,7),(6,1),(0,1)#(6,0)##";
    assert!(proved(fork, "R") < proved(fork, ""));
    let hairpin = "(0,0),(5,0),(5,3),(0,3),(0,2),(4,2),(4,1),(0,1)#(2,0)##";
    assert!(proved(hairpin, "L") < proved(hairpin, ""));
}

#[test]
fn a_tenth_of_a_second_proves_a_small_room() {
    let mine = parse("(0,0),(6,0),(6,1),(8,1),(8,2),(6,2),(6,3),(0,3)#(0,0)##", "").unwrap();
    let prove = |mine: &Mine, thread: &mut SearchThread| {
        if try_proof(mine, thread) { Ending::Proved } else { Ending::GaveUp }
    };
    let (ending, optimal) = try_strategy(&mine, prove, None, 0, 1_000_000);
    assert_eq!((ending, steps(optimal.clone())), (Ending::Proved, 9));
    // With the optimum as its upper bound, the search ends without an answer of its own.
    assert_eq!(try_strategy(&mine, prove, optimal, 0, 1_000_000), (Ending::Proved, None));
}

#[test]
fn a_search_that_is_cut_short_claims_no_proof_and_keeps_to_its_share() {
    let mine = parse("(0,0),(11,0),(11,11),(0,11)#(0,0)##B(3,3);L(5,5)", "").unwrap();
    let prove = |mine: &Mine, thread: &mut SearchThread| {
        assert!(!try_proof(mine, thread));
        assert!(thread.budget.progress() < 0.11);
        Ending::GaveUp
    };
    try_strategy(&mine, prove, None, 0, 200_000);
}

#[test]
fn large_tasks_get_a_valid_answer_under_any_budget() {
    let (mut greedy_total, mut astar_total) = (0, 0);
    for seed in 0..6 {
        let mine = parse(&generate(&mut Rng::new(seed), Some(40)).unwrap(), "").unwrap();
        greedy_total += steps(try_strategy(&mine, greedy::solve, None, 0, WORK).1);
        for work in [0, 2000] {
            let (ending, answer) = try_strategy(&mine, solve, None, 0, work);
            assert!(ending == Ending::Stopped && answer.is_some());
        }
        astar_total += steps(try_strategy(&mine, solve, None, 0, 50_000).1);
    }
    assert!(astar_total < greedy_total, "{astar_total} against {greedy_total}");
}
