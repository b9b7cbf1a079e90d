//! Counts that may be only lower bounds, and the work limits that interrupt counting.

use num_bigint::BigUint;

use crate::solve::Budget;

/// A number of tilings, or a lower bound on it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct PartialCount {
    pub(super) count: BigUint,
    pub(super) is_exact: bool,
}

impl PartialCount {
    pub(super) fn exact(count: BigUint) -> Self {
        Self { count, is_exact: true }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.count == BigUint::ZERO
    }

    pub(super) fn add(&mut self, other: Self) {
        self.count += other.count;
        self.is_exact &= other.is_exact;
    }

    /// Multiplies by another part's count. An exact zero makes the product exact.
    pub(super) fn multiply(&mut self, other: &Self) {
        let is_settled = |factor: &Self| factor.is_exact && factor.is_zero();
        self.is_exact = self.is_exact && other.is_exact || is_settled(self) || is_settled(other);
        self.count *= &other.count;
    }

    /// Keeps the better of this result and another method's result for the same part.
    pub(super) fn improve(&mut self, other: Self) {
        if !self.is_exact && (other.is_exact || other.count > self.count) {
            *self = other;
        }
    }
}

/// A slice of the budget for one counting method.
pub(super) struct Allowance<'a> {
    pub(super) budget: &'a mut Budget,
    end: u64,
}

impl<'a> Allowance<'a> {
    pub(super) fn new(budget: &'a mut Budget, units: u64) -> Self {
        Self { end: budget.spent().saturating_add(units), budget }
    }

    /// Counts `units` of work, and says whether the slice goes on.
    pub(super) fn spend(&mut self, units: u64) -> bool {
        self.budget.spend(units) && self.budget.spent() < self.end
    }
}
