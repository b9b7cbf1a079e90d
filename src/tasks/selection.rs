//! Which tasks a command is about: a folder, and the filters on its tasks.

use std::path::PathBuf;

use super::condition::Condition;
use crate::base::Range;

#[derive(Debug, Clone, Default)]
pub(crate) struct Selection {
    /// A folder of tasks, or one task. None means the folder in `runner.toml`, or else the default
    /// one.
    pub(crate) path: Option<PathBuf>,
    pub(crate) solutions: Option<PathBuf>,
    pub(crate) filter: Filter,
    pub(crate) scope: Scope,
    pub(crate) config: Option<PathBuf>,
    /// Set by a command that shows no share, gap or points. It does not read the tables of the key
    /// `reference`, so a missing or malformed one cannot stop it.
    pub(crate) skips_references: bool,
}

/// A task must pass all three.
#[derive(Debug, Clone, Default)]
pub(crate) struct Filter {
    /// Positions in the sorted list of all the folder's tasks.
    pub(crate) range: Option<Range>,
    /// Globs, of which a task's name must match one. Empty for all tasks.
    pub(crate) only: Vec<String>,
    /// What a task's features must all fit.
    pub(crate) conditions: Vec<Condition>,
}

impl Filter {
    pub(crate) fn is_set(&self) -> bool {
        self.range.is_some() || !self.only.is_empty() || !self.conditions.is_empty()
    }
}

/// How the key `range` applies. `--range` and `--only` take its place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    /// It chooses the tasks to solve.
    Range,
    /// Tasks outside it count too if they have an answer or a trial, so that no result is hidden.
    RangeAndTried,
    /// It is ignored.
    #[default]
    All,
}
