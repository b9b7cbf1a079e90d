//! Solves tasks, on all cores.
//!
//! A **trial** is the unit of work: a task, a variant of it, a seed and a limit. A planner in `plan`
//! says which trial comes next, and has no clock or thread. The one executor in `execute` hands
//! trials to a `solver`, saves what they find, and folds all that happens into one `state`.

mod clock;
mod effort;
mod execute;
mod herald;
mod options;
mod plan;
mod planning;
mod result;
mod run;
mod solver;
mod state;
mod summary;
mod tuning;

pub(crate) use clock::{NightEnd, local_zone};
pub(crate) use effort::Effort;
pub use options::Options;
pub(crate) use options::{LONGEST, Shard};
pub(crate) use plan::TuningNews;
pub(crate) use result::{Status, TaskResult};
pub(crate) use run::Prepared;
pub use run::run;
pub(crate) use solver::solve_one;
pub(crate) use state::{Activity, Monitor, News, Tally};
pub use summary::Summary;
pub(crate) use tuning::{PreparedTuning, TuningOptions, TuningSummary, set_flags};
