//! A solver's parameters: as `runner.toml` declares them, and as `--set` changes them.

use std::str::FromStr;

use serde::Deserialize;
use toml::Value;

use crate::base::{Expression, split_list, suggestion};
use crate::program::Parameters;

/// Names that a parameter may not have: the other placeholders, and variables that every program
/// needs.
const RESERVED: [&str; 7] = ["task", "best", "answer", "seed", "seconds", "PATH", "HOME"];
const MOST_SETTINGS: usize = 1000;
/// Floats hold every whole number up to this.
const LARGEST_WHOLE: f64 = 9e15;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// Within a range, it may be an expression of a task's features.
    pub(crate) default: String,
    pub(crate) domain: Domain,
    /// Where it is declared, as the start of a message.
    pub(crate) place: String,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Domain {
    /// Both ends belong to it.
    Range {
        min: f64,
        max: f64,
        is_log: bool,
        is_whole: bool,
    },
    Choice(Vec<String>),
    /// It can be set to any text, and is never tuned.
    Free,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    default: Value,
    min: Option<Value>,
    max: Option<Value>,
    #[serde(default)]
    log: bool,
    values: Option<Vec<Value>>,
}

impl Parameter {
    /// `declared` is a table, or only the default.
    pub(super) fn new(name: &str, declared: &Value, place: String) -> Result<Self, String> {
        confirm_name(name)?;
        let (default, domain) = match declared {
            Value::Table(_) => {
                let table: Table =
                    declared.clone().try_into().map_err(|it| it.message().to_owned())?;
                (text_of(&table.default)?, table.domain()?)
            }
            default => (text_of(default)?, Domain::Free),
        };
        let parameter = Self { name: name.into(), default, domain, place };
        parameter.confirm(&parameter.default).map_err(|cause| format!("the default {cause}"))?;
        Ok(parameter)
    }

    /// A value for the `declared` parameters of this name, as text.
    pub(super) fn value_among(
        name: &str,
        value: &Value,
        declared: &[&Self],
    ) -> Result<String, String> {
        let text = text_of(value)?;
        let mut own = declared.iter().filter(|it| it.name == name);
        own.try_for_each(|parameter| parameter.confirm(&text))
            .map_err(|it| format!("{name}: {it}"))?;
        // An undeclared parameter applies only to these tasks. One that looks like a typo for a
        // declared name is refused.
        match declared.iter().find(|it| {
            it.name.eq_ignore_ascii_case(name)
                || name.len() > 3 && strsim::damerau_levenshtein(&it.name, name) == 1
        }) {
            Some(near) if declared.iter().all(|it| it.name != name) => {
                Err(format!("no parameter is named {name}; did you mean `{}`?", near.name))
            }
            _ => confirm_name(name).map(|()| text),
        }
    }

    /// Whether this value of it is computed for each task. Without a range, any value is text.
    pub(crate) fn is_expression(&self, value: &str) -> bool {
        matches!(self.domain, Domain::Range { .. }) && value.parse::<f64>().is_err()
    }

    /// An expression's result as the solver gets it: within the range, and rounded if that is whole.
    pub(crate) fn spell(&self, number: f64) -> String {
        match self.domain {
            Domain::Range { min, max, is_whole, .. } => {
                // Adding 0 turns a negative zero into a plain one.
                ((if is_whole { number.round() } else { number }).clamp(min, max) + 0.0).to_string()
            }
            Domain::Choice(_) | Domain::Free => number.to_string(),
        }
    }

    pub(super) fn confirm(&self, text: &str) -> Result<(), String> {
        match &self.domain {
            _ if self.is_expression(text) => text.parse::<Expression>().map(drop),
            &Domain::Range { min, max, is_whole, .. } => {
                let is_spelled = !is_whole || text.parse::<i64>().is_ok();
                let fits = is_spelled && text.parse().is_ok_and(|it| (min..=max).contains(&it));
                let noun = if is_whole { "whole number" } else { "number" };
                fits.then_some(()).ok_or_else(|| format!("{text} is no {noun} from {min} to {max}"))
            }
            Domain::Choice(values) if !values.iter().any(|value| is_same(value, text)) => {
                let known = values.iter().map(String::as_str);
                Err(format!("{text} is not among its values; {}", suggestion(text, known)))
            }
            Domain::Choice(_) | Domain::Free => Ok(()),
        }
    }
}

