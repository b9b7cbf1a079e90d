//! Reads the user's own kinds from `runner.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::answer_name::AnswerName;
use super::kind::{KindConfig, OnFailure, OverTime, PictureFile, Settings};
use super::parameters::Parameter;
use crate::base::{
    Error, ParseError, Range, decode, folder_of, read_file, read_if_present, suggestion,
};
use crate::program::{Build, CommandLine, Generator, Placeholder, SourcePattern, Tester};
use crate::puzzles::KINDS;
use crate::solve::{Formula, Goal};

const DEFAULT_FILE: &str = "runner.toml";
/// Patterns take hundreds of times their length in memory once they are compiled.
const MAX_BYTES: usize = 64 << 10;
const JUDGE_LIMIT: Duration = Duration::from_secs(20);

/// What `runner.toml` says.
pub(crate) struct Config {
    /// Its own path. The file need not exist.
    pub(crate) path: PathBuf,
    /// The keys of these names, as paths from the current folder.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) solutions: Option<PathBuf>,
    pub(crate) range: Option<Range>,
    pub(crate) cores: Option<usize>,
    pub(crate) kinds: Vec<KindConfig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    directory: Option<PathBuf>,
    solutions: Option<PathBuf>,
    range: Option<Spanned<String>>,
    cores: Option<Spanned<usize>>,
    #[serde(default)]
    kind: BTreeMap<Spanned<String>, Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    tasks: Spanned<String>,
    build: Option<Spanned<String>>,
    #[serde(default)]
    sources: Vec<Spanned<String>>,
    solver: Option<Spanned<String>>,
    tester: Option<Spanned<String>>,
    generator: Option<Spanned<String>>,
    judge: Option<Spanned<String>>,
    score: Spanned<String>,
    invalid: Option<Spanned<String>>,
    goal: Goal,
    #[serde(default)]
    total: Formula,
    seconds: Option<Spanned<f64>>,
    judge_seconds: Option<Spanned<f64>>,
    over_time: Option<OverTime>,
    #[serde(default)]
    on_failure: OnFailure,
    target: Option<f64>,
    memory_mb: Option<Spanned<u64>>,
    features: Option<Spanned<String>>,
    picture: Option<Spanned<String>>,
    answer_name: Option<Spanned<String>>,
    #[serde(default)]
    params: BTreeMap<Spanned<String>, toml::Value>,
}

/// Reads the file `named`, or else any `runner.toml` in the current folder.
pub(crate) fn load(named: Option<&Path>) -> Result<Config, Error> {
    let path = named.unwrap_or(Path::new(DEFAULT_FILE));
    let bytes = if named.is_some() { Some(read_file(path)?) } else { read_if_present(path)? };
    let text = decode(&bytes.unwrap_or_default());
    if text.len() > MAX_BYTES {
        let cause = format!("larger than the limit of {} KiB", MAX_BYTES >> 10);
        return Err(Error::in_file(path, cause));
    }
    Reader { text: &text, path, folder: folder_of(path) }
        .config()
        .map_err(|it| Error::in_file(path, it))
}

/// Paths are from `folder`, and commands run there, so that they mean the same from anywhere.
struct Reader<'a> {
    text: &'a str,
    path: &'a Path,
    folder: &'a Path,
}

