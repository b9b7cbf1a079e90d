//! Limits the work and the memory of the exact search.

use crate::solve::{Budget, Lease};

/// A share of a thread's budget.
pub(super) struct Allowance<'a> {
    pub(super) budget: &'a mut Budget,
    /// The budget's progress at which the share ends.
    pub(super) end: f64,
    pub(super) memory: Lease,
    /// The bytes that the search has allocated so far.
    pub(super) allocated: usize,
}

impl Allowance<'_> {
    /// Counts work, and is `None` once the share is used.
    pub(super) fn spend(&mut self, units: u64) -> Option<()> {
        (self.budget.spend(units) && self.budget.progress() < self.end).then_some(())
    }

    /// Leases memory for an allocation. `None` if the pool refuses it.
    pub(super) fn allocate(&mut self, bytes: usize) -> Option<()> {
        self.allocated += bytes;
        self.memory.grow_to(self.allocated.next_multiple_of(1 << 16) as u64).then_some(())
    }
}
