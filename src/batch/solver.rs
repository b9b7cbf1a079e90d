//! What is asked of a solver and what comes back, be it built in or the user's program.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::command::CommandLine;
use super::crew::{Crew, Worker};
use super::{OpenTask, TaskKind, outside, search};
use crate::base::{Digest, Error};
use crate::solve::Cancel;
use crate::store::{Conclusion, Entry, Judge};

const DEFAULT_LIMIT: Duration = Duration::from_secs(600);

/// How to solve: the settings that a run shares with the `solve` command.
#[derive(Debug, Clone)]
pub(crate) struct Effort {
    pub(crate) limit: Option<Duration>,
    pub(crate) work: Option<u64>,
    pub(crate) cores: usize,
    pub(crate) strategy: String,
    pub(crate) seed: u64,
}

impl Default for Effort {
    fn default() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self { limit: None, work: None, cores, strategy: "auto".into(), seed: fresh_seed() }
    }
}

impl Effort {
    pub(crate) fn limit(&self) -> Duration {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }
}

/// Differs from call to call, and from machine to machine.
pub(super) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) >> 33
}

/// Each task has a seed of its own, or one lucky seed would lift a whole run and fool `compare`.
/// The task's folder is left out, so that `--problem-file` repeats an attempt of a wider run.
pub(super) fn task_seed(run_seed: u64, task: &OpenTask) -> u64 {
    let name = task.path.file_name().unwrap_or_default().as_encoded_bytes();
    Digest::of([&run_seed.to_le_bytes()[..], name, task.digest().to_string().as_bytes()]).seed()
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Solver<'a> {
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
    pub(super) fn choose(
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
    pub(super) fn confirm_startable(self, kind: &TaskKind) -> Result<(), Error> {
        let cause =
            |program: &CommandLine| program.confirm_startable().err().map(|it| it.to_string());
        self.unstartable(kind, cause).map_or(Ok(()), Err)
    }

    /// Why one of the user's programs for this kind failed to start when it was first run.
    pub(super) fn start_failure(self, kind: &TaskKind) -> Option<Error> {
        self.unstartable(kind, CommandLine::start_failure)
    }

    fn unstartable(
        self,
        kind: &TaskKind,
        cause: fn(&CommandLine) -> Option<String>,
    ) -> Option<Error> {
        let solver = if let Solver::Program(solver) = self { cause(solver) } else { None };
        let judge = if let TaskKind::Own(kind) = kind { cause(&kind.judge) } else { None };
        let (role, cause) = solver.map(|it| ("solver", it)).or(judge.map(|it| ("judge", it)))?;
        Some(Error::cannot_start(format_args!("the {role} cannot start: {cause}")))
    }

    pub(super) fn has_quick_pass(self) -> bool {
        matches!(self, Solver::BuiltIn { has_quick_pass: true, .. })
    }

    /// Whether it is likely to use all its time, and to do better with another attempt.
    pub(super) fn is_open_ended(self) -> bool {
        !matches!(self, Solver::BuiltIn { anytime: false, .. })
    }

    /// `on_gain` hears of answers found on the way, so that they can be saved at once.
    pub(super) fn solve(
        self,
        request: Request,
        worker: &Worker,
        on_gain: impl Fn(Entry) + Send + Sync + 'static,
    ) -> Outcome {
        match self {
            Solver::BuiltIn { strategy, .. } => search::solve(strategy, request, worker, on_gain),
            Solver::Program(command) => outside::solve(command, &request),
        }
    }
}

/// Which of a built-in solver's passes to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// All but the last.
    Quick,
    /// The last.
    Main,
    Both,
}

pub(super) struct Request {
    /// The task's place in the run.
    pub(super) index: usize,
    pub(super) task: Arc<OpenTask>,
    pub(super) stage: Stage,
    /// The answer to start from.
    pub(super) start: Option<Entry>,
    pub(super) seed: u64,
    /// When the attempt began, which is before the task was read.
    pub(super) began: Instant,
    pub(super) limit: Duration,
    /// Takes the place of `limit` for built-in solvers.
    pub(super) work: Option<u64>,
    pub(super) cancel: Cancel,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// The best that the solver found itself.
    pub(super) found: Option<Entry>,
    /// The answer that it proved optimal, which may be the one that it started from.
    pub(super) proved: Option<Entry>,
    pub(super) ending: Conclusion,
    pub(super) failure: Option<String>,
    pub(super) stderr: Vec<u8>,
    /// An answer that the judge called invalid.
    pub(super) rejected: Option<Vec<u8>>,
    /// An answer on which the judge itself failed, and which may well be good.
    pub(super) unjudged: Option<Vec<u8>>,
}

impl Outcome {
    pub(super) fn lack_of_answer(&self) -> &'static str {
        match self.ending {
            Conclusion::Limit => "no answer within the limit",
            Conclusion::Cancelled => "stopped before any answer",
            _ => "the solver found no answer",
        }
    }
}

/// Solves one task with all cores, and stores nothing.
pub(crate) fn solve_one(task: OpenTask, effort: &Effort, cancel: &Cancel) -> Result<Entry, Error> {
    let task = Arc::new(task);
    let solver = Solver::choose(&task.kind, &effort.strategy, None)?;
    let request = Request {
        index: 0,
        task: task.clone(),
        stage: Stage::Both,
        start: None,
        seed: task_seed(effort.seed, &task),
        began: Instant::now(),
        limit: effort.limit(),
        work: effort.work,
        cancel: cancel.clone(),
    };
    let outcome = OnceLock::new();
    let solve = |request, worker: &Worker| drop(outcome.set(solver.solve(request, worker, drop)));
    let threads = if solver.is_open_ended() { effort.cores } else { 1 };
    Crew::new(threads)?.work([request], solve, |_, _| {});
    let outcome = outcome.into_inner().expect("the one job was done");
    let cause = outcome.failure.as_deref().unwrap_or(outcome.lack_of_answer());
    outcome.found.clone().ok_or_else(|| Error::in_file(&task.path, cause))
}
