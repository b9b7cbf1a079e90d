//! The context that a strategy gets on each thread that works on a task.
//!
//! An answer is recorded with the judge's score, never with the score that the strategy claims.

use std::any::Any;
use std::sync::Arc;

use super::budget::Budget;
use super::incumbent::{Answer, Incumbent};
use super::rejection::Rejection;
use super::score::Score;
use crate::base::Rng;

type Judge<'a> = dyn Fn(&str) -> Result<Score, Rejection> + 'a;

/// A strategy's budget, random numbers and access to the task's best answer. A search on a single
/// thread is reproducible from its seed and work limit.
pub(crate) struct SearchThread<'a> {
    pub(crate) budget: Budget,
    pub(crate) rng: Rng,
    incumbent: &'a Incumbent,
    judge: &'a Judge<'a>,
    /// Whether it is a fault if the judge's score differs from the one that the strategy claims.
    checks_claims: bool,
}

impl<'a> SearchThread<'a> {
    pub(crate) fn new(
        budget: Budget,
        seed: u64,
        incumbent: &'a Incumbent,
        judge: &'a Judge<'a>,
    ) -> Self {
        Self { budget, rng: Rng::new(seed), incumbent, judge, checks_claims: false }
    }

    /// Makes a wrongly claimed score a fault. Tests use this to find moves whose cost is
    /// miscalculated, which would otherwise go unnoticed.
    #[cfg(test)]
    pub(crate) fn checking_claims(self) -> Self {
        Self { checks_claims: true, ..self }
    }

    /// The best answer so far: stored by an earlier run, or found by any thread of this run.
    pub(crate) fn best(&self) -> Option<Answer> {
        self.incumbent.best()
    }

    /// Submits an answer with a claimed `score`. The text is built and judged only if that score
    /// would be this run's best. The answer is recorded with the judge's score.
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

    /// State shared by all threads on this task. The first call creates it.
    pub(crate) fn shared_state<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        self.incumbent.shared_state()
    }
}
