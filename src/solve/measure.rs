//! Scores of user-defined kinds: whole or decimal, highest or lowest best.
//!
//! A score is always finite, and a whole one of up to 64 bits is compared exactly.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Number;

/// Which way a score is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Goal {
    Min,
    Max,
}

/// How a contest adds up the scores of its tasks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Formula {
    /// Each score as a share of the best one.
    #[default]
    Relative,
    Sum,
    /// Each score by its place among the others.
    Rank,
    /// The sum of what the key `points` makes of each score.
    Points,
}

/// A finite number. Whole ones are exact to 64 bits, where a float would call two of them a tie.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Measure {
    pub(crate) number: Number,
    pub(crate) goal: Goal,
}

impl Measure {
    pub(crate) fn parse(text: &str, goal: Goal) -> Option<Self> {
        let number = match text.parse().ok().and_then(Number::from_i128) {
            Some(whole) => whole,
            None => Number::from_f64(text.parse().ok()?)?,
        };
        Some(Self { number, goal })
    }

    /// Reads a score as judges print it: also with its thousands set apart, as in `5,724,900.5`, by
    /// commas, underscores, apostrophes or spaces. A point is always the decimal mark, and a comma
    /// never is, so that no two scores of one judge are read in different ways.
    pub(crate) fn parse_printed(text: &str, goal: Goal) -> Option<Self> {
        static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^[+-]?[1-9][0-9]{0,2}([,_'’\p{Zs}][0-9]{3})+(\.[0-9]+)?$")
                .expect("a valid pattern")
        });
        let mut text = text.replace('\u{2212}', "-");
        if GROUPED.is_match(&text) {
            text.retain(|letter| letter.is_ascii_digit() || "-.".contains(letter));
        }
        Self::parse(&text, goal)
    }

    pub(crate) fn value(&self) -> f64 {
        self.number.as_f64().expect("a JSON number is near a float")
    }

    pub(super) fn beats(&self, old: &Self) -> bool {
        let (low, high) = match self.goal {
            Goal::Min => (self, old),
            Goal::Max => (old, self),
        };
        match (low.number.as_i128(), high.number.as_i128()) {
            (Some(low), Some(high)) => low < high,
            _ => low.value() < high.value(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_rank_exactly_in_the_direction_of_the_goal() {
        for (low, high) in
            [("9007199254740992", "9007199254740993"), ("-2", "-1.5"), ("9.5", "1e1")]
        {
            for (goal, better, worse) in [(Goal::Min, low, high), (Goal::Max, high, low)] {
                let measure = |text| Measure::parse(text, goal).unwrap();
                assert!(measure(better).beats(&measure(worse)), "{better} against {worse}");
                assert!(!measure(worse).beats(&measure(better)), "{worse} against {better}");
                assert!(!measure(better).beats(&measure(better)));
            }
        }
    }

    #[test]
    fn thousands_may_be_set_apart_and_a_comma_is_never_a_decimal_mark() {
        let read = |text| Measure::parse_printed(text, Goal::Max).map(|it| it.number.to_string());
        for text in ["5,724,900", "5_724_900", "5'724'900", "+5 724 900", "5\u{202F}724\u{202F}900"]
        {
            assert_eq!(read(text).as_deref(), Some("5724900"), "{text}");
        }
        assert_eq!(read("\u{2212}1,234.5").as_deref(), Some("-1234.5"));
        assert_eq!(read("1.234").as_deref(), Some("1.234"));
        for text in ["12,5", "0,125", "1234,567", "1.234.567", "1,2,3", ",123"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn only_finite_numbers_are_scores() {
        for text in ["NaN", "inf", "1e999", "", "12 points"] {
            assert_eq!(Measure::parse(text, Goal::Max), None, "{text}");
        }
    }
}
