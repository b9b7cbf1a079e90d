//! Executes one trial: a [`TrialSpec`] goes in, and a [`TrialResult`] comes out.
//!
//! Both are plain data, and an [`Executor`] has no access to the store, so a trial can run
//! anywhere. The `local` executor runs a built-in `search`, or the user's `program`.

mod executor;
mod grading;
mod local;
mod memory;
mod program;
mod running;
mod search;
mod spec;

pub(crate) use executor::{Control, Executor, SharedSearch, TrialEvent};
pub(crate) use local::{LocalExecutor, STACK_BYTES};
pub(crate) use spec::{Passes, SolverSpec, TaskSpec, TrialResult, TrialSpec, task_seed};