impl Reader<'_> {
    fn config(&self) -> Result<Config, ParseError> {
        let file: File = toml::from_str(self.text).map_err(|cause| self.explain(&cause))?;
        let folder = self.folder.strip_prefix(".").unwrap_or(self.folder);
        let [directory, solutions] =
            [file.directory, file.solutions].map(|path| path.map(|path| folder.join(path)));
        let kinds = in_order(file.kind).map(|(name, table)| self.kind(&name, table));
        let kinds = kinds.collect::<Result<_, _>>()?;
        let range = self.optional(file.range, |text| text.parse())?;
        let cores = self.optional(file.cores, core_count)?;
        Ok(Config { path: self.path.into(), directory, solutions, range, cores, kinds })
    }

    fn kind(&self, name: &Spanned<String>, table: Table) -> Result<KindConfig, ParseError> {
        let command = |line: &String| CommandLine::parse(line, Some(self.folder));
        let parameter = |(name, declared): (Spanned<String>, toml::Value)| {
            let place = ParseError::at(self.text, name.span().start, name.get_ref());
            self.field(&name, |name| {
                Parameter::new(name, &declared, Error::in_file(self.path, &place).to_string())
                    .map_err(|it| format!("{name}: {}", with_advice(&it)))
            })
        };
        let has_judge = table.judge.is_some();
        let picture = |file: &String| match has_judge {
            true => PictureFile::new(file, self.folder),
            false => Err("a picture is drawn by the judge, and there is no key `judge`".into()),
        };
        let source = |pattern: &Spanned<String>| {
            let place = ParseError::at(self.text, pattern.span().start, "");
            self.field(pattern, |text| SourcePattern::new(text, self.path, place.clone()))
        };
        let name = self.field(name, |name| unused_name(name))?;
        let judge_limit = self.optional(table.judge_seconds, time_limit)?.unwrap_or(JUDGE_LIMIT);
        let settings = Settings {
            build: self.optional(table.build, |script| Build::new(script, self.folder))?,
            sources: table.sources.iter().map(source).collect::<Result<_, _>>()?,
            solver: self.optional(table.solver, command)?.map(Arc::new),
            tester: self.optional(table.tester, |it| Tester::new(it, self.folder, judge_limit))?,
            generator: self.optional(table.generator, |it| Generator::new(it, self.folder))?,
            formula: table.total,
            limit: self.optional(table.seconds, time_limit)?,
            over_time: table.over_time,
            on_failure: table.on_failure,
            memory_limit: self.optional(table.memory_mb, memory_limit)?,
            parameters: in_order(table.params).map(parameter).collect::<Result<_, _>>()?,
            picture: self.optional(table.picture, picture)?,
            answer_name: self.optional(table.answer_name, |it| AnswerName::new(it))?,
        };
        Ok(KindConfig {
            name,
            tasks: self.field(&table.tasks, |pattern| file_pattern(pattern))?,
            judge: self.optional(table.judge, |line| command(line).and_then(reading_the_answer))?,
            judge_limit,
            score: self.field(&table.score, |pattern| output_pattern(pattern))?,
            invalid: self.optional(table.invalid, |pattern| rejecting_pattern(pattern))?,
            goal: table.goal,
            target: table.target,
            features: self.optional(table.features, |it| feature_names(it))?.unwrap_or_default(),
            settings,
        })
    }

    fn field<T, U>(
        &self,
        value: &Spanned<T>,
        read: impl Fn(&T) -> Result<U, String>,
    ) -> Result<U, ParseError> {
        read(value.get_ref()).map_err(|cause| ParseError::at(self.text, value.span().start, cause))
    }

    fn optional<T, U>(
        &self,
        value: Option<Spanned<T>>,
        read: impl Fn(&T) -> Result<U, String>,
    ) -> Result<Option<U>, ParseError> {
        value.map(|value| self.field(&value, read)).transpose()
    }

    /// A space that only looks like one is the likelier cause of a fault on its line.
    fn explain(&self, cause: &toml::de::Error) -> ParseError {
        let at = self.text.floor_char_boundary(cause.span().map_or(0, |span| span.start));
        let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        let before_a_text = line.split(['"', '\'', '#']).next().unwrap_or_default();
        match before_a_text.char_indices().find(|(_, it)| it.is_whitespace() && !it.is_ascii()) {
            Some((column, space)) => {
                let cause = format!("a no-break space or the like (U+{:04X})", u32::from(space));
                ParseError::at(self.text, start + column, cause + "; type a plain space")
            }
            None => ParseError::at(self.text, at, with_advice(cause.message())),
        }
    }
}

fn in_order<T>(table: BTreeMap<Spanned<String>, T>) -> impl Iterator<Item = (Spanned<String>, T)> {
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries.into_iter()
}

/// In serde's message about an unknown name, puts the nearest one in place of the list.
fn with_advice(message: &str) -> String {
    let split = message.split_once("`, expected ").filter(|_| message.starts_with("unknown "));
    let Some((fault, list)) = split else { return message.into() };
    let wrong = fault.split_once('`').map_or(fault, |(_, name)| name);
    format!("{fault}`; {}", suggestion(wrong, list.split('`').skip(1).step_by(2)))
}

fn unused_name(name: &str) -> Result<String, String> {
    // Users have their own kinds named `block`, and theirs then comes first.
    match name != "block" && KINDS.iter().any(|kind| kind.name.eq_ignore_ascii_case(name)) {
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

fn core_count(cores: &usize) -> Result<usize, String> {
    match (1..=4096).contains(cores) {
        true => Ok(*cores),
        false => Err("expected 1 to 4096 cores".into()),
    }
}

fn memory_limit(megabytes: &u64) -> Result<u64, String> {
    match (1..=1 << 40).contains(megabytes) {
        true => Ok(megabytes << 20),
        false => Err("expected a number of megabytes, from 1".into()),
    }
}

/// `_` stands for a number that gets no name.
fn feature_names(text: &str) -> Result<Vec<String>, String> {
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

fn rejecting_pattern(pattern: &str) -> Result<Regex, String> {
    match output_pattern(pattern)? {
        pattern if pattern.find("any text").is_some_and(|found| found.is_empty()) => {
            Err("it matches any output, so every answer would be invalid".into())
        }
        pattern => Ok(pattern),
    }
}

/// The pattern matches the end of a path, so a file has one kind whichever folder was named.
fn file_pattern(pattern: &str) -> Result<GlobMatcher, String> {
    let anywhere = format!("**/{}", pattern.trim_start_matches("./").trim_start_matches('/'));
    let glob = GlobBuilder::new(&anywhere).literal_separator(true).case_insensitive(true).build();
    glob.map(|glob| glob.compile_matcher()).map_err(|cause| cause.kind().to_string())
}

fn output_pattern(pattern: &str) -> Result<Regex, String> {
    // A judge prints many lines, so `^` and `$` mean those of a line.
    regex::RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|cause| {
        let cause = cause.to_string();
        let last = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("not a regular expression: {last}")
    })
}
