//! What tasks are picked and grouped by: a task's first numbers, a built-in kind's counts, and
//! what a solver has reported on `[DATA]` lines.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::decode;

/// Values by name, as they were written. Most are numbers.
pub(crate) type Features = BTreeMap<String, String>;

/// How far into a task its first numbers are looked for.
const HEAD_BYTES: usize = 64 << 10;
/// Of one trial, so that a talkative solver does not fill the store.
const MOST_DATA: usize = 64;

/// The number that a feature's value spells, if it is one.
pub(crate) fn number_in(value: &str) -> Option<f64> {
    value.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The numbers at the start of a task, as they are written.
pub(super) fn first_numbers(task: &[u8]) -> Vec<String> {
    let head = decode(&task[..task.len().min(HEAD_BYTES)]);
    let words = head.split(|letter: char| letter.is_whitespace() || letter == ',');
    words.filter(|word| number_in(word).is_some()).map(String::from).collect()
}

/// The `[DATA] key = value` lines of a solver's standard error. A key's last value counts.
pub(crate) fn reported_in(errors: &[u8]) -> Features {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\[DATA\][ \t]*([^ \t=]+)[ \t]*=(.*)").expect("it is a regular expression")
    });
    let (text, mut features) = (decode(errors), Features::new());
    let lines = text.lines().map(str::trim).filter(|line| line.starts_with("[DATA]"));
    for (_, [name, value]) in lines.filter_map(|line| Some(LINE.captures(line)?.extract())) {
        let name = format!("{name:.64}");
        if features.len() < MOST_DATA || features.contains_key(&name) {
            features.insert(name, format!("{:.200}", value.trim()));
        }
    }
    features
}

/// One `--where`: comparisons that must all hold.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Condition(Vec<Comparison>);

#[derive(Debug, Clone, PartialEq)]
struct Comparison {
    name: String,
    /// How the feature may stand to the value.
    allowed: &'static [Ordering],
    value: String,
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
        let parts = text.split("&&").flat_map(|it| it.split(" and ")).flat_map(|it| it.split(','));
        let comparisons = parts.map(Comparison::parse).collect::<Option<_>>();
        comparisons.map(Self).ok_or(
            "expected a feature, one of < <= = != >= > and a value, such as L<=5; \
             a value that is no number takes = or !=",
        )
    }
}

impl Comparison {
    fn parse(text: &str) -> Option<Self> {
        let (name, rest) = text.split_at(text.find(['<', '>', '=', '!'])?);
        let &(operator, allowed) = OPERATORS.iter().find(|(it, _)| rest.starts_with(it))?;
        let (name, value) = (name.trim(), rest[operator.len()..].trim());
        let is_sound =
            !name.is_empty() && !value.is_empty() && !value.contains(['<', '>', '=', '|']);
        let needs_a_number = operator.contains(['<', '>']);
        (is_sound && (!needs_a_number || number_in(value).is_some())).then(|| Self {
            name: name.into(),
            allowed,
            value: value.into(),
        })
    }

    fn holds_for(&self, value: &str) -> bool {
        let has = |order| self.allowed.contains(&order);
        match (number_in(value), number_in(&self.value)) {
            (Some(one), Some(other)) => one.partial_cmp(&other).is_some_and(has),
            _ if value == self.value => has(Ordering::Equal),
            _ => has(Ordering::Less) && has(Ordering::Greater),
        }
    }
}

impl Condition {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|comparison| comparison.name.as_str())
    }

    /// False if a feature is missing.
    pub(super) fn holds_for(&self, features: &Features) -> bool {
        self.0.iter().all(|it| features.get(&it.name).is_some_and(|value| it.holds_for(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_as_numbers_and_texts_only_as_equal_or_not() {
        let features = reported_in(b"[DATA] L = 3\nnoise\n[DATA] L = 10\r\n[DATA] mode=fast one\n");
        for (condition, holds) in [
            ("L<=9", false),
            ("L > 9.5", true),
            ("L=1e1 && mode != slow", true),
            ("L>=10, L<10", false),
            ("mode==fast one", true),
            ("mode<3", false),
            ("M!=3", false),
        ] {
            assert_eq!(
                condition.parse::<Condition>().unwrap().holds_for(&features),
                holds,
                "{condition}"
            );
        }
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for condition in ["L", "<5", "L<", "L=<5", "L<five", "3<L<5", "L=1 || L=2", "L=1,2"] {
            assert!(condition.parse::<Condition>().is_err(), "{condition}");
        }
    }
}
