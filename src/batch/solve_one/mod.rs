//! Solves one task with all cores, and stores nothing.

use std::sync::Arc;
use std::{panic, thread};

use super::effort::{DEFAULT_LIMIT, Effort};
use super::parameters;
use super::solver_choice::{choose_solvers, confirm_one_each};
use super::solvers::{BuildControl, Solvers};
use crate::base::Error;
use crate::base::machine::cpus;
use crate::solve::Cancel;
use crate::store::Entry;
use crate::tasks::{Features, OpenTask};
use crate::trial::{
    Control, Executor, LocalExecutor, Passes, STACK_BYTES, TaskSpec, TrialEvent, TrialSpec,
    task_seed,
};

/// A task whose solver is built, and known to be able to start.
pub(crate) struct SingleTask<'a> {
    task: &'a OpenTask,
    effort: &'a Effort,
    solvers: Solvers,
}

impl<'a> SingleTask<'a> {
    pub(crate) fn new(
        task: &'a OpenTask,
        (effort, solver): (&'a Effort, Option<&str>),
        build: &BuildControl,
    ) -> Result<Self, Error> {
        let members = choose_solvers([&task.kind].into_iter(), solver)?;
        confirm_one_each(&members, "`solve`")?;
        let solvers = Solvers::prepare(&members, &effort.strategy, build)?;
        solvers.confirm_plain(&effort.parameters, false)?;
        Ok(Self { task, effort, solvers })
    }

    pub(crate) fn solve(&self, cancel: &Cancel) -> Result<Entry, Error> {
        // With more threads than CPUs, each would spend its time setting up a search, and none
        // would get far.
        self.solve_on(self.effort.cores.min(cpus()), cancel)
    }

    fn solve_on(&self, threads: usize, cancel: &Cancel) -> Result<Entry, Error> {
        let Self { task, effort, .. } = *self;
        let solver = &self.solvers.list[0];
        let parameters = parameters::for_task(solver, task, &effort.parameters, &Features::new())?;
        let spec = TrialSpec {
            task: TaskSpec::of(task),
            solver: solver.spec(effort, (Passes::All, effort.work), parameters),
            start: None,
            known: None,
            seed: task_seed(effort.seed, task),
            limit: solver.limit(effort, &task.path).unwrap_or(DEFAULT_LIMIT),
        };
        let executor =
            LocalExecutor { echoes_errors: true, ..self.solvers.local_executor(effort, threads) };
        let new_thread = || thread::Builder::new().stack_size(STACK_BYTES);
        let on_event = move |event| {
            let TrialEvent::Joinable(search) = event else { return };
            for search in vec![search; threads - 1] {
                // The search goes on with the threads that it gets, and waits for those that join.
                let _ = new_thread().spawn(move || search.join().map(|it| search.run_thread(it)));
            }
        };
        let control = Control {
            stop: cancel.clone(),
            abandon: Cancel::default(),
            on_event: Arc::new(on_event),
        };
        let result = thread::scope(|scope| {
            let first = new_thread().spawn_scoped(scope, || executor.execute(&spec, &control));
            first.map(|first| first.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
        });
        let result = result.map_err(Error::cannot_start)?;
        let cause = result.failure.as_deref().unwrap_or(result.lack_of_answer());
        result.entry().cloned().ok_or_else(|| Error::in_file(&task.path, cause))
    }
}

#[cfg(test)]
mod tests;
