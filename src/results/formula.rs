//! Evaluates the key `points`: a contest's own formula for what a score is worth. The result is
//! always finite.

use std::sync::Arc;

use crate::base::Expression;
use crate::solve::Score;
use crate::tasks::{Features, OpenTask, number_in};

/// The key `points` on one task.
#[derive(Debug)]
pub(super) struct Points {
    expression: Expression,
    features: Features,
}

impl Points {
    pub(super) fn of(task: &OpenTask) -> Option<Arc<Self>> {
        let expression = task.kind.settings().points.clone()?;
        Some(Arc::new(Self { expression, features: task.features() }))
    }

    /// It is 0 where the formula has no finite value.
    pub(super) fn value(&self, score: &Score, best: &Score) -> f64 {
        let with = |nudge: f64| {
            self.expression.value(|name| match name {
                "score" => Some(score.value()? + nudge),
                "best" => Some(best.value()? + nudge),
                feature => number_in(self.features.get(feature)?),
            })
        };
        // `best / score` is 0 / 0 for an optimal cost of 0, and means 1 there.
        with(0.0).or_else(|| with(1e-12).filter(|_| score == best)).unwrap_or(0.0)
    }
}
