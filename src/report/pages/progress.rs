//! Each kind's total of the kept scores, after each run and each merge.

use std::collections::BTreeMap;

use serde::Serialize;

use super::row::Row;
use super::timeline::{Gain, Timeline};
use crate::solve::{Goal, Score};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Progress<'a> {
    kind: &'a str,
    has_total: bool,
    highest_is_best: bool,
    points: Vec<Point>,
}

/// In the order in which they come about within a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Cause {
    Start,
    Arrival,
    Run,
    /// The present, where answers have been lost since.
    Now,
}

#[derive(Serialize)]
struct Point {
    cause: Cause,
    step: usize,
    total: f64,
    answered: usize,
    /// The tasks that got their first answer here, and those that got a better one.
    new: usize,
    improved: usize,
}

/// What each task counts for, and whether it has an answer yet.
type Scores<'a> = [(Option<&'a Score>, bool)];

impl Point {
    fn of((step, cause): (usize, Cause), scores: &Scores, gains: &[(usize, &Gain)]) -> Self {
        let new = gains.iter().filter(|(_, gain)| gain.from.is_none()).count();
        Self {
            cause,
            step,
            total: scores.iter().filter_map(|(score, _)| score.and_then(Score::value)).sum(),
            answered: scores.iter().filter(|&&(_, is_answered)| is_answered).count(),
            new,
            improved: gains.len() - new,
        }
    }
}

/// `steps` are those that tried one of `rows`.
fn points<'a>(rows: &[&'a Row], steps: impl Iterator<Item = usize>) -> Vec<Point> {
    let mut moments: BTreeMap<_, Vec<_>> = steps.map(|it| ((it, Cause::Run), Vec::new())).collect();
    for (task, row) in rows.iter().enumerate() {
        for gain in &row.gains {
            let cause = if gain.arrived { Cause::Arrival } else { Cause::Run };
            moments.entry((gain.step, cause)).or_default().push((task, gain));
        }
    }
    // Until its first answer a task counts at that score, or answering it would look like a loss.
    let first = |row: &&'a Row| {
        (row.start.as_ref().or_else(|| row.gains.first()?.to.as_ref()), row.start.is_some())
    };
    let mut scores: Vec<_> = rows.iter().map(first).collect();
    let mut points = vec![Point::of((0, Cause::Start), &scores, &[])];
    for (moment, gains) in moments {
        gains.iter().for_each(|&(task, gain)| scores[task] = (gain.to.as_ref(), true));
        points.push(Point::of(moment, &scores, &gains));
    }
    points.retain(|point| point.answered > 0);
    for (score, row) in scores.iter_mut().zip(rows) {
        *score = (row.score.as_ref().or(score.0), row.score.is_some());
    }
    let now = Point::of((0, Cause::Now), &scores, &[]);
    let shown = points.last().map_or((0.0, 0), |last| (last.total, last.answered));
    points.extend((shown != (now.total, now.answered)).then_some(now));
    points
}

/// One for each kind, the commonest first: scores of different kinds do not add up.
pub(super) fn progress<'a>(rows: &'a [Row], timeline: &Timeline) -> Vec<Progress<'a>> {
    let mut kinds: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    rows.iter().for_each(|row| kinds.entry(&row.kind).or_default().push(row));
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
    let of_kind = |(kind, rows): (&'a str, Vec<&Row>)| {
        let numeric = rows.iter().flat_map(|row| &row.score).find(|score| score.value().is_some());
        let steps = timeline.kinds.get(kind).into_iter().flat_map(|steps| steps.keys().copied());
        Progress {
            kind,
            has_total: numeric.is_some(),
            highest_is_best: numeric.is_some_and(|score| score.goal() == Goal::Max),
            points: points(&rows, steps),
        }
    };
    kinds.into_iter().map(of_kind).collect()
}
