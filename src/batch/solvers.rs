//! Makes a command's solvers ready: builds each, takes its snapshot, and checks that it can start.
//!
//! Trials name a solver by its index in the list, so solvers are only ever appended.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::Arc;

use super::effort::Effort;
use super::parameters::expression_of;
use super::rerun::Rerun;
use super::solver_choice::ChosenSolver;
use crate::base::{Digest, Error};
use crate::config::Domain;
use crate::plan::SolverType;
use crate::program::{self, CommandLine, FileSet, Parameters, Program};
use crate::solve::Cancel;
use crate::store::{SolverRecord, Sources};
use crate::tasks::TaskKind;
use crate::trial::{LocalExecutor, Passes, SolverSpec};

/// How a build is cancelled, and the function that is told what is being built.
#[derive(Debug, Clone, Default)]
pub(crate) struct BuildControl {
    pub(crate) cancel: Cancel,
    pub(crate) tell: Option<fn(&str)>,
}

/// A solver that is ready to run.
pub(super) struct Solver {
    member: ChosenSolver,
    /// Whether it is an earlier run's, as the baseline of a race.
    pub(super) is_rerun: bool,
    /// None for the kind's built-in strategies.
    pub(super) program: Option<Arc<Program>>,
    pub(super) solver_type: SolverType,
    /// Whether it is a built-in solver with a quick pass before its main one.
    pub(super) has_quick_pass: bool,
}

impl Deref for Solver {
    type Target = ChosenSolver;

    fn deref(&self) -> &ChosenSolver {
        &self.member
    }
}

/// A command's solvers. A trial names its solver by its index in `list`.
#[derive(Default)]
pub(super) struct Solvers {
    pub(super) list: Vec<Solver>,
    /// The files of their snapshots.
    pub(super) sources: Sources,
    pub(super) executables: Sources,
}

impl Solvers {
    pub(super) fn prepare(
        members: &[ChosenSolver],
        strategy: &str,
        control: &BuildControl,
    ) -> Result<Self, Error> {
        let tell = |text: &str| control.tell.iter().for_each(|tell| tell(text));
        let mut solvers = Self::default();
        for members in members.chunk_by(|one, other| one.kind.name() == other.kind.name()) {
            let (kind, settings) = (&members[0].kind, members[0].kind.settings());
            let sources =
                program::build(settings.build.as_ref(), &settings.sources, &control.cancel, &tell)?;
            for member in members {
                let role =
                    member.name.as_ref().map_or("solver".into(), |name| format!("solver {name}"));
                confirm_startable(&role, member.command.as_deref())?;
                let (program, executables) =
                    member.command.clone().map(|it| Program::snapshot(it, &sources)).unzip();
                solvers.list.push(Solver::new(member, program.map(Arc::new), strategy)?);
                solvers.executables.extend(executables.into_iter().flat_map(contents));
            }
            confirm_startable("tester", settings.tester.as_ref().map(|it| &it.command))?;
            confirm_startable("judge", kind.judge_command())?;
            confirm_startable("command of on_best", settings.on_best.as_ref())?;
            solvers.sources.extend(contents(sources));
        }
        Ok(solvers)
    }

    /// The kind's solvers, each with its index in the list.
    pub(super) fn of_kind(&self, kind: &TaskKind) -> impl Iterator<Item = (usize, &Solver)> {
        self.list.iter().enumerate().filter(|(_, it)| it.kind.name() == kind.name() && !it.is_rerun)
    }

    pub(super) fn add_rerun(&mut self, rerun: &Rerun) {
        let again = |solver: &Solver| {
            let program = rerun.programs.get(solver.kind.name()).cloned();
            let command = program.as_ref().map(|program| program.command.clone());
            let member = ChosenSolver { command, ..solver.member.clone() };
            Solver {
                member,
                is_rerun: true,
                program,
                solver_type: SolverType::Program,
                has_quick_pass: false,
            }
        };
        self.list.extend(self.list.iter().map(again).collect::<Vec<_>>());
    }

    pub(super) fn rerun_for(&self, kind: &TaskKind) -> Option<usize> {
        self.list.iter().position(|solver| solver.is_rerun && solver.kind.name() == kind.name())
    }

    /// What a race needs in order to run the user's programs again.
    pub(super) fn records(&self) -> BTreeMap<String, SolverRecord> {
        self.list.iter().filter_map(|it| Some((it.key(), it.program.as_ref()?.record()))).collect()
    }

