//! Moves that add or remove the use of a booster. A *boost* is a run of steps on wheels or
//! drilling.

mod feasibility;
mod place;
#[cfg(test)]
mod tests;
mod unused;

pub(crate) use feasibility::{make_feasible, replace_by_walking};
pub(crate) use place::{place_boosts, place_wheels_before_spawns};
pub(crate) use unused::remove_unused;
