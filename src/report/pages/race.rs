//! A kind's latest runs side by side, each paired with the last as `runner compare` pairs them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::row::Row;
use super::timeline::Timeline;
use crate::report::compare::{self, Pairing, Standing, Tally, mean};
use crate::report::side::{Recorded, Side};
use crate::report::totals::{Field, MOST_RIVALS};
use crate::solve::{Formula, Score};
use crate::store::Verdict;
use crate::tasks::{Features, Folder, OpenTask, Parameters, TaskFile};

/// Of runs times tasks. Two runs are shown in any case.
const MOST_RESULTS: usize = 100_000;

/// The latest runs with results of their own on one kind, oldest first.
pub(super) struct Entrants<'a> {
    pub(super) kind: &'a str,
    steps: Vec<usize>,
    sides: Vec<Side>,
}

#[derive(Serialize)]
pub(super) struct Race<'a> {
    kind: &'a str,
    formula: Formula,
    tasks: Vec<(&'a str, &'a Features)>,
    runs: Vec<Entrant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entrant<'a> {
    step: usize,
    params: Option<&'a Parameters>,
    /// On all the tasks that it tried.
    standing: Standing,
    verdicts: BTreeMap<Verdict, usize>,
    /// For each of the race's tasks; None if it was not tried.
    results: Vec<Option<Earned>>,
    /// The last run against this one as its baseline.
    tally: Tally,
    left_out: usize,
    warnings: Vec<String>,
}

/// What a run earned on one task. Of several seeds: the mean score and share, and the worst of the rest.
#[derive(Serialize)]
pub(super) struct Earned {
    score: Option<String>,
    pub(super) share: f64,
    verdict: Verdict,
    seconds: f64,
    memory: Option<f64>,
}

impl<'a> Entrants<'a> {
    /// For each kind whose last run has results of its own, the one that ran last first.
    pub(super) fn of(folder: &Folder, timeline: &Timeline<'a>) -> Vec<Self> {
        let most = (MOST_RESULTS / folder.tasks.len().max(1)).clamp(2, MOST_RIVALS);
        let of_kind = |(&kind, steps): (&&'a str, &BTreeMap<usize, bool>)| {
            let latest = steps.iter().rev().filter(|(step, _)| !timeline.is_a_tuning(**step));
            latest.clone().next().filter(|(_, is_own)| **is_own)?;
            let side = |(&step, _): (&usize, _)| {
                let runs = &timeline.steps[step];
                Some((step, Side::of_runs(runs[0].label(), Recorded::of(runs).ok()?)))
            };
            let mut found: Vec<_> = latest.filter(|it| *it.1).filter_map(side).take(most).collect();
            found.reverse();
            let (steps, sides): (Vec<_>, _) = found.into_iter().unzip();
            (!steps.is_empty()).then_some(Self { kind, steps, sides })
        };
        let mut all: Vec<_> = timeline.kinds.iter().filter_map(of_kind).collect();
        all.sort_by_key(|it| (std::cmp::Reverse(it.steps.last().copied()), it.kind));
        all
    }

    /// What each earned on a task, and the task's features with those that their solvers reported.
    pub(super) fn results(
        &self,
        file: &TaskFile,
        task: &OpenTask,
        kept: Option<&Score>,
    ) -> (compare::Row, Features) {
        let mut row = compare::Row::new(file, task, &self.sides, &Field::default());
        row.measure_against(kept);
        let findings = self.sides.iter().filter_map(|side| side.recorded()?.finding(file));
        let reported = findings.flat_map(|finding| finding.total.data.clone());
        (row, reported.chain(task.features()).collect())
    }

    pub(super) fn recorded(&self, side: usize) -> &Recorded {
        self.sides[side].recorded().expect("an entrant is a run")
    }

    /// Of its kind's `rows`, those that some entrant tried.
    pub(super) fn tried<'r>(&self, rows: &'r [Row]) -> Vec<&'r (compare::Row, Features)> {
        let results = rows.iter().filter(|row| row.kind == self.kind).flat_map(|row| &row.results);
        results.filter(|(row, _)| row.marks.iter().any(|mark| mark.is_tried())).collect()
    }

    /// Those that finished a task as it is now, the last run last.
    pub(super) fn finishers(&self, rows: &[&(compare::Row, Features)]) -> Vec<usize> {
        let has_tried = |&side: &usize| rows.iter().any(|(row, _)| row.marks[side].is_tried());
        (0..self.sides.len()).filter(has_tried).collect()
    }

    pub(super) fn race(&'a self, rows: &'a [Row]) -> Option<Race<'a>> {
        let results = self.tried(rows);
        let (sides, rows): (_, Vec<_>) =
            (self.finishers(&results), results.iter().map(|it| &it.0).collect());
        let last = *sides.last()?;
        let entrant = |side: usize| {
            let pairing = Pairing::new(rows.iter().copied(), [side, last]);
            let tried: Vec<_> =
                rows.iter().copied().filter(|it| it.marks[side].is_tried()).collect();
            let mut verdicts = BTreeMap::new();
            let samples = tried.iter().flat_map(|row| &row.marks[side].samples);
            samples.for_each(|sample| *verdicts.entry(sample.verdict).or_default() += 1);
            let unequal = pairing.inequalities().into_iter().map(|it| format!("They had {it}"));
            let caveats = [side, last].into_iter().flat_map(|side| &self.sides[side].warnings);
            Entrant {
                step: self.steps[side],
                params: self.recorded(side).parameters(),
                standing: Standing::of(&tried, side),
                verdicts,
                results: rows.iter().map(|row| Earned::of(row, side)).collect(),
                tally: pairing.overall(),
                left_out: pairing.left_out,
                warnings: unequal.chain(caveats.cloned()).collect(),
            }
        };
        Some(Race {
            kind: self.kind,
            formula: rows[0].formula,
            tasks: results.iter().map(|(row, features)| (row.task.as_str(), features)).collect(),
            runs: sides.into_iter().map(entrant).collect(),
        })
    }
}

impl Earned {
    pub(super) fn of(row: &compare::Row, side: usize) -> Option<Self> {
        let samples = &row.marks[side].samples;
        Some(Self {
            verdict: samples.iter().map(|sample| sample.verdict).max()?,
            score: row.score(side).map(Score::to_string),
            share: mean(row.shares([side]).concat()),
            seconds: samples.iter().map(|sample| sample.seconds).fold(0.0, f64::max),
            memory: samples.iter().filter_map(|sample| sample.memory_mb).reduce(f64::max),
        })
    }
}
