//! The `greedy` strategy: builds an answer in one pass, in time roughly linear in the area.

use super::crew::{Crew, Planning, QUICK_AREA};
use super::map::Mine;
use crate::solve::{Budget, Ending, SearchThread};

/// Submits one answer, unless it is cancelled or has no memory. If the budget runs out, it switches
/// to a faster and worse rule.
pub(crate) fn solve(mine: &Mine, thread: &mut SearchThread) -> Ending {
    if Crew::build_answer(mine, thread, plan) { Ending::GaveUp } else { Ending::Stopped }
}

/// The steps that the greedy answer takes. The caller holds a lease that covers the memory.
pub(super) fn steps(mine: &Mine, budget: &mut Budget) -> Option<u64> {
    Crew::steps(mine, budget, plan)
}

fn plan(mut planning: Planning) -> bool {
    if planning.budget.spend(0) || planning.grid.unwrapped() <= QUICK_AREA {
        planning.head_for_best_pose();
    } else {
        planning.head_for_nearest_cell();
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;
    use crate::puzzles::wrappers::generate::generate;
    use crate::puzzles::wrappers::parse::parse;
    use crate::puzzles::wrappers::tests::narrow;
    use crate::solve::{Answer, Budget, Cancel, Incumbent, Puzzle, Ranking, try_strategy};

    fn answer(task: &str, purchases: &str, work: u64) -> Answer {
        let mine = parse(task, purchases).unwrap();
        try_strategy(&mine, solve, None, 0, work).1.expect("greedy always answers")
    }

    #[test]
    fn generated_mines_get_valid_answers_whatever_is_bought() {
        for seed in 0..120 {
            let task = generate(&mut Rng::new(seed), Some(4 + seed as usize)).unwrap();
            let many = "BC".repeat(100);
            answer(&task, ["", "CCB", "BBBFLR", &many][seed as usize % 4], u64::MAX);
        }
    }

    #[test]
    fn a_mine_that_is_wrapped_at_once_takes_one_step() {
        assert_eq!(&*answer("(0,0),(1,0),(1,1),(0,1)#(0,0)##", "", 0).text, "Z");
    }

    #[test]
    fn arms_and_clones_are_used_and_pay() {
        let room = "(0,0),(60,0),(60,60),(0,60)#(0,0)##";
        let plain = answer(room, "", u64::MAX).score;
        for (boosters, letter) in [("B(3,3);B(5,9)", 'B'), ("C(4,4);X(9,2)", 'C')] {
            let helped = answer(&format!("{room}{boosters}"), "", u64::MAX);
            assert!(helped.text.contains(letter), "{boosters}");
            assert_eq!(helped.score.against(&plain), Ranking::Better, "{boosters}");
        }
    }

    #[test]
    fn a_large_mine_gets_an_answer_with_no_budget_at_all() {
        answer(&generate(&mut Rng::new(1), Some(500)).unwrap(), "", 0);
    }

    #[test]
    fn clones_that_only_follow_are_neither_planned_nor_written() {
        let on_map: String = (1..40).map(|y| format!(";C(0,{y})")).collect();
        for (side, is_winding) in [(41, false), (41, true), (301, false), (301, true)] {
            let alone = answer(&narrow(side, is_winding, ""), "", u64::MAX).text.len();
            for (boosters, bought) in [("", 5), ("", 1000), (&*on_map, 0)] {
                let task = narrow(side, is_winding, &format!("X(0,0){boosters}"));
                let mine = parse(&task, &"C".repeat(bought)).unwrap();
                let mut plans = 0;
                let budget = Budget::of_work(u64::MAX, Cancel::default());
                let (incumbent, judge) = (Incumbent::new(None, |_| {}), |it: &str| mine.judge(it));
                Crew::build_answer(
                    &mine,
                    &mut SearchThread::new(budget, 0, &incumbent, &judge),
                    |planning| {
                        plans += 1;
                        plan(planning)
                    },
                );
                let written = incumbent.found().expect("a valid answer").text.len();
                assert!(written < 4 * alone, "{written} on {side} with {bought}, {alone} alone");
                assert!(plans < 500_000 + 4 * mine.area(), "{plans} on {side} with {bought}");
            }
        }
    }

    #[test]
    fn cancelling_stops_it() {
        let mine = parse("(0,0),(9,0),(9,9),(0,9)#(0,0)##", "").unwrap();
        let (cancel, incumbent) = (Cancel::default(), Incumbent::new(None, |_| {}));
        cancel.cancel();
        let judge = |answer: &str| mine.judge(answer);
        let mut thread =
            SearchThread::new(Budget::of_work(u64::MAX, cancel), 0, &incumbent, &judge);
        assert_eq!((solve(&mine, &mut thread), incumbent.found()), (Ending::Stopped, None));
    }
}
