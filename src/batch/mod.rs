//! A whole run: finds the tasks, builds the solvers, and drives a planner's trials through the
//! `pipeline` on all cores.
//!
//! Nothing here prints. Every event updates one `state`, from which the command line shows
//! progress, so blocked output never delays a trial or a save.

mod clock;
mod effort;
mod hosts;
mod options;
mod parameters;
mod pipeline;
mod planning;
mod race;
mod rerun;
mod result;
mod run;
mod solve_one;
mod solver_choice;
mod solvers;
mod state;
mod status_writer;
mod summary;
mod tuning;
mod tuning_features;

pub(crate) use clock::{NightEnd, local_zone};
pub(crate) use effort::Effort;
pub(crate) use hosts::find_after_recovery;
pub use options::Options;
pub(crate) use options::{LONGEST, Shard};
pub(crate) use race::{Baseline, PreparedRace, RaceOptions, RaceSummary, race_record};
pub(crate) use result::TaskResult;
pub(crate) use run::Prepared;
pub use run::run;
pub(crate) use solve_one::SingleTask;
pub(crate) use solvers::BuildControl;
pub(crate) use state::{Activity, Monitor, Tally, Update};
pub use summary::Summary;
pub(crate) use tuning::{PreparedTuning, TuningOptions, TuningSummary, set_flags};

pub(crate) use crate::plan::TuningProgress;
