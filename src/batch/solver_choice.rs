//! Chooses the solvers that a command uses for each kind, with their limits and parameters.
//!
//! A flag overrides a task's table in `runner.toml`, which overrides the solver's, and that the
//! kind's.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::effort::Effort;
use crate::base::{Error, suggestion};
use crate::config::{BUILT_IN_SOLVER, DEFAULT_SOLVER, Parameter};
use crate::program::{CommandLine, Parameters, Placeholder};
use crate::tasks::{Folder, TaskKind};

/// One solver of a kind, before it is built.
#[derive(Debug, Clone)]
pub(super) struct ChosenSolver {
    pub(super) kind: TaskKind,
    /// Set if the kind has named solvers, unless `--solver` gives a command.
    pub(super) name: Option<String>,
    /// None for the kind's built-in strategies.
    pub(super) command: Option<Arc<CommandLine>>,
}

/// The solvers of the tasks' `kinds`, in the order of `plan::Profile::solvers`. `choice` is the
/// value of `--solver`. If it is a solver's name, kinds without that solver get none. Otherwise it
/// is a command for all kinds.
pub(super) fn choose_solvers<'a>(
    kinds: impl Iterator<Item = &'a TaskKind>,
    choice: Option<&str>,
) -> Result<Vec<ChosenSolver>, Error> {
    let kinds: IndexMap<_, _> = kinds.map(|kind| (kind.name(), kind)).collect();
    let mut all: Vec<_> = kinds.values().flat_map(|kind| ChosenSolver::all_of(kind)).collect();
    let Some(choice) = choice else { return Ok(all) };
    let names: Vec<_> = all.iter().filter_map(|member| member.name.clone()).collect();
    if names.iter().any(|name| name == choice) {
        all.retain(|member| member.name.as_deref() == Some(choice));
        return Ok(all);
    }
    let refuse = |cause: String| Error::cannot_start(format_args!("--solver: {cause}"));
    let command = Arc::new(CommandLine::parse(choice, None).map_err(refuse)?);
    if !names.is_empty() && !choice.contains(['/', ' ']) && command.confirm_startable().is_err() {
        let advice = suggestion(choice, names.iter().map(String::as_str));
        return Err(refuse(format!("no solver or program is named {choice}; {advice}")));
    }
    Ok(kinds
        .into_values()
        .map(|kind| ChosenSolver { kind: kind.clone(), name: None, command: Some(command.clone()) })
        .collect())
}

/// The same for a folder's kinds. Tasks that are left without a solver are removed from the folder.
pub(super) fn narrow(
    folder: &mut Folder,
    choice: Option<&str>,
) -> Result<Vec<ChosenSolver>, Error> {
    let members = choose_solvers(folder.tasks.iter().map(|task| &task.kind), choice)?;
    folder.tasks.retain(|task| members.iter().any(|it| it.kind.name() == task.kind.name()));
    Ok(members)
}

/// Fails unless each kind has one solver. `command` is what needs that, such as "a race".
pub(super) fn confirm_one_each(members: &[ChosenSolver], command: &str) -> Result<(), Error> {
    let mut kinds = members.chunk_by(|one, other| one.kind.name() == other.kind.name());
    let Some(several) = kinds.find(|members| members.len() > 1) else { return Ok(()) };
    let names: Vec<_> = several.iter().filter_map(|member| member.name.as_deref()).collect();
    let (kind, names) = (several[0].kind.name(), names.join(", "));
    Err(Error::cannot_start(format_args!(
        "{command} takes one solver, and {kind} has {names}; choose with --solver NAME"
    )))
}

impl ChosenSolver {
    fn all_of(kind: &TaskKind) -> Vec<Self> {
        let settings = kind.settings();
        let has_names = !settings.solvers.is_empty();
        let member = |name: &str, command| Self {
            kind: kind.clone(),
            name: has_names.then(|| name.into()),
            command,
        };
        let is_built_in = kind.goal().is_none();
        let own = match &settings.solver {
            Some(command) => Some(member(DEFAULT_SOLVER, Some(command.clone()))),
            None => (is_built_in || !has_names).then(|| member(BUILT_IN_SOLVER, None)),
        };
        let named = settings.solvers.iter().map(|it| member(&it.name, Some(it.command.clone())));
        let mut all: Vec<_> = own.into_iter().chain(named).collect();
        all.sort_by_key(|it| (it.command.is_some(), it.needs_best(), it.takes_best()));
        all
    }

    /// Whether a program is handed an answer to start from; None for a built-in solver.
    pub(super) fn takes_best(&self) -> Option<bool> {
        self.command.as_ref().map(|command| command.uses(Placeholder::Best))
    }

    pub(super) fn needs_best(&self) -> bool {
        self.name
            .as_ref()
            .and_then(|name| self.kind.settings().named(name))
            .is_some_and(|it| it.needs_best)
    }

    /// Its time limit on a task, if a flag or a key states one.
    pub(super) fn limit(&self, effort: &Effort, task: &Path) -> Option<Duration> {
        effort.limit.or_else(|| self.kind.settings().limit_for(task, self.name.as_deref()))
    }

    /// Its own parameters, and those of its kind that it does not declare again.
    pub(super) fn declared(&self) -> Vec<&Parameter> {
        let settings = self.kind.settings();
        let own = self
            .name
            .as_ref()
            .and_then(|name| settings.named(name))
            .map_or(&[][..], |it| &it.parameters);
        let shared =
            settings.parameters.iter().filter(|it| own.iter().all(|own| own.name != it.name));
        shared.chain(own).collect()
    }

    /// Its name, if this parameter is declared in its own table and not only in its kind's.
    pub(super) fn declaring(&self, parameter: &str) -> Option<&str> {
        let own = self.kind.settings().named(self.name.as_ref()?)?;
        own.parameters.iter().any(|it| it.name == parameter).then_some(&own.name)
    }

    /// Its parameters' defaults, then the values for this `task`, and then `changes`.
    pub(super) fn parameters(&self, task: Option<&Path>, changes: &Parameters) -> Parameters {
        let defaults = self.declared().into_iter().map(|it| (it.name.clone(), it.default.clone()));
        let tables = self
            .kind
            .settings()
            .for_tasks
            .iter()
            .filter(|it| task.is_some_and(|task| it.applies_to(task)));
        defaults.chain(tables.flat_map(|it| it.parameters.clone())).chain(changes.clone()).collect()
    }
}
