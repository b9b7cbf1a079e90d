//! What an answer is worth, and how two answers rank.
//!
//! Only a strictly better score replaces an answer, so a tie keeps the old one.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigUint;
use serde::{Serialize, Serializer};

use super::measure::{Goal, Measure};

/// An answer's worth. It has no `Ord`, because two scores can contradict each other.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Score {
    /// The cost of a plan that the judge has replayed; lower is better.
    Cost(u64),
    /// How many solutions the task has.
    Count(Count),
    /// The task has no solution. A timeout never means this.
    Impossible,
    /// What the judge of a user-defined kind said.
    Measure(Measure),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Count {
    Exact(BigUint),
    AtLeast(BigUint),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ranking {
    Better,
    /// Worse or equal: a tie keeps the old answer.
    NotBetter,
    /// The two cannot both be true.
    Conflict,
}

impl Score {
    /// How this score ranks against an `old` one for the same task.
    pub(crate) fn against(&self, old: &Score) -> Ranking {
        use Count::{AtLeast, Exact};
        let better_if = |better| {
            if better { Ranking::Better } else { Ranking::NotBetter }
        };
        match (self, old) {
            (Score::Cost(new), Score::Cost(old)) => better_if(new < old),
            (Score::Measure(new), Score::Measure(old)) => better_if(new.beats(old)),
            (Score::Impossible, Score::Impossible) => Ranking::NotBetter,
            (Score::Count(new), Score::Count(old)) => match (new, old) {
                (AtLeast(new), AtLeast(old)) => better_if(new > old),
                (Exact(new), AtLeast(old)) if new >= old => Ranking::Better,
                (AtLeast(new), Exact(old)) if new <= old => Ranking::NotBetter,
                (Exact(new), Exact(old)) if new == old => Ranking::NotBetter,
                _ => Ranking::Conflict,
            },
            _ => Ranking::Conflict,
        }
    }

    /// Orders two scores for display and statistics, with the better one greater. A replayed plan
    /// refutes "impossible"; other contradictions favour neither score.
    pub(crate) fn order(&self, other: &Score) -> Ordering {
        let beats = |new: &Score, old: &Score| {
            new.against(old) == Ranking::Better
                || (new.value().is_some() && *old == Score::Impossible)
        };
        beats(self, other).cmp(&beats(other, self))
    }

    /// The value with the sign that makes higher better.
    pub(crate) fn merit(&self) -> Option<f64> {
        self.value().map(|value| if self.goal() == Goal::Max { value } else { -value })
    }

    /// The value, exactly, if it is a whole number.
    pub(crate) fn whole(&self) -> Option<i128> {
        match self {
            Score::Cost(cost) => Some((*cost).into()),
            Score::Measure(measure) => measure.number.as_i128(),
            Score::Count(_) | Score::Impossible => None,
        }
    }

    /// The number to add up and compare. Counts and "impossible" have none: they are claims that
    /// no replay can confirm.
    pub(crate) fn value(&self) -> Option<f64> {
        match self {
            Score::Cost(cost) => Some(*cost as f64),
            Score::Measure(measure) => Some(measure.value()),
            Score::Count(_) | Score::Impossible => None,
        }
    }

    /// A score of the same sort with another number.
    pub(crate) fn with_value(&self, value: f64) -> Score {
        match self {
            Score::Cost(_) => Score::Cost(value as u64),
            _ => Measure::parse(&value.to_string(), self.goal())
                .map_or_else(|| self.clone(), Score::Measure),
        }
    }

    /// How much better than `old` it is, as a fraction of the larger; None unless both are numbers.
    pub(crate) fn gain_over(&self, old: &Score) -> Option<f64> {
        let (before, after) = (old.value()?, self.value()?);
        let gain = match self.goal() {
            Goal::Min => before - after,
            Goal::Max => after - before,
        };
        Some(gain / before.abs().max(after.abs()).max(f64::MIN_POSITIVE))
    }

    /// Which way is better.
    pub(crate) fn goal(&self) -> Goal {
        match self {
            Score::Cost(_) | Score::Impossible => Goal::Min,
            Score::Count(_) => Goal::Max,
            Score::Measure(measure) => measure.goal,
        }
    }
}

/// A number, or a string for a count, which may have any length, and for "impossible".
impl Serialize for Score {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Score::Cost(cost) => out.serialize_u64(*cost),
            Score::Measure(measure) => measure.number.serialize(out),
            Score::Count(_) | Score::Impossible => out.collect_str(self),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Score::Cost(cost) => write!(out, "{cost}"),
            Score::Count(Count::Exact(count)) => write!(out, "{count}"),
            Score::Count(Count::AtLeast(count)) => write!(out, "at least {count}"),
            Score::Impossible => write!(out, "impossible"),
            Score::Measure(measure) => write!(out, "{}", measure.number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ranking::{Better, Conflict, NotBetter};
    use super::*;

    #[test]
    fn scores_rank_or_conflict() {
        let exact = |count: u32| Score::Count(Count::Exact(count.into()));
        let at_least = |count: u32| Score::Count(Count::AtLeast(count.into()));
        for (new, old, expected) in [
            (Score::Cost(4), Score::Cost(5), Better),
            (Score::Cost(5), Score::Cost(5), NotBetter),
            (Score::Cost(5), Score::Impossible, Conflict),
            (Score::Impossible, Score::Impossible, NotBetter),
            (at_least(6), at_least(5), Better),
            (exact(5), at_least(5), Better),
            (exact(4), at_least(5), Conflict),
            (at_least(5), exact(5), NotBetter),
            (at_least(6), exact(5), Conflict),
            (exact(6), exact(5), Conflict),
        ] {
            assert_eq!(new.against(&old), expected, "{new} against {old}");
        }
    }
}
