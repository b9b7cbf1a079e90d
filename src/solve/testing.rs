//! Runs a strategy in a test.

use super::budget::{Budget, Cancel};
use super::incumbent::{Answer, Incumbent};
use super::puzzle::{Ending, Puzzle};
use super::search_thread::SearchThread;

/// Runs one strategy under a work limit, and fails the test if it offers an invalid answer or
/// claims a wrong score.
pub(crate) fn try_strategy<P: Puzzle>(
    puzzle: &P,
    run: fn(&P, &mut SearchThread) -> Ending,
    start: Option<Answer>,
    seed: u64,
    work: u64,
) -> (Ending, Option<Answer>) {
    let incumbent = Incumbent::new(start, |_| {});
    let judge = |answer: &str| puzzle.judge(answer);
    let budget = Budget::of_work(work, Cancel::default());
    let ending =
        run(puzzle, &mut SearchThread::new(budget, seed, &incumbent, &judge).checking_claims());
    assert_eq!(incumbent.fault(), None, "seed {seed}");
    (ending, incumbent.found())
}
