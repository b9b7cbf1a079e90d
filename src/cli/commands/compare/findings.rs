//! The data of a comparison that its three forms of output share: tables, JSON and CSV.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::program::Parameters;
use crate::report::compare::SideBySide;
use crate::report::diff::{Changes, changes};
use crate::report::side::Side;
use crate::results::{Amount, Attempt, Pairing, SideResult, Split, TaskResults, Total};
use crate::store::Verdict;

pub(super) struct Findings<'a> {
    pub(super) sides: &'a [Side],
    pub(super) tasks: &'a [TaskResults],
    /// For each side after the first.
    pub(super) pairings: Vec<Pairing<'a>>,
    /// From `--by`.
    pub(super) splits: Vec<Split>,
}

/// One side on all the tasks, paired or not.
#[derive(Serialize)]
#[serde(tag = "type", rename = "side")]
pub(super) struct SideLine<'a> {
    pub(super) side: &'a str,
    pub(super) valid: usize,
    pub(super) missing: usize,
    pub(super) invalid: usize,
    pub(super) skipped: usize,
    /// How many of the missing ones a run did not try.
    pub(super) untried: usize,
    pub(super) sum: Option<Amount>,
    pub(super) points: Option<u64>,
    /// How many of a run's seeds got each verdict.
    pub(super) verdicts: BTreeMap<Verdict, usize>,
    params: Option<&'a Parameters>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(sides: &'a [Side], all: &'a SideBySide, splits: Vec<Split>) -> Self {
        let pairings = (1..sides.len()).map(|side| all.pairing(side)).collect();
        Self { sides, tasks: &all.tasks, pairings, splits }
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = (usize, &str)> {
        self.sides.iter().map(|side| side.label.as_str()).enumerate()
    }

    pub(super) fn challengers(&self) -> impl Iterator<Item = (usize, &str, &Pairing<'_>)> {
        self.labels().skip(1).zip(&self.pairings).map(|((side, label), it)| (side, label, it))
    }

    pub(super) fn baseline(&self) -> &str {
        &self.sides[0].label
    }

    pub(super) fn side(&self, side: usize) -> SideLine<'_> {
        let results = || self.tasks.iter().map(|task| &task.results[side]);
        let count = |wanted| results().filter(|result| status(result).0 == wanted).count();
        let tried = self.tasks.iter().map(|it| (&it.task, &it.results[side]));
        let mut verdicts = BTreeMap::new();
        let samples = results().flat_map(SideResult::samples);
        samples.for_each(|sample| *verdicts.entry(sample.verdict).or_default() += 1);
        SideLine {
            side: &self.sides[side].label,
            valid: count("valid"),
            missing: count("missing"),
            invalid: count("invalid"),
            skipped: count("skipped"),
            untried: results().filter(|it| matches!(it.attempt, Attempt::Untried(_))).count(),
            sum: Total::of(&tried.filter(|(_, it)| it.is_tried()).collect::<Vec<_>>()).sum,
            points: self.tasks.iter().filter_map(|it| it.points(side)).reduce(|sum, it| sum + it),
            verdicts,
            params: self.parameters(side),
        }
    }

    /// The parameters of a side that is a run; None for a folder, a zip or a table.
    fn parameters(&self, side: usize) -> Option<&Parameters> {
        Some(&self.sides[side].runs()?.latest().start.params)
    }

    /// The parameters in which a run differs from the baseline, with the values of both.
    pub(super) fn differences(&self, side: usize) -> Changes {
        let both = self.parameters(0).zip(self.parameters(side));
        both.map(|(baseline, side)| changes([baseline, side])).unwrap_or_default()
    }
}

/// A result's status, and its reason if it has one.
pub(super) fn status(result: &SideResult) -> (&'static str, Option<&str>) {
    match &result.attempt {
        Attempt::Scored => ("valid", None),
        Attempt::Missing(reason) => ("missing", reason.as_deref()),
        Attempt::Untried(reason) => ("missing", reason.as_deref().or(Some("not tried"))),
        Attempt::Invalid(reason) => ("invalid", Some(reason)),
        Attempt::Skipped => ("skipped", Some("proved before the run")),
    }
}
