//! Which solver a task gets: the built-in strategies, or the user's program.

use super::request::{Outcome, Request};
use super::search::Recruit;
use super::{outside, search};
use crate::base::Error;
use crate::batch::plan::Manner;
use crate::store::Entry;
use crate::tasks::{CommandLine, Placeholder, TaskKind};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Solver<'a> {
    BuiltIn {
        strategy: &'a str,
        /// Whether passes come before the last one.
        has_quick_pass: bool,
        /// Whether the last pass is anytime.
        anytime: bool,
    },
    Program(&'a CommandLine),
}

impl<'a> Solver<'a> {
    pub(crate) fn choose(
        kind: &'a TaskKind,
        strategy: &'a str,
        program: Option<&'a CommandLine>,
    ) -> Result<Self, Error> {
        match (program, kind) {
            (Some(program), _) => Ok(Solver::Program(program)),
            (None, TaskKind::Own(kind)) => {
                kind.solver.as_ref().map(Solver::Program).ok_or_else(|| {
                    let name = &kind.name;
                    Error::cannot_start(format_args!(
                        "the kind {name} names no solver; pass --solver"
                    ))
                })
            }
            (None, TaskKind::BuiltIn(kind)) => {
                let anytime = (kind.anytime)(strategy);
                let (has_quick_pass, anytime) = (anytime.len() > 1, anytime.last() == Some(&true));
                Ok(Solver::BuiltIn { strategy, has_quick_pass, anytime })
            }
        }
    }

    /// Fails unless the user's programs for this kind exist and may be run.
    pub(crate) fn confirm_startable(self, kind: &TaskKind) -> Result<(), Error> {
        let cause =
            |program: &CommandLine| program.confirm_startable().err().map(|it| it.to_string());
        self.unstartable(kind, cause).map_or(Ok(()), Err)
    }

    /// Why one of the user's programs for this kind failed to start when it was first run.
    pub(crate) fn start_failure(self, kind: &TaskKind) -> Option<Error> {
        self.unstartable(kind, CommandLine::start_failure)
    }

    fn unstartable(
        self,
        kind: &TaskKind,
        cause: fn(&CommandLine) -> Option<String>,
    ) -> Option<Error> {
        let solver = if let Solver::Program(solver) = self { cause(solver) } else { None };
        let judge = kind.own().and_then(|kind| cause(kind.judge.as_ref()?));
        let (role, cause) = solver.map(|it| ("solver", it)).or(judge.map(|it| ("judge", it)))?;
        Some(Error::cannot_start(format_args!("the {role} cannot start: {cause}")))
    }

    pub(crate) fn command(self) -> Option<&'a CommandLine> {
        if let Solver::Program(command) = self { Some(command) } else { None }
    }

    pub(crate) fn has_quick_pass(self) -> bool {
        matches!(self, Solver::BuiltIn { has_quick_pass: true, .. })
    }

    /// Whether a program is handed an answer to start from; None for a built-in solver.
    pub(crate) fn takes_best(self) -> Option<bool> {
        if let Solver::Program(it) = self { Some(it.uses(Placeholder::Best)) } else { None }
    }

    pub(crate) fn manner(self) -> Manner {
        match self {
            Solver::BuiltIn { anytime: true, .. } => Manner::Anytime,
            Solver::BuiltIn { anytime: false, .. } => Manner::Exact,
            Solver::Program(_) => Manner::Program,
        }
    }

    /// `on_gain` hears of answers found on the way, so that they can be saved at once.
    pub(crate) fn solve(
        self,
        request: Request,
        recruit: Recruit,
        on_gain: impl Fn(Entry) + Send + Sync + 'static,
    ) -> Outcome {
        match self {
            Solver::BuiltIn { strategy, .. } => search::solve(strategy, request, recruit, on_gain),
            Solver::Program(command) => outside::solve(command, &request, &on_gain),
        }
    }
}
