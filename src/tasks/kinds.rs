//! Tells which kind of task a file holds.
//!
//! The user's kinds take priority over the built-in ones, and a file's name over its content.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::built_in::{self, built_in_kind};
use super::places::Places;
use super::problem::TaskKind;
use super::user_defined::UserDefined;
use crate::base::{Error, Range};
use crate::config::{self, Assignment, HostList, Settings, settings};
use crate::program::{CommandLine, Parameters, SourcePattern};
use crate::puzzles::{KINDS, Kind};

/// The longest `grace_seconds` that any of these kinds sets, or 0.
pub(crate) fn longest_grace<'a>(kinds: impl IntoIterator<Item = &'a TaskKind>) -> Duration {
    kinds.into_iter().filter_map(|kind| kind.settings().grace).max().unwrap_or_default()
}

/// The user's kinds, which come first, and the built-in ones.
#[derive(Debug, Clone)]
pub(crate) struct Kinds {
    own: Vec<TaskKind>,
    /// In the order of [`KINDS`].
    built_in: Vec<TaskKind>,
    pub(crate) places: Places,
    /// The values of the top-level keys of these names.
    pub(crate) range: Option<Range>,
    pub(crate) cores: Option<usize>,
    pub(crate) hosts: Option<HostList>,
    pub(crate) files: Arc<[SourcePattern]>,
    /// The path of `runner.toml`, which need not exist.
    pub(crate) config: PathBuf,
}

impl Kinds {
    /// Reads `config`, or else any `runner.toml` in the current folder.
    pub(crate) fn load(config: Option<&Path>) -> Result<Self, Error> {
        Self::read(config, None)
    }

    /// The same on another machine, where the copies of the user's files lie under `root`.
    pub(crate) fn load_under(config: &Path, root: &Path) -> Result<Self, Error> {
        Self::read(Some(config), Some(root))
    }

    fn read(config: Option<&Path>, root: Option<&Path>) -> Result<Self, Error> {
        let mut config = config::load(config, root).map_err(Error::before_start)?;
        let built_in = |kind: &'static Kind| {
            let table = config.built_in.extract_if(.., |(it, _)| it.name == kind.name).last();
            built_in::configured(kind, table.map(|(_, settings)| settings).unwrap_or_default())
        };
        let built_in = KINDS.iter().map(built_in).collect();
        let own = config.kinds.into_iter().map(|kind| Arc::new(UserDefined::new(kind)) as TaskKind);
        let places = Places { directory: config.directory, solutions: config.solutions };
        let (range, cores, hosts) = (config.range, config.cores, config.hosts);
        let (files, config) = (config.files.into(), config.path);
        Ok(Self { own: own.collect(), built_in, places, range, cores, hosts, files, config })
    }

    /// Each combination of the values that `--set` lists. `solver` is that of `--solver`.
    pub(crate) fn settings(
        &self,
        assignments: &[Assignment],
        solver: Option<&str>,
    ) -> Result<Vec<Parameters>, Error> {
        let own = || self.all().map(|kind| kind.settings());
        let declared: Vec<_> = own().flat_map(Settings::all_parameters).collect();
        let solver = solver.and_then(|line| CommandLine::parse(line, None).ok());
        let solvers = || own().flat_map(Settings::commands).chain(&solver);
        settings(assignments, &declared, |name| solvers().any(|it| it.takes_parameter(name)))
            .map_err(Error::cannot_start)
    }

    pub(crate) fn named(&self, name: &str) -> Result<TaskKind, Error> {
        let exact = match self.own.iter().any(|own| own.name() == name) {
            true => name,
            false => built_in_kind(name).map(|kind| kind.name).map_err(|known| {
                let own: String = self.own.iter().flat_map(|own| [", ", own.name()]).collect();
                Error::cannot_start(format_args!("no kind is named {name}; {known}{own}"))
            })?,
        };
        Ok(self.all().find(|kind| kind.name() == exact).expect("it is listed").clone())
    }

    /// The kind of a file that the user named, whatever its extension.
    pub(crate) fn detect(&self, path: &Path, bytes: &[u8]) -> Result<TaskKind, Error> {
        (self.by_name(path).or_else(|| self.by_content(bytes)))
            .ok_or_else(|| Error::in_file(path, "not a task of any known kind"))
    }

    pub(super) fn by_name(&self, path: &Path) -> Option<TaskKind> {
        self.all().find(|kind| kind.takes(path)).cloned()
    }

    pub(super) fn by_content(&self, bytes: &[u8]) -> Option<TaskKind> {
        built_in::by_content(bytes).map(|place| self.built_in[place].clone())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &TaskKind> {
        self.own.iter().chain(&self.built_in)
    }
}