impl Table {
    fn domain(&self) -> Result<Domain, String> {
        match (&self.min, &self.max, &self.values) {
            (Some(min), Some(max), None) => self.range(min, max),
            (None, None, _) if self.log => Err("log needs min and max".into()),
            (None, None, None) => Ok(Domain::Free),
            (None, None, Some(values)) => {
                let values: Vec<_> = values.iter().map(text_of).collect::<Result<_, _>>()?;
                match (1..values.len()).find(|&at| values[..at].contains(&values[at])) {
                    Some(at) => Err(format!("values has {} twice", values[at])),
                    None => Ok(Domain::Choice(values)),
                }
            }
            (.., Some(_)) => Err("expected either values, or min and max".into()),
            (.., None) => Err("a range needs both min and max".into()),
        }
    }

    fn range(&self, min: &Value, max: &Value) -> Result<Domain, String> {
        let is_expression = self.default.as_str().is_some_and(|it| it.parse::<f64>().is_err());
        let is_whole =
            min.is_integer() && max.is_integer() && (self.default.is_integer() || is_expression);
        let largest = if is_whole { LARGEST_WHOLE } else { 1e300 };
        let number = |value: &Value| {
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            (number.filter(|number| number.abs() <= largest))
                .ok_or_else(|| format!("min and max are numbers within ±{largest:e}"))
        };
        match (number(min)?, number(max)?) {
            (min, max) if min >= max => {
                Err(format!("the range is empty: min {min} is not below max {max}"))
            }
            (min, _) if self.log && min <= 0.0 => {
                Err(format!("a log range needs a min above 0, not {min}"))
            }
            (min, max) => Ok(Domain::Range { min, max, is_log: self.log, is_whole }),
        }
    }
}

fn confirm_name(name: &str) -> Result<(), String> {
    if RESERVED.contains(&name) {
        Err(format!("the name {name} is taken; choose another"))
    } else if !is_identifier(name) {
        Err("a name has letters, digits and _, and starts with no digit".into())
    } else {
        Ok(())
    }
}

/// Whether a shell would take it as the name of a variable.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn text_of(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) if !text.contains('\0') => Ok(text.clone()),
        Value::Integer(whole) => Ok(whole.to_string()),
        Value::Float(number) if number.is_finite() => Ok(number.to_string()),
        Value::Boolean(truth) => Ok(truth.to_string()),
        _ => Err("expected a number, a text, true or false".into()),
    }
}

pub(super) fn is_same(one: &str, other: &str) -> bool {
    one == other || one.parse::<f64>().is_ok_and(|number| other.parse() == Ok(number))
}

/// One `--set`: a name, and a value or a list of them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Assignment {
    name: String,
    text: String,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, text) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        confirm_name(name).map(|()| Self { name: name.into(), text: text.into() })
    }
}

impl Assignment {
    fn values(&self, declared: &[&Parameter], is_placeholder: bool) -> Result<Vec<String>, String> {
        let own: Vec<_> = declared.iter().filter(|it| it.name == self.name).collect();
        if own.is_empty() && !is_placeholder {
            let known = declared.iter().map(|parameter| parameter.name.as_str());
            let advice = match declared {
                [] => "declare it under [kind.NAME.params] in runner.toml".into(),
                _ => suggestion(&self.name, known),
            };
            return Err(format!("no parameter has this name; {advice}"));
        }
        let has_it_whole = |it: &&&Parameter| {
            it.default == self.text
                || matches!(&it.domain, Domain::Choice(values) if values.contains(&self.text))
        };
        let mut values = indexmap::IndexSet::from([self.text.clone()]);
        if !own.iter().any(has_it_whole) {
            // An expression may have commas in its brackets.
            let has_range = own.iter().any(|it| matches!(it.domain, Domain::Range { .. }));
            let parts =
                if has_range { split_list(&self.text) } else { self.text.split(',').collect() };
            values = parts.into_iter().map(|value| value.trim().to_owned()).collect();
        }
        values.iter().try_for_each(|value| own.iter().try_for_each(|it| it.confirm(value)))?;
        Ok(values.into_iter().collect())
    }
}

