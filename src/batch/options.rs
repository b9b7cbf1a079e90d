//! The options of a run, as the command line or a user of the library sets them.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use super::clock::NightEnd;
use super::effort::Effort;
use super::rerun::Rerun;
use super::solvers::BuildControl;
use crate::coins::Purse;
use crate::program::Parameters;
use crate::remote::RemoteOptions;
use crate::store::RunRole;
use crate::tasks::{Scope, Selection};

/// The settings of a [`run`](crate::run). Each method is the command-line flag of its name.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub(crate) selection: Selection,
    pub(crate) effort: Effort,
    pub(crate) fresh: bool,
    pub(crate) name: Option<String>,
    pub(crate) night: Option<NightEnd>,
    pub(crate) solver: Option<String>,
    pub(crate) shard: Option<Shard>,
    /// How many seeds each task gets, from `--repeat`. None means one.
    pub(crate) repeats: Option<u32>,
    pub(crate) purse: Option<Purse>,
    /// For a sweep, each run's parameters, in place of those in `effort`.
    pub(crate) sweep: Vec<Parameters>,
    pub(crate) role: RunRole,
    /// A race's baseline, which is then the command's last run.
    pub(crate) rerun: Option<Arc<Rerun>>,
    pub(crate) build: BuildControl,
    /// None if the trials run on this machine.
    pub(crate) remote: Option<RemoteOptions>,
    /// The command line, for the history.
    pub(crate) arguments: Vec<String>,
}

impl Options {
    /// The parameters that `--set` gives one of the command's runs.
    pub(crate) fn parameters(&self, run: usize) -> &Parameters {
        let rerun = self.rerun_at(run).map(|rerun| &rerun.parameters);
        rerun.or(self.sweep.get(run)).unwrap_or(&self.effort.parameters)
    }

    pub(super) fn run_count(&self) -> usize {
        self.sweep.len().max(1) + usize::from(self.rerun.is_some())
    }

    pub(super) fn rerun_at(&self, run: usize) -> Option<&Rerun> {
        self.rerun.as_deref().filter(|_| run + 1 == self.run_count())
    }

    /// The name of this sort of command, for an error message, if it needs exactly one solver for
    /// each kind.
    pub(super) fn needing_one_solver(&self) -> Option<&'static str> {
        match self.role {
            RunRole::Race => Some("a race"),
            _ if !self.sweep.is_empty() => Some("a sweep"),
            _ => self.repeats.map(|_| "--repeat"),
        }
    }

    /// Whether its results are only of use if the solver and the judge stay the same throughout.
    pub(super) fn compares_runs(&self) -> bool {
        !self.sweep.is_empty() || self.role == RunRole::Race
    }

    /// A run's name. In a sweep it also has the values in which the settings differ.
    pub(super) fn name_of(&self, run: usize) -> Option<String> {
        let differs =
            |(name, value): &(&String, &String)| self.sweep.iter().any(|it| it[*name] != **value);
        let varied =
            self.parameters(run).iter().filter(differs).map(|(name, it)| format!("{name}={it}"));
        let parts: Vec<_> = self.name.iter().cloned().chain(varied).collect();
        (!parts.is_empty()).then(|| parts.join(","))
    }

    /// Solves every task in and under a folder, or the one task in a file.
    pub fn new(tasks: impl Into<PathBuf>) -> Self {
        let selection =
            Selection { path: Some(tasks.into()), scope: Scope::Range, ..Selection::default() };
        Self { selection, ..Self::default() }
    }

    /// The time limit per task, as `--minutes` sets it; ten minutes by default.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.effort.limit = Some(limit.min(LONGEST));
        self
    }

    /// Stops after this many units of search in place of a time.
    pub fn work(mut self, units: u64) -> Self {
        self.effort.work = Some(units);
        self
    }

    /// The number of worker threads, at least one; by default, the CPUs that the process may use.
    pub fn cores(mut self, cores: usize) -> Self {
        self.effort.cores = cores.max(1);
        self
    }

    /// `auto`, `greedy`, `astar` or `anneal`. A kind that lacks the strategy uses its own.
    pub fn strategy(mut self, name: impl Into<String>) -> Self {
        self.effort.strategy = name.into();
        self
    }

    /// By default a fresh one, chosen by [`Options::new`].
    pub fn seed(mut self, seed: u64) -> Self {
        self.effort.seed = seed;
        self
    }

    /// Keeps the answers in this folder, mirroring the task tree.
    pub fn solutions(mut self, folder: impl Into<PathBuf>) -> Self {
        self.selection.solutions = Some(folder.into());
        self
    }

    /// Takes only the tasks whose relative path matches this glob, or another given so.
    pub fn only(mut self, glob: impl Into<String>) -> Self {
        self.selection.filter.only.push(glob.into());
        self
    }

    /// Does not start from the kept answers. They are still replaced only by better ones.
    pub fn fresh(mut self) -> Self {
        self.fresh = true;
        self
    }

    /// Labels the run in the history.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Runs this command in place of the built-in strategies.
    pub fn solver(mut self, command: impl Into<String>) -> Self {
        self.solver = Some(command.into());
        self
    }
}

/// The longest limit, which keeps every deadline within the range of the clock.
pub(crate) const LONGEST: Duration = Duration::from_secs(10 * 366 * 24 * 3600);

/// The `index`-th of `count` parts of the task list, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Takes this shard's tasks round-robin, so that every shard gets some of each size in a sorted
    /// list.
    pub(super) fn select<T>(self, all: Vec<T>) -> Vec<T> {
        all.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| Some((index.parse().ok()?, count.parse().ok()?));
        match text.split_once('/').and_then(parse) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/3"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}
