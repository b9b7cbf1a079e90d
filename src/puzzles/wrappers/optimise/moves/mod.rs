//! The ways in which a draft changes.
//!
//! - `reroute` improves a short window of steps.
//! - `relink` reconnects routes where they pass near each other.
//! - `detour` closes gaps and fetches boosters.
//! - `boosters` places wheels and drills, and takes them out again.

mod boosters;
mod detour;
mod relink;
mod reroute;

pub(super) use boosters::{hurry_to_spawns, make_feasible, place_boosts, rewalk, shed_unused};
pub(super) use detour::{fetch_boosters, mend};
pub(super) use relink::{Passage, Relink, RelinkTerms};
pub(super) use reroute::{Advance, Reroute, Stretch, Terms};
