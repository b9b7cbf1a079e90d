//! The memory that a part's sweeps may take, leased as they grow.

use crate::solve::{Budget, Lease};

/// With the brancher's memory and the tables, a count stays under 1 GiB.
const SWEEP_BYTES: usize = 940 << 20;

pub(super) struct SweepMemory {
    lease: Lease,
}

impl SweepMemory {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { lease: budget.empty_lease() }
    }

    /// The quota that remains while `taken` bytes are in use elsewhere.
    pub(super) fn without(&mut self, taken: usize) -> Quota<'_> {
        Quota { lease: &mut self.lease, taken }
    }
}

/// The part of a [`SweepMemory`] that one layer, or one of its lists, may use.
pub(super) struct Quota<'a> {
    lease: &'a mut Lease,
    taken: usize,
}

impl Quota<'_> {
    /// The quota that remains while `taken` more bytes are in use elsewhere.
    pub(super) fn without(&mut self, taken: usize) -> Quota<'_> {
        Quota { lease: self.lease, taken: self.taken + taken }
    }

    /// The most bytes that it can ever be granted.
    pub(super) fn limit(&self) -> usize {
        SWEEP_BYTES.saturating_sub(self.taken)
    }

    /// Leases `bytes` for this quota, and returns whether they were granted.
    pub(super) fn claim(&mut self, bytes: usize) -> bool {
        bytes <= self.limit() && self.lease.grow_to((self.taken + bytes) as u64)
    }
}
