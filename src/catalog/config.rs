//! Reads the user's own kinds from `runner.toml`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::command::{CommandLine, Placeholder};
use super::own_kind::OwnKind;
use crate::base::{Error, ParseError, decode};
use crate::puzzles::KINDS;
use crate::solve::Goal;
use crate::store::{folder_of, read_file, read_if_present};

const DEFAULT_FILE: &str = "runner.toml";
/// Patterns take hundreds of times their length in memory once they are compiled.
const MAX_BYTES: usize = 64 << 10;
const DEFAULT_JUDGE_SECONDS: f64 = 20.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    kind: BTreeMap<Spanned<String>, Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    tasks: Spanned<String>,
    solver: Option<Spanned<String>>,
    judge: Spanned<String>,
    score: Spanned<String>,
    goal: Goal,
    judge_seconds: Option<Spanned<f64>>,
}

pub(super) fn load(named: Option<&Path>) -> Result<Vec<OwnKind>, Error> {
    let path = named.unwrap_or(Path::new(DEFAULT_FILE));
    let bytes = if named.is_some() { Some(read_file(path)?) } else { read_if_present(path)? };
    let text = decode(&bytes.unwrap_or_default());
    if text.len() > MAX_BYTES {
        let cause = format!("larger than the limit of {} KiB", MAX_BYTES >> 10);
        return Err(Error::in_file(path, cause));
    }
    parse(&text, folder_of(path)).map_err(|cause| Error::in_file(path, cause))
}

/// Commands will run in `folder`, so that their paths mean the same from anywhere.
fn parse(text: &str, folder: &Path) -> Result<Vec<OwnKind>, ParseError> {
    let file: File = toml::from_str(text).map_err(|cause: toml::de::Error| {
        ParseError::at(text, cause.span().map_or(0, |span| span.start), cause.message())
    })?;
    let mut tables: Vec<_> = file.kind.into_iter().collect();
    tables.sort_by_key(|(name, _)| name.span().start);
    let command = |line: &String| CommandLine::parse(line, Some(folder));
    let kind = |(name, table): (Spanned<String>, Table)| {
        let judge_limit = table.judge_seconds.map(|seconds| field(text, &seconds, time_limit));
        Ok(OwnKind {
            name: field(text, &name, |name| unused_name(name))?,
            goal: table.goal,
            solver: table.solver.map(|line| field(text, &line, command)).transpose()?,
            judge: field(text, &table.judge, |line| command(line).and_then(reading_the_answer))?,
            tasks: field(text, &table.tasks, |pattern| file_pattern(pattern))?,
            score: field(text, &table.score, |pattern| score_pattern(pattern))?,
            judge_limit: (judge_limit.transpose()?)
                .unwrap_or(Duration::from_secs_f64(DEFAULT_JUDGE_SECONDS)),
            version: OnceLock::new(),
        })
    };
    tables.into_iter().map(kind).collect()
}

fn field<T, U>(
    text: &str,
    value: &Spanned<T>,
    read: impl Fn(&T) -> Result<U, String>,
) -> Result<U, ParseError> {
    read(value.get_ref()).map_err(|cause| ParseError::at(text, value.span().start, cause))
}

fn unused_name(name: &str) -> Result<String, String> {
    match KINDS.iter().any(|kind| kind.name.eq_ignore_ascii_case(name)) {
        true => {
            Err(format!("{name} is a built-in kind; to use your own solver on it, pass --solver"))
        }
        false => Ok(name.to_owned()),
    }
}

fn reading_the_answer(judge: CommandLine) -> Result<CommandLine, String> {
    match judge.uses(Placeholder::Answer) {
        true => Ok(judge),
        false => Err("the judge's command needs {answer}".into()),
    }
}

fn time_limit(seconds: &f64) -> Result<Duration, String> {
    match (0.001..=86_400.0).contains(seconds) {
        true => Ok(Duration::from_secs_f64(*seconds)),
        false => Err("expected 0.001 to 86400 seconds".into()),
    }
}

/// The pattern matches the end of a path, so a file has one kind whichever folder was named.
fn file_pattern(pattern: &str) -> Result<GlobMatcher, String> {
    let anywhere = format!("**/{}", pattern.trim_start_matches("./").trim_start_matches('/'));
    let glob = GlobBuilder::new(&anywhere).literal_separator(true).case_insensitive(true).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|cause| cause.kind().to_string())
}

fn score_pattern(pattern: &str) -> Result<Regex, String> {
    // A judge prints many lines, so `^` and `$` mean those of a line.
    regex::RegexBuilder::new(pattern).multi_line(true).build().map_err(|cause| {
        let cause = cause.to_string();
        let last = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("not a regular expression: {last}")
    })
}
