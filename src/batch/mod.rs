//! Finds tasks and solves them: the only threads and child processes.
//!
//! A [`run()`] walks the `folder`, and the `schedule` hands jobs to the `crew`. Each job is an
//! `attempt` by a `solver`: a built-in `search` or an `outside` program. The `writer` saves what
//! they find.

mod attempt;
mod clock;
mod command;
mod config;
mod crew;
mod event;
mod folder;
mod kinds;
mod options;
mod outside;
mod process;
mod repeat;
mod run;
mod schedule;
mod search;
mod shares;
mod solver;
mod summary;
mod task;
#[cfg(test)]
mod tests;
mod verdict;
mod writer;

pub(crate) use clock::{NightEnd, local_zone};
pub(crate) use event::{Event, Watcher};
pub(crate) use folder::{Folder, Selection, TaskFile};
pub(crate) use kinds::{Kinds, TaskKind, built_in_kind};
pub use options::Options;
pub(crate) use options::{LONGEST, Shard};
pub use run::run;
pub(crate) use run::run_watched;
pub(crate) use solver::{Effort, solve_one};
pub use summary::Summary;
pub(crate) use summary::{Status, TaskResult};
pub(crate) use task::{OpenTask, contest_points, purchases_for, sorted_letters};
pub use verdict::{Verdict, check};
