//! Reads the features by which tasks are filtered and grouped: a task's first numbers, a built-in
//! kind's counts, and what a solver has reported on `[DATA]` lines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::{Expression, decode, suggestion};

/// Values by name, as they were written. Most are numbers.
pub(crate) type Features = BTreeMap<String, String>;

/// How far into a task its first numbers are looked for.
const HEAD_BYTES: usize = 64 << 10;
/// The most `[DATA]` values kept from one trial, so that a verbose solver does not fill the store.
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

/// A value to compute for each task: a feature by its name, or else an expression of features.
///
/// A solver may report a feature under any name, such as `a-b`. So a text can be validated only
/// against the tasks' actual features: see [`Quantity::fault`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Quantity {
    text: String,
    expression: Result<Expression, String>,
}

impl Quantity {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.trim().into(), expression: text.parse() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// None if a feature is missing or no number, or if the result is not finite.
    pub(crate) fn number(&self, features: &Features) -> Option<f64> {
        let feature = |name: &str| number_in(features.get(name)?);
        feature(&self.text).or_else(|| self.expression.as_ref().ok()?.value(feature))
    }

    /// A feature as it was written, or a computed number to six digits.
    pub(crate) fn value(&self, features: &Features) -> Option<String> {
        let rounded = |number: f64| format!("{number:.5e}").parse().unwrap_or(number).to_string();
        features.get(&self.text).cloned().or_else(|| self.number(features).map(rounded))
    }

    /// What is wrong with it, among tasks that have the `known` features.
    pub(super) fn fault(&self, known: &BTreeSet<&str>) -> Option<String> {
        let expression = match &self.expression {
            _ if known.contains(self.text()) => return None,
            Ok(expression) => expression,
            Err(cause) => return Some(cause.clone()),
        };
        let wrong = expression.names().find(|name| !known.contains(name))?;
        let advice = match known.is_empty() {
            true => "name them with the key `features` in runner.toml".into(),
            false => suggestion(wrong, known.iter().copied()),
        };
        Some(expression.fault_at(wrong, &format!("no task has a feature `{wrong}`; {advice}")))
    }
}
