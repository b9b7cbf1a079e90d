//! Parallel search on one task.

mod elite;
mod snapshot;
mod team;

pub(super) use elite::Elite;
pub(super) use team::Team;
