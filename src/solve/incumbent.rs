//! What the lanes of one task share.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Ranking, Score};

/// An answer that the judge has accepted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Answer {
    pub(crate) score: Score,
    pub(crate) text: Arc<str>,
}

/// A task's best answers. Only judged ones get in, so a faulty move cannot poison other lanes.
pub(crate) struct Incumbent {
    /// The kept answer that this run may start from.
    start: Option<Answer>,
    /// The best that this run found itself, even if `start` is better.
    found: Mutex<Option<Answer>>,
    /// The first answer that a strategy got wrong.
    fault: OnceLock<String>,
    workbench: OnceLock<Arc<dyn Any + Send + Sync>>,
    on_gain: Box<dyn Fn(&Answer) + Send + Sync>,
}

impl Incumbent {
    /// `on_gain` hears of each answer that beats all that this run found before.
    pub(crate) fn new(
        start: Option<Answer>,
        on_gain: impl Fn(&Answer) + Send + Sync + 'static,
    ) -> Self {
        Self {
            start,
            found: Mutex::default(),
            fault: OnceLock::new(),
            workbench: OnceLock::new(),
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

    pub(super) fn workbench<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let shared = self.workbench.get_or_init(|| Arc::new(T::default()));
        Arc::clone(shared).downcast().expect("a task's lanes agree on one workbench type")
    }
}

fn beats(score: &Score, old: Option<&Answer>) -> bool {
    old.is_none_or(|old| score.against(&old.score) == Ranking::Better)
}