    /// One digest for all the user's programs, if there are any.
    pub(super) fn version(&self) -> Option<String> {
        let programs = self.list.iter().flat_map(|solver| &solver.program);
        let versions: BTreeSet<_> = programs.map(|program| program.version.to_string()).collect();
        (!versions.is_empty())
            .then(|| Digest::of(versions.iter().map(String::as_bytes)).to_string())
    }

    /// Fails if a parameter's value would be put into a shell's script and has characters that are
    /// special there. `changes` are those of `--set`. With `tries_choices`, as in a tuning, every
    /// declared choice is checked too.
    pub(super) fn confirm_plain(
        &self,
        changes: &Parameters,
        tries_choices: bool,
    ) -> Result<(), Error> {
        for solver in &self.list {
            let mut values = Vec::from_iter(solver.parameters(None, changes));
            values.extend(
                solver.kind.settings().for_tasks.iter().flat_map(|it| it.parameters.clone()),
            );
            values.retain(|(name, value)| expression_of(solver, name, value).is_none());
            for parameter in solver.declared().into_iter().filter(|_| tries_choices) {
                if let Domain::Choice(choices) = &parameter.domain {
                    values.extend(choices.iter().map(|it| (parameter.name.clone(), it.clone())));
                }
            }
            for (command, (name, value)) in solver.command.iter().cycle().zip(&values) {
                command.confirm_plain(name, value).map_err(Error::cannot_start)?;
            }
        }
        Ok(())
    }

    /// Each program with its name in specs, and whether it is a race's baseline.
    pub(super) fn programs(&self) -> Vec<(String, Arc<Program>, bool)> {
        self.list
            .iter()
            .filter_map(|it| Some((it.key(), it.program.clone()?, it.is_rerun)))
            .collect()
    }

    pub(super) fn local_executor(&self, effort: &Effort, threads: usize) -> LocalExecutor {
        let kinds = self.list.iter().map(|it| (it.kind.name().into(), it.kind.clone()));
        let programs = self.programs().into_iter().map(|(name, it, _)| (name, it)).collect();
        let memory = effort.memory_pool(threads);
        LocalExecutor { kinds: kinds.collect(), programs, memory, echoes_errors: false }
    }
}

impl Solver {
    fn new(
        member: &ChosenSolver,
        program: Option<Arc<Program>>,
        strategy: &str,
    ) -> Result<Self, Error> {
        let passes = if program.is_some() { Vec::new() } else { member.kind.passes(strategy) };
        let solver_type = match (&program, passes.last()) {
            (Some(_), _) => SolverType::Program,
            (None, Some(true)) => SolverType::Anytime,
            (None, Some(false)) => SolverType::Exact,
            (None, None) => {
                let cause =
                    format!("the kind {} names no solver; pass --solver", member.kind.name());
                return Err(Error::cannot_start(cause));
            }
        };
        let (member, has_quick_pass) = (member.clone(), passes.len() > 1);
        Ok(Self { member, is_rerun: false, program, solver_type, has_quick_pass })
    }

    /// Its name among the command's programs: `KIND`, or `KIND.SOLVER`.
    fn key(&self) -> String {
        let name = self.name.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
        format!("{}{name}{}", self.kind.name(), if self.is_rerun { " (again)" } else { "" })
    }

    /// `passes` and `work` are for a built-in solver, and `parameters` for a program.
    pub(super) fn spec(
        &self,
        effort: &Effort,
        (passes, work): (Passes, Option<u64>),
        parameters: Parameters,
    ) -> SolverSpec {
        match self.program {
            Some(_) => SolverSpec::Program {
                name: self.key(),
                parameters,
                memory_limit: effort.memory_limit(&self.kind),
            },
            None => SolverSpec::Strategy { name: effort.strategy.clone(), passes, work },
        }
    }
}

fn confirm_startable(role: &str, command: Option<&CommandLine>) -> Result<(), Error> {
    let confirmed = command.map_or(Ok(()), CommandLine::confirm_startable);
    confirmed.map_err(|cause| Error::cannot_start(format_args!("the {role} cannot start: {cause}")))
}

fn contents(files: FileSet) -> Sources {
    files.into_iter().map(|(name, (_, file))| (name, file)).collect()
}
