//! The optimiser's picture of a mine and of an answer.
//!
//! The model is cautious: it never claims a wrap or a booster that the judge would not grant.

mod cover;
mod draft;
mod export;
mod floor;
mod import;
mod paths;
mod plan;
mod prices;
mod rates;
mod reach;
mod reconnect;
mod schedule;
mod step;
#[cfg(test)]
mod tests;
mod visits;

pub(super) use cover::{Cover, set_bits};
pub(super) use draft::{Draft, Frozen, Region};
pub(super) use export::export;
pub(super) use floor::{ALIAS_CELLS, Cell, Floor, Pose};
pub(super) use import::import;
pub(super) use paths::{FAR, Paths, extend, tunnel, turn_to};
pub(super) use plan::{Place, Plan, Route};
pub(super) use prices::Prices;
pub(super) use rates::Rates;
pub(super) use reach::{MAX_ARMS, Reach, Shape};
pub(super) use reconnect::{End, Leg, MAX_CUTS, Reconnection};
pub(super) use schedule::Schedule;
pub(super) use step::{Act, Mode, Step};
pub(super) use visits::Visits;
