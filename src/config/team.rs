//! The keys of a contest that takes answers: several solvers, settings for some tasks, and a table
//! of reference scores.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::GlobMatcher;

use super::parameters::Parameter;
use crate::program::{CommandLine, Parameters};

/// The names under which a kind's built-in strategies and its key `solver` stand among its solvers.
pub(crate) const BUILT_IN_SOLVER: &str = "built-in";
pub(crate) const DEFAULT_SOLVER: &str = "default";

/// One table `[kind.NAME.solvers.NAME]`.
#[derive(Debug)]
pub(crate) struct NamedSolver {
    pub(crate) name: String,
    pub(crate) command: Arc<CommandLine>,
    pub(crate) limit: Option<Duration>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) needs_best: bool,
}

/// One table `[kind.NAME.task.PATTERN]`.
#[derive(Debug)]
pub(crate) struct TaskSettings {
    pub(super) pattern: GlobMatcher,
    /// Where it stands, as the start of a message.
    pub(crate) place: String,
    pub(crate) limit: Option<Duration>,
    pub(crate) parameters: Parameters,
}

impl TaskSettings {
    /// The pattern is for the end of the task's path, with or without its extension.
    pub(crate) fn applies_to(&self, task: &Path) -> bool {
        let task = std::path::absolute(task).unwrap_or_else(|_| task.into());
        self.pattern.is_match(&task) || self.pattern.is_match(task.with_extension(""))
    }
}

/// The key `reference`.
#[derive(Debug)]
pub(crate) struct Reference {
    /// From the current folder.
    pub(crate) file: PathBuf,
    pub(crate) column: Option<String>,
    /// Where it stands, as the start of a message.
    pub(crate) place: String,
}

impl Reference {
    /// `text` is `FILE` or `FILE:COLUMN`.
    pub(super) fn new(text: &str, folder: &Path, place: String) -> Self {
        let split = text.rsplit_once(':').filter(|_| !folder.join(text).exists());
        let (file, column) =
            split.map_or((text, None), |(file, column)| (file, Some(column.into())));
        Self { file: folder.strip_prefix(".").unwrap_or(folder).join(file), column, place }
    }
}
