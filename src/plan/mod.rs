//! Which trial comes next. A planner is a value: it is told the time, and starts nothing itself.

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
pub(crate) use race::{Entrant, RaceTask, Racing};
pub(crate) use retry::Retrying;
pub(crate) use single::Single;
pub(crate) use sweep::Sweep;
pub(crate) use trial::{
    Moment, Next, Observation, Planner, Profile, Purpose, SolverProfile, SolverType, Trial,
    Unavailable,
};
pub(crate) use tuning::{Tuning, TuningNews, spell};
