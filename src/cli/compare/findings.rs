//! A comparison with its pairings, as each form of output needs it.

use crate::report::compare::{Comparison, Pairing};
use crate::report::side::Outcome;

pub(super) struct Findings<'a> {
    pub(super) labels: &'a [String],
    pub(super) comparison: &'a Comparison,
    /// For each side after the first.
    pub(super) pairings: Vec<Pairing<'a>>,
}

impl Findings<'_> {
    pub(super) fn challengers(&self) -> impl Iterator<Item = (&String, &Pairing<'_>)> {
        self.labels[1..].iter().zip(&self.pairings)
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
}

/// An outcome's name, and its reason if it has one.
pub(super) fn status(outcome: &Outcome) -> (&'static str, Option<&str>) {
    match outcome {
        Outcome::Scored(_) => ("valid", None),
        Outcome::Missing(reason) => ("missing", reason.as_deref()),
        Outcome::Invalid(reason) => ("invalid", Some(reason)),
        Outcome::Skipped => ("skipped", Some("proved before the run")),
    }
}
