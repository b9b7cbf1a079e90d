//! A comparison with its pairings, as each form of output needs it.

use std::collections::{BTreeMap, BTreeSet};

use crate::report::compare::{Comparison, Pairing, Split, Standing};
use crate::report::side::{Outcome, Side};
use crate::store::Verdict;
use crate::tasks::Parameters;

pub(super) struct Findings<'a> {
    pub(super) sides: &'a [Side],
    pub(super) comparison: &'a Comparison,
    /// For each side after the first.
    pub(super) pairings: Vec<Pairing<'a>>,
    /// From `--by`.
    pub(super) splits: Vec<Split>,
}

impl Findings<'_> {
    pub(super) fn labels(&self) -> impl Iterator<Item = (usize, &str)> {
        self.sides.iter().map(|side| side.label.as_str()).enumerate()
    }

    pub(super) fn challengers(&self) -> impl Iterator<Item = (usize, &str, &Pairing<'_>)> {
        self.labels().skip(1).zip(&self.pairings).map(|((side, label), it)| (side, label, it))
    }

    pub(super) fn baseline(&self) -> &str {
        &self.sides[0].label
    }

    /// How many of a side's tasks are valid, missing, invalid and skipped.
    pub(super) fn counts(&self, side: usize) -> [usize; 4] {
        ["valid", "missing", "invalid", "skipped"].map(|wanted| {
            self.comparison
                .outcomes(side)
                .filter(|(_, outcome)| status(outcome).0 == wanted)
                .count()
        })
    }

    /// How many of the missing ones a run did not try.
    pub(super) fn untried(&self, side: usize) -> usize {
        self.comparison.outcomes(side).filter(|it| matches!(it.1, Outcome::Untried(_))).count()
    }

    /// Of all the tasks that it tried.
    pub(super) fn sum(&self, side: usize) -> Option<f64> {
        let tried = self.comparison.rows.iter().filter(|row| row.marks[side].is_tried());
        Standing::of(&tried.collect::<Vec<_>>(), side).sum
    }

    /// How many of a run's seeds got each verdict.
    pub(super) fn verdicts(&self, side: usize) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        let samples = self.comparison.rows.iter().flat_map(|row| &row.marks[side].samples);
        samples.for_each(|sample| *counts.entry(sample.verdict).or_default() += 1);
        counts
    }

    /// None if it is no run.
    pub(super) fn parameters(&self, side: usize) -> Option<&Parameters> {
        self.sides[side].recorded()?.parameters()
    }

    /// The parameters in which a run differs from the baseline, with the values of both.
    pub(super) fn differences(&self, side: usize) -> BTreeMap<&str, [Option<&str>; 2]> {
        let Some((one, other)) = self.parameters(0).zip(self.parameters(side)) else {
            return BTreeMap::new();
        };
        let names: BTreeSet<_> = one.keys().chain(other.keys()).map(String::as_str).collect();
        let values = |name| (name, [one, other].map(|it| it.get(name).map(String::as_str)));
        names.into_iter().map(values).filter(|(_, [one, other])| one != other).collect()
    }
}

/// An outcome's name, and its reason if it has one.
pub(super) fn status(outcome: &Outcome) -> (&'static str, Option<&str>) {
    match outcome {
        Outcome::Scored(_) => ("valid", None),
        Outcome::Missing(reason) => ("missing", reason.as_deref()),
        Outcome::Untried(reason) => ("missing", reason.as_deref().or(Some("not tried"))),
        Outcome::Invalid(reason) => ("invalid", Some(reason)),
        Outcome::Skipped => ("skipped", Some("proved before the run")),
    }
}
