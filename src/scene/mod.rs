//! A recording of a judge's replay, in a form that is the same for every puzzle: squares that change
//! style, badges that appear and are collected, and actors that move.
//!
//! Pictures and replays are drawn from a [`Scene`] alone, so they know no puzzle's rules.

mod actor;
pub(crate) mod colour;
mod coordinates;
mod description;
mod recording;
mod ring;
mod style;

pub(crate) use actor::{Actor, Arrival, Gauge, Pose, Trail};
pub(crate) use colour::Colour;
pub(crate) use coordinates::{Square, Time};
pub(crate) use description::{Description, Mark, counted};
pub(crate) use recording::{CLOSED, ENTRY_ONLY, OPEN, Scene, Sides};
pub(crate) use style::{Role, Style, StyleId};
