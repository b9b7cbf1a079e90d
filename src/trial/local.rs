//! The executor that runs trials on this machine: a built-in `search`, or the user's `program`.
//!
//! Every answer that it returns as found has been judged, unless its kind has no judge.

use std::collections::HashMap;
use std::sync::Arc;

use super::executor::{Control, Executor};
use super::program::ProgramTrial;
use super::search;
use super::spec::{SolverSpec, TrialResult, TrialSpec};
use crate::program::Program;
use crate::solve::MemoryPool;
use crate::tasks::{OpenTask, TaskKind};

/// The stack of a thread that calls this executor, since a built-in search runs on it.
pub(crate) const STACK_BYTES: usize = 8 << 20;

pub(crate) struct LocalExecutor {
    /// The kinds and the programs, by the names that specs use.
    pub(crate) kinds: HashMap<String, TaskKind>,
    pub(crate) programs: HashMap<String, Arc<Program>>,
    pub(crate) memory: MemoryPool,
    /// Whether a program's standard error is passed on as it comes.
    pub(crate) echoes_errors: bool,
}

impl Executor for LocalExecutor {
    fn execute(&self, spec: &TrialSpec, control: &Control) -> TrialResult {
        let kind = &self.kinds[&spec.task.kind];
        let task = OpenTask::new(
            spec.task.path.as_ref(),
            kind.clone(),
            spec.task.bytes.clone(),
            &spec.task.variant,
        );
        let mut task = match task {
            Ok(task) => task,
            Err(error) => {
                return TrialResult { failure: Some(error.to_string()), ..TrialResult::default() };
            }
        };
        task.cancel = control.abandon.clone();
        let task = &Arc::new(task);
        let (result, program) = match &spec.solver {
            SolverSpec::Strategy { name, passes, work } => {
                (search::run(task, spec, (name, *passes, *work), &self.memory, control), None)
            }
            SolverSpec::Program { name, parameters, memory_limit } => {
                let (program, memory, echoes_errors) =
                    (&self.programs[name], &self.memory, self.echoes_errors);
                let memory_limit = *memory_limit;
                let trial = ProgramTrial {
                    program,
                    task,
                    spec,
                    parameters,
                    memory,
                    memory_limit,
                    echoes_errors,
                    control,
                };
                (trial.run(), Some(&*program.command))
            }
        };
        let tester = kind.settings().tester.as_ref().map(|tester| &tester.command);
        let never_started =
            [("solver", program), ("tester", tester), ("judge", kind.judge_command())]
                .into_iter()
                .find_map(|(role, command)| {
                    Some(format!("the {role} cannot start: {}", command?.start_failure()?))
                });
        TrialResult { fatal: never_started, judging: task.longest_judging(), ..result }
    }
}
