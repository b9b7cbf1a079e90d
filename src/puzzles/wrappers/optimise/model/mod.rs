//! The optimiser's representation of a mine and of an answer.
//!
//! The model is conservative: it never counts a wrapped square or a booster that the judge would
//! not.

mod coverage;
mod export;
mod grid;
mod import;
mod landmarks;
mod paths;
mod plan;
mod pose;
mod prices;
mod rates;
mod reach;
mod reconnect;
mod schedule;
mod solution;
mod step;
#[cfg(test)]
mod tests;
mod visits;

pub(super) use coverage::{Coverage, set_bits};
pub(super) use export::{Timers, export};
pub(super) use grid::{ALIAS_CELLS, Grid, MAX_ARMS};
pub(super) use import::import;
pub(super) use landmarks::Coordinates;
pub(super) use paths::{FAR, Paths, extend, tunnel, turn_to};
pub(super) use plan::{Place, Plan, Route};
pub(super) use pose::{Cell, Pose};
pub(super) use prices::Prices;
pub(super) use rates::Rates;
pub(super) use reach::{Reach, Shape};
pub(super) use reconnect::{End, Leg, MAX_CUTS, Reconnection};
pub(super) use schedule::{Schedule, Stage, soft_makespan};
pub(super) use solution::{Frozen, Region, Solution};
pub(super) use step::{Act, Mode, Step};
pub(super) use visits::VisitIndex;
