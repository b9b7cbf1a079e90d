//! Which trial comes next. A planner is a value: it is told the time, and starts nothing itself.

mod night;
mod patient;
mod shopping;
mod single;
#[cfg(test)]
mod tests;
mod trial;
mod tuning;

pub(super) use night::Night;
pub(super) use patient::Patient;
pub(super) use shopping::Shopping;
pub(super) use single::Single;
pub(super) use trial::{
    Away, Manner, Market, Moment, Next, Observation, Planner, Profile, Stage, Trial,
};
pub(crate) use tuning::TuningNews;
pub(super) use tuning::{Tuning, spell};
