//! The record of runs: `recording` writes it, `history` reads it, and `live` tells other
//! terminals about the runs that are still going.
//!
//! A failure to record never fails a run, and a killed run never appears live.

mod history;
mod live;
mod recording;
mod scores;
mod solvers;

pub(crate) use history::{History, Output, Run, TuningLog};
pub(crate) use live::LiveCommand;
pub(crate) use recording::Recording;
pub(crate) use solvers::Submission;
