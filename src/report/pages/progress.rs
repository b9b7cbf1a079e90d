//! What the recorded runs gained: each task's last gain, and each kind's total after each run.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::row::Row;
use crate::base::Error;
use crate::solve::{Goal, Ranking, Score};
use crate::store::{Attempt, Run};

/// The runs, and each task's results in them with the run's index, oldest first. Of results that
/// changed nothing, only the last is held.
pub(super) struct Timeline<'a> {
    pub(super) runs: &'a [Run],
    results: HashMap<String, Vec<(usize, Attempt)>>,
    /// The runs that left an answer to a task of each kind.
    runs_by_kind: HashMap<String, BTreeSet<usize>>,
    pub(super) unreadable: Vec<Error>,
}

#[derive(Serialize)]
pub(super) struct Gain {
    from: Option<String>,
    to: String,
    share: Option<f64>,
    run: String,
    started: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Progress<'a> {
    kind: &'a str,
    has_total: bool,
    highest_is_best: bool,
    points: Vec<Point<'a>>,
}

#[derive(Serialize)]
struct Point<'a> {
    /// None for the present.
    run: Option<&'a str>,
    started: Option<String>,
    total: f64,
    answered: usize,
}

impl<'a> Timeline<'a> {
    pub(super) fn of(runs: &'a [Run]) -> Self {
        let (results, runs_by_kind) = (HashMap::new(), HashMap::new());
        let mut timeline = Self { runs, results, runs_by_kind, unreadable: Vec::new() };
        for (index, run) in runs.iter().enumerate() {
            match run.results() {
                Ok(results) => results.tasks.into_values().for_each(|it| timeline.add(index, it)),
                Err(error) => timeline.unreadable.push(error),
            }
        }
        timeline
    }

    fn add(&mut self, run: usize, result: Attempt) {
        if result.kept.is_some() {
            self.runs_by_kind.entry(result.kind.clone()).or_default().insert(run);
        }
        let results = self.results.entry(result.task.clone()).or_default();
        if let [.., (_, before), (_, last)] = &results[..]
            && (&before.digest, &before.kept) == (&last.digest, &last.kept)
            && last.gained().is_none()
        {
            results.pop();
        }
        results.push((run, result));
    }

    pub(super) fn results(&self, task: &str) -> &[(usize, Attempt)] {
        self.results.get(task).map_or(&[], Vec::as_slice)
    }

    /// The results on the task as it is now. Scores from before an edit do not compare.
    fn comparable(&self, row: &Row) -> impl DoubleEndedIterator<Item = &(usize, Attempt)> {
        let results = self.results(&row.task).iter();
        results.filter(|(_, result)| row.digest.as_ref() == Some(&result.digest))
    }

    pub(super) fn last_gain(&self, row: &Row) -> Option<Gain> {
        self.comparable(row).rev().find_map(|(run, Attempt { start, own, .. })| {
            let (own, run) = (own.as_ref()?, &self.runs[*run]);
            let is_gain = start.as_ref().is_none_or(|start| own.against(start) == Ranking::Better);
            let values = start.as_ref().and_then(Score::value).zip(own.value());
            is_gain.then(|| Gain {
                from: start.as_ref().map(Score::to_string),
                to: own.to_string(),
                share: values.map(|(from, to)| (to - from) / from.abs()),
                run: run.label().into(),
                started: run.start.started.to_string(),
            })
        })
    }

    /// A point after each run that tried one of `rows`, and one for now if that differs.
    fn points(&self, rows: &[&Row]) -> Vec<Point<'a>> {
        // Until its first answer a task counts at that score, or answering it would look like a loss.
        let mut scores: Vec<(Option<&Score>, bool)> = Vec::new();
        let runs = rows.first().and_then(|row| self.runs_by_kind.get(&row.kind));
        let mut changes: BTreeMap<usize, Vec<(usize, &Score)>> =
            runs.into_iter().flatten().map(|&run| (run, Vec::new())).collect();
        for (task, row) in rows.iter().enumerate() {
            let kept =
                || self.comparable(row).filter_map(|(run, it)| Some((*run, it, it.kept.as_ref()?)));
            kept().for_each(|(run, _, score)| changes.entry(run).or_default().push((task, score)));
            scores.push(match kept().next() {
                Some((_, Attempt { start: Some(start), .. }, _)) => (Some(start), true),
                Some((_, _, first)) => (Some(first), false),
                None => (row.score.as_ref(), false),
            });
        }
        let mut points = Vec::new();
        for (run, changes) in changes.into_iter().skip_while(|(_, changes)| changes.is_empty()) {
            changes.into_iter().for_each(|(task, score)| scores[task] = (Some(score), true));
            points.push(Point::of(Some(&self.runs[run]), &scores));
        }
        for (score, row) in scores.iter_mut().zip(rows) {
            *score = (row.score.as_ref().or(score.0), row.score.is_some());
        }
        let now = Point::of(None, &scores);
        let shown = points.last().map_or((0.0, 0), |last| (last.total, last.answered));
        points.extend((shown != (now.total, now.answered)).then_some(now));
        points
    }
}

impl<'a> Point<'a> {
    /// `scores` holds what each task counts for, and whether it has an answer yet.
    fn of(run: Option<&'a Run>, scores: &[(Option<&Score>, bool)]) -> Self {
        Self {
            run: run.map(Run::label),
            started: run.map(|run| run.start.started.to_string()),
            total: scores.iter().filter_map(|(score, _)| score.and_then(Score::value)).sum(),
            answered: scores.iter().filter(|&&(_, is_answered)| is_answered).count(),
        }
    }
}

/// One for each kind: scores of different kinds do not add up.
pub(super) fn progress<'a>(rows: &'a [Row], timeline: &Timeline<'a>) -> Vec<Progress<'a>> {
    let mut kinds: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    rows.iter().for_each(|row| kinds.entry(&row.kind).or_default().push(row));
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
    let of_kind = |(kind, rows): (&'a str, Vec<&Row>)| {
        let numeric = rows.iter().flat_map(|row| &row.score).find(|score| score.value().is_some());
        Progress {
            kind,
            has_total: numeric.is_some(),
            highest_is_best: numeric.is_some_and(|score| score.goal() == Goal::Max),
            points: timeline.points(&rows),
        }
    };
    kinds.into_iter().map(of_kind).collect()
}