/// Every combination of the assigned values. A name that is not `declared` must be one that a
/// solver's command takes as a placeholder.
pub(crate) fn settings(
    assignments: &[Assignment],
    declared: &[&Parameter],
    is_placeholder: impl Fn(&str) -> bool,
) -> Result<Vec<Parameters>, String> {
    let mut settings = vec![Parameters::new()];
    for assignment @ Assignment { name, .. } in assignments {
        let values = assignment.values(declared, is_placeholder(name));
        let values = values.map_err(|cause| format!("--set {name}: {cause}"))?;
        if settings[0].contains_key(name) {
            return Err(format!("--set {name}: it is set twice; list its values as {name}=A,B"));
        } else if settings.len() * values.len() > MOST_SETTINGS {
            return Err(format!("--set: more than the limit of {MOST_SETTINGS} combinations"));
        }
        let with = |setting: &Parameters, value: &String| {
            setting.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        settings = (settings.iter())
            .flat_map(|setting| values.iter().map(|value| with(setting, value)))
            .collect();
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared(name: &str, table: &str) -> Result<Parameter, String> {
        Parameter::new(name, &table.parse().unwrap(), String::new())
    }

    #[test]
    fn a_range_is_whole_only_if_all_its_numbers_are() {
        let is_whole = |table| {
            matches!(declared("A", table).unwrap().domain, Domain::Range { is_whole: true, .. })
        };
        assert!(is_whole("{ default = 2, min = 1, max = 3 }"));
        assert!(!is_whole("{ default = 2, min = 1, max = 3.0 }"));
        assert!(is_whole("{ default = 'N / 2', min = 1, max = 3 }"));
    }

    #[test]
    fn a_faulty_declaration_names_its_cause() {
        for (table, cause) in [
            ("{ default = 2, min = 3, max = 1 }", "the range is empty"),
            ("{ default = 9, min = 1, max = 3 }", "the default 9 is no whole number from 1 to 3"),
            ("{ default = 1, min = 0, max = 3, log = true }", "a min above 0"),
            ("{ default = '2 * (N', min = 0, max = 3 }", "column 5: this bracket is never closed"),
            ("{ default = 1, min = 0 }", "both min and max"),
            ("{ default = 1.0, min = 0, max = inf }", "numbers within"),
            ("{ default = 'swop', values = ['swap', 'shift'] }", "did you mean `swap`?"),
            ("{ default = 1, values = [1, 1] }", "twice"),
        ] {
            let error = declared("A", table).unwrap_err();
            assert!(error.contains(cause), "{table}: {error}");
        }
    }

    #[test]
    fn lists_give_their_cross_product_and_a_declared_value_keeps_its_comma() {
        let [a, b, c] = [("A", "1"), ("B", "2"), ("C", "{ default = 'x', values = ['x', 'y,z'] }")]
            .map(|(name, table)| declared(name, table).unwrap());
        let assignments = ["A=1,2", "B=3,4,5", "C=y,z"].map(|it| it.parse().unwrap());
        let settings = settings(&assignments, &[&a, &b, &c], |_| false).unwrap();
        let values: Vec<String> =
            settings.iter().map(|it| it.values().cloned().collect()).collect();
        assert_eq!(values, ["13y,z", "14y,z", "15y,z", "23y,z", "24y,z", "25y,z"]);
    }
}
