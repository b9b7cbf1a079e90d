//! The neighbourhood moves.
//!
//! - `sweep` applies `reroute` along the routes.
//! - `relink` reconnects routes where they pass near each other.
//! - `detour` covers squares and collects boosters by inserting detours.
//! - `boosters` places wheels and drills, and removes them again.
//! - `waits` lets a worker that waits for a clone take on work.

mod boosters;
mod detour;
mod relink;
mod sweep;
mod waits;

pub(super) use boosters::{
    make_feasible, place_boosts, place_wheels_before_spawns, remove_unused, replace_by_walking,
};
pub(super) use detour::{cover_by_detours, fetch_boosters};
pub(super) use relink::{LinkKind, Relink, RelinkParams};
pub(super) use waits::open_waits;
