//! `--where`: comparisons of a task's features, which must all hold.
//!
//! A comparison is false for a task that lacks the feature, even with `!=`.

use std::cmp::Ordering;
use std::str::FromStr;

use super::features::{Features, Quantity, number_in};
use crate::base::split_list;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Condition(Vec<Comparison>);

#[derive(Debug, Clone, PartialEq)]
struct Comparison {
    left: Quantity,
    /// The orderings of the left side to the right that satisfy it.
    allowed: &'static [Ordering],
    right: Quantity,
    /// Whether the right side may be a plain text, as in `mode=fast`.
    may_be_text: bool,
}

const OPERATORS: [(&str, &[Ordering]); 7] = [
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
    ("=", &[Ordering::Equal]),
];

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split("&&").flat_map(|it| it.split(" and ")).flat_map(split_list);
        parts.map(Comparison::parse).collect::<Option<_>>().map(Self).ok_or(
            "expected one of < <= = != >= > between features, numbers or expressions, such as \
             L<=5 or 'T/N > 2'; join several with commas",
        )
    }
}

impl Comparison {
    fn parse(text: &str) -> Option<Self> {
        let (left, rest) = text.split_at(text.find(['<', '>', '=', '!'])?);
        let &(operator, allowed) = OPERATORS.iter().find(|(it, _)| rest.starts_with(it))?;
        let (left, right) = (left.trim(), rest[operator.len()..].trim());
        let is_sound =
            !left.is_empty() && !right.is_empty() && !right.contains(['<', '>', '=', '|']);
        is_sound.then(|| Self {
            left: Quantity::new(left),
            allowed,
            right: Quantity::new(right),
            may_be_text: !operator.contains(['<', '>']),
        })
    }

    fn holds_for(&self, features: &Features) -> bool {
        let has = |order| self.allowed.contains(&order);
        match (self.left.number(features), self.right.number(features)) {
            (Some(left), Some(right)) => left.partial_cmp(&right).is_some_and(has),
            _ => match features.get(self.left.text()).filter(|_| self.may_be_text) {
                Some(value) => has(Ordering::Equal) == (value == self.right.text()),
                None => false,
            },
        }
    }
}

impl Condition {
    /// The sides that must be features, or expressions of them. A word to the right of `=` need not
    /// be one if the feature to the left has a text as its value in one of the `tasks`.
    pub(super) fn quantities(&self, tasks: &[Option<Features>]) -> Vec<&Quantity> {
        let has_text = |left: &Quantity| {
            let mut values = tasks.iter().flatten().filter_map(|task| task.get(left.text()));
            values.any(|value| number_in(value).is_none())
        };
        let right = self.0.iter().filter(|it| !it.may_be_text || !has_text(&it.left));
        self.0.iter().map(|it| &it.left).chain(right.map(|it| &it.right)).collect()
    }

    /// False if a feature is missing.
    pub(super) fn holds_for(&self, features: &Features) -> bool {
        self.0.iter().all(|comparison| comparison.holds_for(features))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::reported_in;

    #[test]
    fn numbers_compare_as_numbers_and_texts_only_as_equal_or_not() {
        let log = "[DATA] L = 3\nnoise\n[DATA] L = 10\r\n[DATA] mode=fast one\n[DATA] a-b = 4\n[DATA] N=4";
        let features = reported_in(log.as_bytes());
        for (condition, holds) in [
            ("L<=9", false),
            ("L > 9.5", true),
            ("L=1e1 && mode != slow", true),
            ("L>=10, L<10", false),
            ("mode==fast one", true),
            ("mode<3", false),
            ("M!=3", false),
            ("L/N > 2, min(L, N) = 4", true),
            ("L < 2*N", false),
            ("a-b = N", true),
        ] {
            let parsed: Condition = condition.parse().unwrap();
            assert_eq!(parsed.holds_for(&features), holds, "{condition}");
        }
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for condition in ["L", "<5", "L<", "L=<5", "3<L<5", "L=1 || L=2", "L=1,2"] {
            assert!(condition.parse::<Condition>().is_err(), "{condition}");
        }
    }
}
