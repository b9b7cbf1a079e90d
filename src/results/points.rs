//! What a new best gains, and how far a score is from a reference.

use std::sync::Arc;

use serde::Serialize;

use super::amount::mean;
use super::baseline::Baseline;
use super::formula::Points;
use crate::solve::{Formula, Score};
use crate::tasks::{OpenTask, TaskFile, contest_points};

/// Converts scores on one task to a common unit: the contest's points if it has them, the score
/// itself under `sum`, and otherwise percentage points of the share.
#[derive(Debug, Clone)]
pub(crate) struct Worth {
    /// What the best entry earns in ICFPC 2019.
    weight: Option<f64>,
    formula: Formula,
    points: Option<Arc<Points>>,
    reference: Option<Score>,
}

impl Worth {
    pub(crate) fn of(file: &TaskFile, task: &OpenTask) -> Self {
        Self {
            weight: task.contest_weight(),
            formula: task.kind.formula(),
            points: Points::of(task),
            reference: file.reference.clone(),
        }
    }

    /// Whether it is in a contest's points. Only then does a first answer gain anything.
    pub(crate) fn has_points(&self) -> bool {
        self.weight.is_some() || self.points.is_some()
    }

    /// What the task gains when its best goes from `old` to `new`. It is below 0 only if the key
    /// `points` prefers worse scores.
    pub(crate) fn gain(&self, old: Option<&Score>, new: &Score) -> f64 {
        let mut baseline = Baseline::of(old.into_iter().chain([new]).chain(&self.reference));
        baseline.points.clone_from(&self.points);
        let best = baseline.best().and_then(Score::value).unwrap_or_default();
        let worth = |score: &Score| match (self.weight, self.formula) {
            (Some(weight), _) => {
                score.value().map_or(0.0, |it| contest_points(weight, best, it) as f64)
            }
            (None, Formula::Points) => baseline.points_for(Some(score)),
            (None, Formula::Sum) => score.merit().unwrap_or_default(),
            (None, Formula::Relative | Formula::Rank) => 100.0 * baseline.share(Some(score)),
        };
        worth(new) - old.map_or(if self.has_points() { 0.0 } else { worth(new) }, worth)
    }
}

/// None unless some task has the key `points`.
pub(crate) fn sum_of_points(tasks: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    tasks.flatten().reduce(|sum, points| sum + points)
}

/// How much worse than the reference a score is, as a share of the reference. It is below 0 for a
/// better score, and None against a reference of 0 that the score does not equal.
pub(crate) fn gap(score: &Score, reference: &Score) -> Option<f64> {
    let (own, theirs) = (score.merit()?, reference.merit()?);
    if own == theirs { Some(0.0) } else { (theirs != 0.0).then(|| (theirs - own) / theirs.abs()) }
}

/// A summary of the gaps between scores and their references.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Gaps {
    /// The tasks that have both, and those on which the score is at least as good.
    pub(crate) tasks: usize,
    pub(crate) matched: usize,
    pub(crate) mean: Option<f64>,
}

impl Gaps {
    /// None if no task has both a score and a reference.
    pub(crate) fn of<'a>(
        tasks: impl Iterator<Item = (Option<&'a Score>, &'a TaskFile)>,
    ) -> Option<Self> {
        let pairs: Vec<_> =
            tasks.filter_map(|(score, file)| score.zip(file.reference.as_ref())).collect();
        let gaps: Vec<_> =
            pairs.iter().filter_map(|(score, reference)| gap(score, reference)).collect();
        (!pairs.is_empty()).then(|| Self {
            tasks: pairs.len(),
            matched: pairs
                .iter()
                .filter(|(score, reference)| score.order(reference).is_ge())
                .count(),
            mean: (!gaps.is_empty()).then(|| mean(gaps)),
        })
    }
}
