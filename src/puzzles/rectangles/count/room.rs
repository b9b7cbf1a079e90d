//! The memory that a part's sweeps may take, leased as they grow.

use crate::solve::{Budget, Lease};

/// With the brancher's memory and the tables, a count stays under 1 GiB.
const SWEEP_BYTES: usize = 940 << 20;

pub(super) struct Room {
    lease: Lease,
}

impl Room {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { lease: budget.empty_lease() }
    }

    /// What is left while so many bytes are `taken`.
    pub(super) fn beside(&mut self, taken: usize) -> Space<'_> {
        Space { lease: &mut self.lease, taken }
    }
}

/// The part of a [`Room`] that one layer, or one of its lists, may fill.
pub(super) struct Space<'a> {
    lease: &'a mut Lease,
    taken: usize,
}

impl Space<'_> {
    /// What is left of it while so many more bytes are `taken`.
    pub(super) fn beside(&mut self, taken: usize) -> Space<'_> {
        Space { lease: self.lease, taken: self.taken + taken }
    }

    /// The most that it can ever hold.
    pub(super) fn limit(&self) -> usize {
        SWEEP_BYTES.saturating_sub(self.taken)
    }

    /// Whether the run can spare `bytes` for it now. They are then its own.
    pub(super) fn claim(&mut self, bytes: usize) -> bool {
        bytes <= self.limit() && self.lease.grow_to((self.taken + bytes) as u64)
    }
}
