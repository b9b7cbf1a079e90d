//! Moves that spend a booster, or do without one. A *boost* is a run of wheels or of drilling.

mod place;
mod rewalk;
mod shed;
#[cfg(test)]
mod tests;

pub(crate) use place::{hurry_to_spawns, place_boosts};
pub(crate) use rewalk::{make_feasible, rewalk};
pub(crate) use shed::shed_unused;
