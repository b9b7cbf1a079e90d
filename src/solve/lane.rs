//! One thread's share of a task.

use std::any::Any;
use std::sync::Arc;

use super::{Answer, Budget, Incumbent, Rejection, Score};
use crate::base::Rng;

type Judge<'a> = dyn Fn(&str) -> Result<Score, Rejection> + 'a;

/// All that a strategy sees of the world. One lane with a seed and a work limit is reproducible.
pub(crate) struct Lane<'a> {
    pub(crate) budget: Budget,
    pub(crate) rng: Rng,
    incumbent: &'a Incumbent,
    judge: &'a Judge<'a>,
    /// Whether a claim that the judge does not confirm counts as a fault.
    checks_claims: bool,
}

impl<'a> Lane<'a> {
    pub(crate) fn new(
        budget: Budget,
        seed: u64,
        incumbent: &'a Incumbent,
        judge: &'a Judge<'a>,
    ) -> Self {
        Self { budget, rng: Rng::new(seed), incumbent, judge, checks_claims: false }
    }

    /// For tests of a strategy: a wrong claim loses no answer, but shows that it misprices a move.
    #[cfg(test)]
    pub(crate) fn checking_claims(self) -> Self {
        Self { checks_claims: true, ..self }
    }

    /// The best answer so far: kept from an earlier run, or found by any lane of this one.
    pub(crate) fn best(&self) -> Option<Answer> {
        self.incumbent.best()
    }

    /// Proposes an answer said to be worth `score`. It is written out and judged only if that
    /// would be this run's best; the judge's word counts, not the claim.
    pub(crate) fn offer(&self, score: Score, answer: impl FnOnce() -> String) {
        if !self.incumbent.would_admit(&score) {
            return;
        }
        let text = answer();
        match (self.judge)(&text) {
            Ok(judged) if self.checks_claims && judged != score => {
                self.incumbent.report_fault(format!("claimed {score:?}, but judged {judged:?}"))
            }
            Ok(score) => self.incumbent.admit(Answer { score, text: text.into() }),
            Err(rejection) => self.incumbent.report_fault(rejection.0),
        }
    }

    /// State that this task's lanes share in order to work side by side.
    pub(crate) fn workbench<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        self.incumbent.workbench()
    }
}

/// Runs one strategy under a work limit, and fails the test if it offers an invalid answer or
/// claims a wrong score.
#[cfg(test)]
pub(crate) fn try_strategy<P: super::Puzzle>(
    puzzle: &P,
    run: fn(&P, &mut Lane) -> super::Ending,
    start: Option<Answer>,
    seed: u64,
    work: u64,
) -> (super::Ending, Option<Answer>) {
    let incumbent = Incumbent::new(start, |_| {});
    let judge = |answer: &str| puzzle.judge(answer);
    let budget = Budget::of_work(work, super::Cancel::default());
    let ending = run(puzzle, &mut Lane::new(budget, seed, &incumbent, &judge).checking_claims());
    assert_eq!(incumbent.fault(), None, "seed {seed}");
    (ending, incumbent.found())
}
