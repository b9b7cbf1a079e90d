//! The best answer to a task so far, shared by the threads that search for a better one.
//!
//! It holds only answers that the judge has accepted, and its best score never gets worse.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::score::{Ranking, Score};

/// An answer that the judge has accepted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Answer {
    pub(crate) score: Score,
    pub(crate) text: Arc<str>,
}

/// A task's best answers. It holds only judged answers, so a bug on one thread cannot give the
/// others an invalid starting point.
pub(crate) struct Incumbent {
    /// The stored answer that this run may start from.
    start: Option<Answer>,
    /// The best that this run found itself, even if `start` is better.
    found: Mutex<Option<Answer>>,
    /// Why the judge rejected an answer, for the first one that it rejected.
    fault: OnceLock<String>,
    shared_state: OnceLock<Arc<dyn Any + Send + Sync>>,
    on_gain: Box<dyn Fn(&Answer) + Send + Sync>,
}

impl Incumbent {
    /// `on_gain` is called with each answer that beats all that this run found before.
    pub(crate) fn new(
        start: Option<Answer>,
        on_gain: impl Fn(&Answer) + Send + Sync + 'static,
    ) -> Self {
        Self {
            start,
            found: Mutex::default(),
            fault: OnceLock::new(),
            shared_state: OnceLock::new(),
            on_gain: Box::new(on_gain),
        }
    }

    pub(crate) fn found(&self) -> Option<Answer> {
        self.found.lock().clone()
    }

    /// The better of the starting answer and what this run found.
    pub(crate) fn best(&self) -> Option<Answer> {
        match (self.found(), &self.start) {
            (Some(found), Some(start)) if found.score.against(&start.score) == Ranking::Better => {
                Some(found)
            }
            (found, start) => start.clone().or(found),
        }
    }

    pub(crate) fn fault(&self) -> Option<&str> {
        self.fault.get().map(String::as_str)
    }

    pub(super) fn would_admit(&self, score: &Score) -> bool {
        beats(score, self.found.lock().as_ref())
    }

    pub(crate) fn admit(&self, answer: Answer) {
        let mut found = self.found.lock();
        if beats(&answer.score, found.as_ref()) {
            (self.on_gain)(found.insert(answer));
        }
    }

    pub(super) fn report_fault(&self, fault: String) {
        self.fault.get_or_init(|| fault);
    }

    pub(super) fn shared_state<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let shared = self.shared_state.get_or_init(|| Arc::new(T::default()));
        Arc::clone(shared).downcast().expect("a task's threads all ask for the same type")
    }
}

fn beats(score: &Score, old: Option<&Answer>) -> bool {
    old.is_none_or(|old| score.against(&old.score) == Ranking::Better)
}
