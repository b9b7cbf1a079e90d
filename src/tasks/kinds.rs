//! Tells which kind of task a file holds.

use std::path::Path;
use std::sync::Arc;

use super::command::CommandLine;
use super::config::{self, Config};
use super::own_kind::OwnKind;
use super::parameters::{Assignment, Parameters, settings};
use super::places::Places;
use crate::base::Error;
use crate::puzzles::{KINDS, Kind};
use crate::solve::{Formula, Input, Item};

#[derive(Debug, Clone)]
pub(crate) enum TaskKind {
    BuiltIn(&'static Kind),
    /// From `runner.toml`.
    Own(Arc<OwnKind>),
}

impl TaskKind {
    pub(crate) fn name(&self) -> &str {
        match self {
            TaskKind::BuiltIn(kind) => kind.name,
            TaskKind::Own(kind) => &kind.name,
        }
    }

    pub(crate) fn own(&self) -> Option<&OwnKind> {
        if let TaskKind::Own(kind) = self { Some(kind) } else { None }
    }

    pub(crate) fn formula(&self) -> Formula {
        self.own().map_or(Formula::default(), |kind| kind.formula)
    }

    /// Its parameters' defaults, with `changes`.
    pub(crate) fn parameters(&self, changes: &Parameters) -> Parameters {
        let declared = self.own().into_iter().flat_map(|kind| &kind.parameters);
        declared.map(|it| (it.name.clone(), it.default.clone())).chain(changes.clone()).collect()
    }

    pub(crate) fn items(&self) -> &'static [Item] {
        if let TaskKind::BuiltIn(kind) = self { kind.items } else { &[] }
    }

    pub(crate) fn takes_purchases(&self) -> bool {
        !self.items().is_empty()
    }
}

/// What `--strategy` can name: `auto`, and the strategies of every built-in kind.
pub(crate) fn strategy_names() -> Vec<&'static str> {
    let names = KINDS.iter().flat_map(|kind| (kind.strategies)());
    let names: indexmap::IndexSet<_> = ["auto"].into_iter().chain(names).collect();
    names.into_iter().collect()
}

/// The built-in kind with this name.
pub(crate) fn built_in_kind(name: &str) -> Result<&'static Kind, String> {
    KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
        format!("the kinds are {}", names.join(", "))
    })
}

/// The user's kinds, which have the first say, and the built-in ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Kinds {
    own: Vec<Arc<OwnKind>>,
    pub(crate) places: Places,
}

impl Kinds {
    /// Reads `config`, or else any `runner.toml` in the current folder.
    pub(crate) fn load(config: Option<&Path>) -> Result<Self, Error> {
        let Config { places, kinds } = config::load(config).map_err(Error::before_start)?;
        Ok(Self { own: kinds.into_iter().map(Arc::new).collect(), places })
    }

    /// Each combination of the values that `--set` lists. `solver` is that of `--solver`.
    pub(crate) fn settings(
        &self,
        assignments: &[Assignment],
        solver: Option<&str>,
    ) -> Result<Vec<Parameters>, Error> {
        let declared: Vec<_> = self.own.iter().flat_map(|kind| &kind.parameters).collect();
        let solver = solver.and_then(|line| CommandLine::parse(line, None).ok());
        let solvers = || self.own.iter().flat_map(|kind| &kind.solver).chain(&solver);
        settings(assignments, &declared, |name| solvers().any(|it| it.takes_parameter(name)))
            .map_err(Error::cannot_start)
    }

    pub(crate) fn named(&self, name: &str) -> Result<TaskKind, Error> {
        if let Some(own) = self.own.iter().find(|own| own.name == name) {
            return Ok(TaskKind::Own(own.clone()));
        }
        built_in_kind(name).map(TaskKind::BuiltIn).map_err(|known| {
            let own: String = self.own.iter().flat_map(|own| [", ", &own.name]).collect();
            Error::cannot_start(format_args!("no kind is named {name}; {known}{own}"))
        })
    }

    /// The kind of a file that the user named, whatever its extension.
    pub(crate) fn detect(&self, path: &Path, bytes: &[u8]) -> Result<TaskKind, Error> {
        (self.by_name(path).or_else(|| Self::by_content(bytes)))
            .ok_or_else(|| Error::in_file(path, "not a task of any known kind"))
    }

    pub(super) fn by_name(&self, path: &Path) -> Option<TaskKind> {
        let own = self.own.iter().find(|own| own.takes(path)).cloned().map(TaskKind::Own);
        let extension = path.extension().unwrap_or_default();
        let built_in = KINDS.iter().find(|kind| extension.eq_ignore_ascii_case(kind.extension));
        own.or(built_in.map(TaskKind::BuiltIn))
    }

    pub(super) fn by_content(bytes: &[u8]) -> Option<TaskKind> {
        let input = Input::new(bytes, "");
        KINDS.iter().find(|kind| (kind.recognises)(&input)).map(TaskKind::BuiltIn)
    }
}
