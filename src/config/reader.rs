//! Reads `runner.toml`, and names the line of any fault.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use toml::{Spanned, Value};

use super::answer_name::AnswerName;
use super::hosts::HostList;
use super::kind::{KindConfig, PictureFile, Settings};
use super::parameters::Parameter;
use super::tables::{File, KindTable, Named, SolverTable, TaskTable, Text, in_order};
use super::team::{NamedSolver, Reference, TaskSettings};
use super::{mistakes, values};
use crate::base::{
    Error, ParseError, Range, decode, folder_of, read_file, read_if_present, suggestion,
};
use crate::program::{Build, CommandLine, Generator, Placeholder, SourcePattern, Tester};
use crate::puzzles::{KINDS, Kind};
use crate::solve::Formula;

const DEFAULT_FILE: &str = "runner.toml";
/// Patterns take hundreds of times their length in memory once they are compiled.
const MAX_BYTES: usize = 64 << 10;
const JUDGE_LIMIT: Duration = Duration::from_secs(20);

/// What `runner.toml` says.
#[derive(Default)]
pub(crate) struct Config {
    /// Its own path. The file need not exist.
    pub(crate) path: PathBuf,
    /// The keys of these names, as paths from the current folder.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) solutions: Option<PathBuf>,
    pub(crate) range: Option<Range>,
    pub(crate) cores: Option<usize>,
    pub(crate) hosts: Option<HostList>,
    pub(crate) files: Vec<SourcePattern>,
    pub(crate) kinds: Vec<KindConfig>,
    /// The built-in kinds that have a table.
    pub(crate) built_in: Vec<(&'static Kind, Settings)>,
}

/// Reads the file `named`, or else any `runner.toml` in the current folder. On another machine, `root`
/// is where the copies of the user's files lie.
pub(crate) fn load(named: Option<&Path>, root: Option<&Path>) -> Result<Config, Error> {
    let path = named.unwrap_or(Path::new(DEFAULT_FILE));
    let bytes = if named.is_some() { Some(read_file(path)?) } else { read_if_present(path)? };
    let text = decode(&bytes.unwrap_or_default());
    if text.len() > MAX_BYTES {
        let cause = format!("larger than the limit of {} KiB", MAX_BYTES >> 10);
        return Err(Error::in_file(path, cause));
    }
    Reader { text: &text, path, folder: folder_of(path), root }
        .config()
        .map_err(|it| Error::in_file(path, it))
}

/// Paths are from `folder`, and commands run there, so that they mean the same from anywhere.
struct Reader<'a> {
    text: &'a str,
    path: &'a Path,
    folder: &'a Path,
    root: Option<&'a Path>,
}

