//! The path of a trial, for any planner and any executor.
//!
//! ```text
//! planner ──Trial──▶ prepare ──TrialSpec──▶ Executor ──TrialResult──▶ conclude ──▶ commit
//!    ▲                                                                                │
//!    └────────────────────────────────── Observation ◀────────────────────────────────┘
//! ```
//!
//! Each `worker` thread takes a trial from the `queue`, and prepares, executes and concludes it.
//! That includes all judging, so a slow judge delays only its own task. One thread `commit`s the
//! trials in batches: it saves their answers, has the `recorder` record them, and tells the planner.
//! With other machines, a worker does not wait for the executor: see `remote`.
//!
//! A trial is recorded, and its planner told, only after its answer has been saved or the save has
//! failed.

mod commit;
mod conclude;
mod context;
mod messages;
mod prepare;
mod queue;
mod recorder;
mod remote;
#[cfg(test)]
mod remote_tests;
mod repeat;
#[cfg(test)]
mod tests;
mod threads;
mod verify;
mod worker;

pub(super) use context::{Job, Site};
pub(super) use threads::run;
