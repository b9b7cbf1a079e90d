//! Checks the single values of `runner.toml`. Each function gives the cause of a fault, and the
//! reader adds its place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;
use toml::Value;

use super::hosts::HostList;
use super::kind::Media;
use super::team::{BUILT_IN_SOLVER, DEFAULT_SOLVER};
use crate::base::{Expression, suggestion};
use crate::program::{CommandLine, Placeholder};

/// An expression in which only the `known` names stand.
pub(super) fn expression(value: &Value, known: &[&str]) -> Result<Expression, String> {
    let expression: Expression = match value {
        Value::String(text) => text.parse()?,
        Value::Integer(whole) => whole.to_string().parse()?,
        Value::Float(number) if number.is_finite() => number.to_string().parse()?,
        _ => return Err("expected a number, or an expression in quotes".into()),
    };
    let Some(wrong) = expression.names().find(|name| !known.contains(name)) else {
        return Ok(expression);
    };
    let advice = match known {
        [] => "name the task's first numbers with the key `features`".into(),
        _ => suggestion(wrong, known.iter().copied()),
    };
    Err(expression.fault_at(wrong, &format!("there is no feature `{wrong}`; {advice}")))
}

pub(super) fn solver_name(name: &str) -> Result<String, String> {
    if [BUILT_IN_SOLVER, DEFAULT_SOLVER].contains(&name) {
        Err(format!("the name {name} is taken; choose another"))
    } else if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "_-+".contains(it))
    {
        Err("a solver's name has letters, digits, _, - and +".into())
    } else {
        Ok(name.into())
    }
}

/// A time that may be 0.
pub(super) fn short_time(seconds: &f64) -> Result<Duration, String> {
    match (0.0..=3600.0).contains(seconds) {
        true => Ok(Duration::from_secs_f64(*seconds)),
        false => Err("expected 0 to 3600 seconds".into()),
    }
}

/// A pattern whose match has an `effect` on an answer, such as making it invalid. One that matches
/// any output is refused.
pub(super) fn verdict_pattern(pattern: &str, effect: &str) -> Result<Regex, String> {
    match output_pattern(pattern)? {
        pattern if pattern.find("any text").is_some_and(|found| found.is_empty()) => {
            Err(format!("it matches any output, so every answer would be {effect}"))
        }
        pattern => Ok(pattern),
    }
}

pub(super) fn reading_the_answer(judge: CommandLine) -> Result<CommandLine, String> {
    match judge.uses(Placeholder::Answer) {
        true => Ok(judge),
        false => Err("the judge's command needs {answer}".into()),
    }
}

/// The command of `on_best`. An unknown name in braces is refused, since it would be submitted as
/// literal text.
pub(super) fn on_best_command(command: CommandLine) -> Result<CommandLine, String> {
    const GIVEN: [&str; 6] = ["answer", "score", "stem", "name", "task", "task_path"];
    // `${x}` is a shell's and `%{x}` is curl's. Quotes or spaces inside make it JSON or a script.
    let in_braces = Regex::new(r"[$%]?\{([A-Za-z_]\w*)\}").expect("a valid pattern");
    let names = in_braces.captures_iter(&command.line).filter(|it| it[0].starts_with('{'));
    let wrong = names.map(|it| it[1].to_owned()).find(|name| !GIVEN.contains(&&**name));
    match wrong {
        Some(name) => {
            let advice = suggestion(&name, GIVEN);
            Err(format!(
                "on_best has no {{{name}}}; {advice} (to keep the braces, add a space in them)"
            ))
        }
        None => Ok(command),
    }
}

pub(super) fn time_limit(seconds: &f64) -> Result<Duration, String> {
    match (0.001..=86_400.0).contains(seconds) {
        true => Ok(Duration::from_secs_f64(*seconds)),
        false => Err("expected 0.001 to 86400 seconds".into()),
    }
}

pub(super) fn core_count(cores: &usize) -> Result<usize, String> {
    match (1..=4096).contains(cores) {
        true => Ok(*cores),
        false => Err("expected 1 to 4096 cores".into()),
    }
}

/// One text with commas, as `--hosts` takes it, or a list of texts.
pub(super) fn host_list(value: &Value) -> Result<HostList, String> {
    let entries = value.as_array().map_or(std::slice::from_ref(value), |entries| entries);
    let texts: Option<Vec<_>> = entries.iter().map(Value::as_str).collect();
    texts.ok_or("expected a list such as [\"alpha\", \"8/me@beta\"]")?.join(",").parse()
}

pub(super) fn memory_limit(megabytes: &u64) -> Result<u64, String> {
    match (1..=1 << 40).contains(megabytes) {
        true => Ok(megabytes << 20),
        false => Err("expected a number of megabytes, from 1".into()),
    }
}

/// `_` stands for a number that gets no name.
pub(super) fn feature_names(text: &str) -> Result<Vec<String>, String> {
    let names = text.split(|letter: char| letter.is_whitespace() || letter == ',');
    let (names, mut seen) = (names.filter(|name| !name.is_empty()), BTreeSet::new());
    let check = |name: &str| match name {
        _ if !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') => {
            Err(format!("{name} is no name for a feature; use letters, digits and _"))
        }
        _ if name != "_" && !seen.insert(name.to_owned()) => Err(format!("{name} is there twice")),
        _ => Ok(name.to_owned()),
    };
    names.map(check).collect()
}

/// The pattern matches the end of a path, so a file has one kind whichever folder was named.
pub(super) fn file_pattern(pattern: &str) -> Result<GlobMatcher, String> {
    let anywhere = format!("**/{}", pattern.trim_start_matches("./").trim_start_matches('/'));
    let glob = GlobBuilder::new(&anywhere).literal_separator(true).case_insensitive(true).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|cause| cause.kind().to_string())
}

pub(super) fn output_pattern(pattern: &str) -> Result<Regex, String> {
    // A judge prints many lines, so `^` and `$` mean those of a line.
    regex::RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|cause| {
        let cause = cause.to_string();
        let last = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("not a regular expression: {last}")
    })
}

/// The key `visualiser`, as a path from the current folder. The file need not exist yet.
pub(super) fn page(text: &str, folder: &Path) -> Result<PathBuf, String> {
    let page = Path::new(text);
    if text.contains("://") || Media::of(page) != Some(Media::Html) {
        return Err("expected a saved .html file, such as vis/index.html".into());
    }
    // The page can read the files beside it.
    match page.parent().and_then(Path::file_name) {
        Some(_) => Ok(folder.join(page)),
        None => Err("give it a folder of its own, as in vis/index.html".into()),
    }
}