impl Reader<'_> {
    fn config(&self) -> Result<Config, ParseError> {
        let file: File = toml::from_str(self.text).map_err(|cause| self.explain(&cause))?;
        let folder = self.folder.strip_prefix(".").unwrap_or(self.folder);
        let mut config = Config {
            path: self.path.into(),
            directory: file.directory.map(|path| folder.join(path)),
            solutions: file.solutions.map(|path| folder.join(path)),
            range: self.optional(&file.range, |text| text.parse())?,
            cores: self.optional(&file.cores, values::core_count)?,
            hosts: self.optional(&file.hosts, values::host_list)?,
            files: self.patterns("files", &file.files)?,
            ..Config::default()
        };
        for (name, table) in in_order(&file.kind) {
            // A kind of the user's may have a built-in kind's name, such as `block`, and then takes
            // priority.
            let is_own = name.get_ref() == "block" && table.tasks.is_some();
            match KINDS
                .iter()
                .find(|kind| kind.name.eq_ignore_ascii_case(name.get_ref()) && !is_own)
            {
                Some(kind) => config.built_in.push((kind, self.built_in(kind, table)?)),
                None => config.kinds.push(self.kind(name, table)?),
            }
        }
        Ok(config)
    }

    fn built_in(
        &self,
        Kind { name, .. }: &Kind,
        table: &KindTable,
    ) -> Result<Settings, ParseError> {
        let Some((key, offset)) = table.first_key_of_an_own_kind() else {
            return self.settings(table, &[]);
        };
        let advice = format!(
            "to run your own solver on it, add a table [kind.{name}.solvers.NAME] or pass --solver"
        );
        Err(ParseError::at(
            self.text,
            offset,
            format!("{name} is a built-in kind, and takes no `{key}`; {advice}"),
        ))
    }

    fn kind(&self, name: &Text, table: &KindTable) -> Result<KindConfig, ParseError> {
        let missing = |key| {
            let built_in = KINDS.iter().map(|kind| kind.name);
            let advice = match table.first_key_of_an_own_kind() {
                None => format!("; for a built-in kind, {}", suggestion(name.get_ref(), built_in)),
                Some(_) => String::new(),
            };
            ParseError::at(self.text, name.span().start, format!("missing field `{key}`{advice}"))
        };
        let judge = |line: &String| self.command(line).and_then(values::reading_the_answer);
        let features =
            self.optional(&table.features, |it| values::feature_names(it))?.unwrap_or_default();
        Ok(KindConfig {
            name: name.get_ref().clone(),
            tasks: self
                .optional(&table.tasks, |it| values::file_pattern(it))?
                .ok_or_else(|| missing("tasks"))?,
            judge: self.optional(&table.judge, judge)?,
            judge_limit: self.judge_limit(table)?,
            score: self
                .optional(&table.score, |it| values::output_pattern(it))?
                .ok_or_else(|| missing("score"))?,
            invalid: self.optional(&table.invalid, |it| values::verdict_pattern(it, "invalid"))?,
            goal: *table.goal.as_ref().ok_or_else(|| missing("goal"))?.get_ref(),
            settings: self.settings(table, &features)?,
            features,
        })
    }

    fn settings(&self, table: &KindTable, features: &[String]) -> Result<Settings, ParseError> {
        let picture = |file: &String| match table.judge.is_some() {
            true => PictureFile::new(file, self.folder),
            false => Err("a picture is drawn by the judge, and there is no key `judge`".into()),
        };
        let reference =
            |it: &Text| Reference::new(it.get_ref(), self.folder, self.place(it, "reference"));
        let features: Vec<_> =
            features.iter().map(String::as_str).filter(|name| *name != "_").collect();
        let with_scores = [&features[..], &["score", "best"]].concat();
        let judge_limit = self.judge_limit(table)?;
        let tester =
            |line: &String| Ok(Tester { command: self.command(line)?, limit: judge_limit });
        let solvers = in_order(&table.solvers).map(|(name, table)| self.solver(name, table));
        let mut settings = Settings {
            build: self.optional(&table.build, |script| Build::new(script, self.folder))?,
            sources: self.patterns("sources", &table.sources)?,
            files: self.patterns("files", &table.files)?,
            solver: self.optional(&table.solver, |line| self.command(line))?.map(Arc::new),
            solvers: solvers.collect::<Result<_, _>>()?,
            tester: self.optional(&table.tester, tester)?,
            generator: self.optional(&table.generator, |it| Generator::new(it, self.folder))?,
            formula: self.formula(table)?,
            limit: self.optional(&table.seconds, values::time_limit)?,
            over_time: table.over_time,
            on_failure: table.on_failure,
            memory_limit: self.optional(&table.memory_mb, values::memory_limit)?,
            parameters: self.parameters(&table.params)?,
            picture: self.optional(&table.picture, picture)?,
            visualiser: self.optional(&table.visualiser, |it| values::page(it, self.folder))?,
            answer_name: self.optional(&table.answer_name, |it| AnswerName::new(it))?,
            target: self.optional(&table.target, |it| values::expression(it, &features))?,
            points: self.optional(&table.points, |it| values::expression(it, &with_scores))?,
            reference: table.reference.as_ref().map(reference),
            on_best: self.optional(&table.on_best, |it| {
                self.command(it).and_then(values::on_best_command)
            })?,
            progress: self.optional(&table.progress, |it| values::output_pattern(it))?,
            proved: self.optional(&table.proved, |it| values::verdict_pattern(it, "optimal"))?,
            grace: self.optional(&table.grace_seconds, values::short_time)?,
            margin: self.optional(&table.margin_seconds, values::short_time)?.unwrap_or_default(),
            exit_codes: table.exit_codes.iter().map(|&code| code.into()).collect(),
            for_tasks: Vec::new(),
        };
        for (pattern, table) in in_order(&table.task) {
            settings.for_tasks.push(self.task_settings(pattern, table, &settings)?);
        }
        Ok(settings)
    }

    fn formula(&self, table: &KindTable) -> Result<Formula, ParseError> {
        let has_points = table.points.is_some();
        let stated = self.optional(&table.total, |&formula| match (formula, has_points) {
            (Formula::Points, false) => Err("this total needs the key `points`".into()),
            (Formula::Relative | Formula::Rank, true) => {
                Err("the key `points` makes the total their sum; remove one of the two".into())
            }
            _ => Ok(formula),
        })?;
        Ok(if has_points { Formula::Points } else { stated.unwrap_or_default() })
    }

    fn solver(&self, name: &Text, table: &SolverTable) -> Result<NamedSolver, ParseError> {
        let command = |line: &String| match self.command(line)? {
            command if table.needs_best && !command.uses(Placeholder::Best) => {
                Err("with needs_best, the command needs {best}".into())
            }
            command => Ok(Arc::new(command)),
        };
        Ok(NamedSolver {
            name: self.field(name, |name| values::solver_name(name))?,
            command: self.field(&table.command, command)?,
            limit: self.optional(&table.seconds, values::time_limit)?,
            parameters: self.parameters(&table.params)?,
            needs_best: table.needs_best,
        })
    }

    /// The `kind` has all its solvers and parameters.
    fn task_settings(
        &self,
        pattern: &Text,
        table: &TaskTable,
        kind: &Settings,
    ) -> Result<TaskSettings, ParseError> {
        let declared: Vec<_> = kind.all_parameters().collect();
        let value = |(name, value): (&Text, &Value)| {
            let text = self.field(name, |name| Parameter::value_among(name, value, &declared))?;
            Ok((name.get_ref().clone(), text))
        };
        Ok(TaskSettings {
            pattern: self.field(pattern, |it| values::file_pattern(it))?,
            place: self.place(pattern, pattern.get_ref()),
            limit: self.optional(&table.seconds, values::time_limit)?,
            parameters: in_order(&table.params).map(value).collect::<Result<_, _>>()?,
        })
    }

    fn parameters(&self, table: &Named<Value>) -> Result<Vec<Parameter>, ParseError> {
        let parameter = |(name, declared): (&Text, &Value)| {
            let new = |it: &String| Parameter::new(it, declared, self.place(name, it));
            self.field(name, |name| new(name).map_err(|it| format!("{name}: {}", with_advice(&it))))
        };
        in_order(table).map(parameter).collect()
    }

    fn judge_limit(&self, table: &KindTable) -> Result<Duration, ParseError> {
        Ok(self.optional(&table.judge_seconds, values::time_limit)?.unwrap_or(JUDGE_LIMIT))
    }

    fn command(&self, line: &str) -> Result<CommandLine, String> {
        let command = CommandLine::parse(line, Some(self.folder))?;
        Ok(self.root.into_iter().fold(command, CommandLine::under))
    }

    fn patterns(&self, key: &str, texts: &[Text]) -> Result<Vec<SourcePattern>, ParseError> {
        let pattern = |pattern: &Text| {
            let place = ParseError::at(self.text, pattern.span().start, key);
            self.field(pattern, |text| SourcePattern::new(text, self.path, place.clone()))
        };
        texts.iter().map(pattern).collect()
    }

    /// The start of a later message about the value.
    fn place<T>(&self, value: &Spanned<T>, subject: &str) -> String {
        Error::in_file(self.path, ParseError::at(self.text, value.span().start, subject))
            .to_string()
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
        value: &Option<Spanned<T>>,
        read: impl Fn(&T) -> Result<U, String>,
    ) -> Result<Option<U>, ParseError> {
        value.as_ref().map(|value| self.field(value, read)).transpose()
    }

    /// Turns the TOML parser's error into ours. If its line has a no-break space or the like, that
    /// is named as the cause.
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
            None => {
                let message = mistakes::explain(line, cause.message());
                ParseError::at(
                    self.text,
                    at,
                    message.unwrap_or_else(|| with_advice(cause.message())),
                )
            }
        }
    }
}

/// In serde's message about an unknown name, puts the nearest one in place of the list.
fn with_advice(message: &str) -> String {
    let split = message.split_once("`, expected ").filter(|_| message.starts_with("unknown "));
    let Some((fault, list)) = split else { return message.into() };
    let wrong = fault.split_once('`').map_or(fault, |(_, name)| name);
    format!("{fault}`; {}", suggestion(wrong, list.split('`').skip(1).step_by(2)))
}
