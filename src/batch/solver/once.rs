//! Solves one task with all cores, and stores nothing.

use std::sync::Arc;
use std::time::Instant;
use std::{panic, thread};

use super::choice::Solver;
use super::request::{Passes, Request, STACK_BYTES, task_seed};
use super::search::Search;
use crate::base::Error;
use crate::batch::effort::{DEFAULT_LIMIT, Effort, cpus};
use crate::solve::Cancel;
use crate::store::Entry;
use crate::tasks::OpenTask;

pub(crate) fn solve_one(
    task: &Arc<OpenTask>,
    effort: &Effort,
    cancel: &Cancel,
) -> Result<Entry, Error> {
    // Lanes without a CPU would each set up a search, and none would get far.
    solve_on_lanes(task, effort, effort.cores.min(cpus()), cancel)
}

pub(super) fn solve_on_lanes(
    task: &Arc<OpenTask>,
    effort: &Effort,
    lanes: usize,
    cancel: &Cancel,
) -> Result<Entry, Error> {
    let solver = Solver::choose(&task.kind, &effort.strategy, None)?;
    let request = Request {
        task: task.clone(),
        passes: Passes::All,
        start: None,
        seed: task_seed(effort.seed, task),
        parameters: task.kind.parameters(&effort.parameters),
        began: Instant::now(),
        limit: effort.stated_limit(&task.kind).unwrap_or(DEFAULT_LIMIT),
        work: effort.work,
        memory: effort.memory_pool(lanes),
        memory_limit: effort.memory_limit(&task.kind),
        cancel: cancel.clone(),
    };
    let thread = || thread::Builder::new().stack_size(STACK_BYTES);
    let outcome = thread::scope(|scope| {
        let recruit = move |search: &Arc<Search>| {
            for search in vec![search.clone(); lanes - 1] {
                let help = move || search.join().map(|lane| search.run_lane(lane));
                // The search goes on with the lanes that it gets.
                let _ = thread().spawn_scoped(scope, help);
            }
        };
        let lead = thread().spawn_scoped(scope, move || solver.solve(request, &recruit, drop));
        lead.map(|lead| lead.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    });
    let outcome = outcome.map_err(Error::cannot_start)?;
    let cause = outcome.failure.as_deref().unwrap_or(outcome.lack_of_answer());
    outcome.found.clone().ok_or_else(|| Error::in_file(&task.path, cause))
}
