//! The kept answers of one kind: their total now, and after each run, merge and loss.

use serde::Serialize;

use super::past::Past;
use super::task_row::TaskRow;
use crate::results::{self, Cause, KeptTotal, StatusCounts, geometric_mean};
use crate::solve::Goal;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct KeptAnswers<'a> {
    kind: &'a str,
    tasks: usize,
    answered: usize,
    /// None where scores do not add up.
    total: Option<String>,
    highest_is_best: bool,
    unchecked: bool,
    reference: Option<Reference>,
    points: Vec<Point>,
}

/// The kept answers against those of `--against`.
#[derive(Serialize)]
struct Reference {
    /// The geometric mean ratio, and the tasks that it covers.
    ratio: Option<f64>,
    tasks: usize,
    /// The tasks whose ratio is 0.
    lacking: usize,
}

#[derive(Serialize)]
struct Point {
    cause: Cause,
    step: usize,
    total: String,
    answered: usize,
    /// For a run, as `history` counts them. Otherwise the answers that were added or removed, and
    /// those that were replaced.
    #[serde(flatten)]
    counts: StatusCounts,
    /// By how much the replaced answers moved the total, and that as a part of the total before.
    change: String,
    part: Option<f64>,
}

impl<'a> KeptAnswers<'a> {
    pub(super) fn of(kind: &'a str, goal: Goal, rows: &[&TaskRow], past: &Past) -> Self {
        let KeptTotal { tasks, answered, sum } =
            KeptTotal::of(rows.iter().map(|it| it.score.as_ref()));
        let visits = past.by_step(rows.iter().map(|row| row.task.as_str()));
        let point = |point: results::Point| Point {
            cause: point.cause,
            step: point.step,
            total: point.kept.sum.unwrap_or_default().to_string(),
            answered: point.kept.answered,
            counts: match visits.get(&point.step).filter(|_| point.cause == Cause::Run) {
                Some(visits) => StatusCounts::of(visits.iter().map(|visit| visit.status)),
                None => StatusCounts {
                    new: point.added_or_removed,
                    improved: point.replaced,
                    failed: 0,
                },
            },
            change: point.difference.to_string(),
            part: point.part,
        };
        let changes: Vec<_> = rows.iter().map(|row| &row.changes[..]).collect();
        let points = results::progress(&changes, visits.keys().copied());
        let ratios: Vec<_> = rows.iter().filter_map(|row| row.ratio).collect();
        let lacking = ratios.iter().filter(|&&ratio| ratio == 0.0).count();
        Self {
            kind,
            tasks,
            answered,
            total: sum.map(|sum| sum.to_string()),
            highest_is_best: goal == Goal::Max,
            unchecked: rows.iter().any(|row| row.unchecked),
            reference: (!ratios.is_empty()).then(|| Reference {
                tasks: ratios.len() - lacking,
                ratio: geometric_mean(ratios).map(|mean| mean.ratio()),
                lacking,
            }),
            points: points.into_iter().map(point).collect(),
        }
    }
}
