//! What the threads of one task share.

mod elite;
mod snapshot;
mod team;

use std::sync::OnceLock;

pub(super) use elite::Elite;
pub(super) use snapshot::Snapshot;
pub(super) use team::Team;

use super::phases::Race;

#[derive(Default)]
pub(super) struct Shared {
    pub(super) team: Team,
    /// Set if the leader calls one.
    pub(super) race: OnceLock<Race>,
    pub(super) elite: Elite,
}
