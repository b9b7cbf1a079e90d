//! What a new best gains, and how far a score is from a reference.

use serde::Serialize;

use super::amount::mean;
use super::baseline::Baseline;
use super::formula::Points;
use crate::solve::{Formula, Score};
use crate::tasks::{OpenTask, TaskFile, contest_points};

/// What a task gains when its best goes from `old` to `new`: in the contest's points if it has
/// them, in its score under `sum`, and otherwise in percentage points of its share. Only with
/// points does a first answer gain anything.
pub(crate) fn points_gained(
    file: &TaskFile,
    task: &OpenTask,
    old: Option<&Score>,
    new: &Score,
) -> f64 {
    let mut baseline = Baseline::of(old.into_iter().chain([new]).chain(&file.reference));
    baseline.points = Points::of(task);
    let best = baseline.best().and_then(Score::value).unwrap_or_default();
    let worth = |score: &Score| match (task.contest_weight(), task.kind.formula()) {
        (Some(weight), _) => {
            score.value().map_or(0.0, |it| contest_points(weight, best, it) as f64)
        }
        (None, Formula::Points) => baseline.points_for(Some(score)),
        (None, Formula::Sum) => score.merit().unwrap_or_default(),
        (None, Formula::Relative | Formula::Rank) => 100.0 * baseline.share(Some(score)),
    };
    let has_points = task.contest_weight().is_some() || baseline.points.is_some();
    (worth(new) - old.map_or(if has_points { 0.0 } else { worth(new) }, worth)).max(0.0)
}

/// How much worse than the reference a score is, as a share of the reference. It is below 0 for a
/// better score, and None against a reference of 0 that the score does not equal.
pub(crate) fn gap(score: &Score, reference: &Score) -> Option<f64> {
    let (own, theirs) = (score.merit()?, reference.merit()?);
    if own == theirs { Some(0.0) } else { (theirs != 0.0).then(|| (theirs - own) / theirs.abs()) }
}

/// How some scores stand to their references.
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
