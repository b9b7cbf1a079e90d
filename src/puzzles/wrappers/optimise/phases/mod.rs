//! The phases of a run. Each file adds its phase to [`Optimiser`].

mod anneal;
pub(super) mod beam;
pub(super) mod lns;
mod multi_start;
mod optimiser;
mod warm_start;

pub(super) use optimiser::{Optimiser, Shared, lease_memory};
