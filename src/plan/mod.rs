//! The planners, which decide what trial comes next: `single` for a plain run, `night`, `sweep`,
//! `race` and `tuning`.
//!
//! A planner is told the time and the results. It starts no thread and no program itself, so tests
//! can simulate a whole night.

mod night;
mod race;
mod retry;
mod single;
mod sweep;
#[cfg(test)]
mod tests;
mod trial;
mod tuning;

pub(crate) use night::Night;
pub(crate) use race::{RaceTask, Racing, ResultSource};
pub(crate) use retry::Retrying;
pub(crate) use single::Single;
pub(crate) use sweep::Sweep;
pub(crate) use trial::{
    Moment, Next, Observation, Planner, Profile, Purpose, SolverProfile, SolverType, Trial,
    Unavailable,
};
pub(crate) use tuning::{Tuning, TuningProgress, spell};
