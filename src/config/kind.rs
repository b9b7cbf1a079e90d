//! A kind of task as `runner.toml` declares it.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::GlobMatcher;
use regex::Regex;
use serde::Deserialize;

use super::answer_name::AnswerName;
use super::parameters::Parameter;
use super::team::{NamedSolver, Reference, TaskSettings};
use crate::base::Expression;
use crate::program::{Build, CommandLine, Generator, SourcePattern, Tester};
use crate::solve::{Formula, Goal};

/// One table `[kind.NAME]`. The fields are the keys of those names.
#[derive(Debug)]
pub(crate) struct KindConfig {
    pub(crate) name: String,
    pub(crate) tasks: GlobMatcher,
    /// Without a judge, the score that the solver prints is believed.
    pub(crate) judge: Option<CommandLine>,
    pub(crate) judge_limit: Duration,
    pub(crate) score: Regex,
    pub(crate) invalid: Option<Regex>,
    pub(crate) goal: Goal,
    pub(crate) features: Vec<String>,
    pub(crate) settings: Settings,
}

/// How a kind's tasks are run and reported. A built-in kind has the defaults, unless it has a table.
#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub(crate) build: Option<Build>,
    pub(crate) sources: Vec<SourcePattern>,
    pub(crate) files: Vec<SourcePattern>,
    /// May be left to `--solver`.
    pub(crate) solver: Option<Arc<CommandLine>>,
    pub(crate) solvers: Vec<NamedSolver>,
    pub(crate) tester: Option<Tester>,
    pub(crate) generator: Option<Generator>,
    pub(crate) formula: Formula,
    pub(crate) limit: Option<Duration>,
    pub(crate) over_time: Option<OverTime>,
    pub(crate) on_failure: OnFailure,
    /// In bytes.
    pub(crate) memory_limit: Option<u64>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) picture: Option<PictureFile>,
    /// The contest's own page. The dashboard serves it with the files of its folder.
    pub(crate) visualiser: Option<PathBuf>,
    pub(crate) answer_name: Option<AnswerName>,
    /// An expression of a task's features. That of `points` may also use `score` and `best`.
    pub(crate) target: Option<Expression>,
    pub(crate) points: Option<Expression>,
    pub(crate) reference: Option<Reference>,
    pub(crate) on_best: Option<CommandLine>,
    pub(crate) progress: Option<Regex>,
    pub(crate) proved: Option<Regex>,
    pub(crate) grace: Option<Duration>,
    pub(crate) margin: Duration,
    pub(crate) exit_codes: Vec<i32>,
    /// Where several apply to a task, the later ones win.
    pub(crate) for_tasks: Vec<TaskSettings>,
}

impl Settings {
    /// The kind's, and then those of each named solver.
    pub(crate) fn all_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().chain(self.solvers.iter().flat_map(|solver| &solver.parameters))
    }

    /// The commands of all its solvers.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &CommandLine> {
        self.solver.iter().chain(self.solvers.iter().map(|solver| &solver.command)).map(Arc::as_ref)
    }

    pub(crate) fn named(&self, solver: &str) -> Option<&NamedSolver> {
        self.solvers.iter().find(|it| it.name == solver)
    }

    /// The time limit that the keys give one of its solvers on a task: the task's own, the
    /// solver's, or the kind's.
    pub(crate) fn limit_for(&self, task: &Path, solver: Option<&str>) -> Option<Duration> {
        let of_task =
            self.for_tasks.iter().rev().find_map(|it| it.limit.filter(|_| it.applies_to(task)));
        of_task.or_else(|| self.named(solver?)?.limit).or(self.limit)
    }
}

/// What becomes of a solver that passes its time limit. Without the key, its answer may become
/// the best but the trial earns nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OverTime {
    /// It is an anytime solver, and earns the score of what it has written.
    Judge,
    /// Nothing of it is kept.
    Fail,
}

/// The key `on_failure`: whether a failed task costs only its own score, or the whole run's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnFailure {
    #[default]
    Task,
    Run,
}

/// The key `picture`: the file that the judge draws.
#[derive(Debug)]
pub(crate) struct PictureFile {
    /// From `folder`.
    pub(crate) file: PathBuf,
    pub(crate) media: Media,
    /// The configuration's folder, as a real path.
    pub(crate) folder: PathBuf,
}

impl PictureFile {
    pub(super) fn new(file: &str, folder: &Path) -> Result<Self, String> {
        let parts = Path::new(file).components().filter(|part| *part != Component::CurDir);
        let file: PathBuf = parts.collect();
        if !file.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err("expected a path inside this folder, such as vis.html".into());
        }
        let media = Media::of(&file).ok_or("the name must end in .html, .svg or .png")?;
        let folder = fs::canonicalize(folder).map_err(|cause| cause.to_string())?;
        Ok(Self { file, media, folder })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Media {
    Html,
    Svg,
    Png,
}

impl Media {
    /// By the file's extension.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "html" | "htm" => Some(Media::Html),
            "svg" => Some(Media::Svg),
            "png" => Some(Media::Png),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Media::Html => "html",
            Media::Svg => "svg",
            Media::Png => "png",
        }
    }
}
