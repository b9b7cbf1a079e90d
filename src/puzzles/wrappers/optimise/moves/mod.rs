//! The ways in which a draft changes.
//!
//! - `reroute` improves a short window of steps (`window`, `band`, `offset`, `spell`).
//! - `relink` reconnects routes where they pass near each other (`propose`, `link`, `layout`).
//! - `detour` closes gaps and fetches boosters; `cast` places wheels and drills.
//! - `rewalk` and `shed` take boosters out again.

mod band;
mod cast;
mod detour;
mod layout;
mod link;
mod offset;
mod propose;
mod relink;
mod reroute;
mod rewalk;
mod shed;
mod spell;
mod window;

pub(super) use cast::cast_spells;
pub(super) use detour::{fetch_boosters, mend};
pub(super) use link::Passage;
pub(super) use relink::{Relink, RelinkTerms};
pub(super) use reroute::{Reroute, Stretch, Terms};
pub(super) use rewalk::{make_feasible, rewalk};
pub(super) use shed::shed_unused;
