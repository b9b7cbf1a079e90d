//! A number that scores add up to. Whole scores add exactly, at any size.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Neg, Sub};

use serde::{Serialize, Serializer};

use crate::solve::{Goal, Score};

/// A float holds every whole number up to this.
const LARGEST_EXACT_FLOAT: u128 = 1 << 53;

/// The value is `whole + rest`. Only decimal scores, shares and means have a `rest`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Amount {
    whole: i128,
    rest: f64,
}

impl Amount {
    /// None for a count or "impossible", which do not add up.
    pub(crate) fn of(score: &Score) -> Option<Self> {
        let exact = score.whole().map(|whole| Self { whole, rest: 0.0 });
        exact.or_else(|| score.value().map(Self::from))
    }

    /// The mean is exact for equal values and does not depend on their order, so ties stay ties.
    /// It is 0 for no values.
    pub(crate) fn mean(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values: Vec<_> = values.into_iter().collect();
        if values.iter().all(|value| *value == values[0]) {
            return values.pop().unwrap_or_default();
        }
        values.sort_by(|one, other| one.rest.total_cmp(&other.rest));
        let (count, sum) = (values.len() as i128, values.into_iter().sum::<Self>());
        let rest = (sum.rest + (sum.whole % count) as f64) / count as f64;
        Self { whole: sum.whole / count, rest }
    }

    /// The amount with the sign that makes higher better.
    pub(super) fn merit(self, goal: Goal) -> Self {
        if goal == Goal::Max { self } else { -self }
    }

    pub(crate) fn value(self) -> f64 {
        self.whole as f64 + self.rest
    }
}

impl From<f64> for Amount {
    fn from(rest: f64) -> Self {
        Self { whole: 0, rest }
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { whole: self.whole + other.whole, rest: self.rest + other.rest }
    }
}

impl Neg for Amount {
    type Output = Self;

    fn neg(self) -> Self {
        Self { whole: -self.whole, rest: -self.rest }
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Self::add)
    }
}

/// A whole sum is printed in full. Any other gets 12 digits, which hides the noise of adding
/// decimals, and never fewer than its whole part has.
impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let value = self.value();
        if self.rest == 0.0 || (value.abs() >= 1e11 && self.rest.abs() < 1e30) {
            return write!(out, "{}", self.whole + self.rest.round() as i128);
        }
        // Adding 0 turns a negative zero into a plain one.
        write!(out, "{}", format!("{value:.11e}").parse().unwrap_or(value) + 0.0)
    }
}

/// A float, except for a whole sum that a float would round.
impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.rest == 0.0 && self.whole.unsigned_abs() > LARGEST_EXACT_FLOAT {
            true => out.serialize_i128(self.whole),
            false => out.serialize_f64(self.value()),
        }
    }
}

/// As [`Amount::mean`], for shares and places.
pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    Amount::mean(values.into_iter().map(Amount::from)).value()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Measure;

    fn amounts(texts: &str) -> impl Iterator<Item = Amount> {
        let score = |text| Score::Measure(Measure::parse(text, Goal::Max).unwrap());
        texts.split(' ').map(move |text| Amount::of(&score(text)).unwrap())
    }

    #[test]
    fn whole_sums_are_exact_beyond_64_bits() {
        let sum: Amount = amounts("18446744073709551615 18446744073709551615 1").sum();
        assert_eq!(sum.to_string(), "36893488147419103231");
        assert_eq!(serde_json::to_string(&sum).unwrap(), "36893488147419103231");
        let mean = Amount::mean(amounts("9007199254740993 9007199254740997"));
        assert_eq!(mean.to_string(), "9007199254740995");
    }

    #[test]
    fn decimals_print_without_noise() {
        assert_eq!(amounts("0.1 0.2").sum::<Amount>().to_string(), "0.3");
        assert_eq!(Amount::mean(amounts("-1 -2")).to_string(), "-1.5");
        assert_eq!(Amount::mean(amounts("0.1 0.1 0.1")).value(), 0.1);
    }
}
