//! Counts that may be cut short, and the allowances that cut them.

use num_bigint::BigUint;

use crate::solve::Budget;

/// A number of tilings, or a lower bound on it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Tally {
    pub(super) count: BigUint,
    pub(super) is_exact: bool,
}

impl Tally {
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

    /// One part with no tiling settles the product, whatever is known of the others.
    pub(super) fn multiply(&mut self, other: &Self) {
        let is_settled = |factor: &Self| factor.is_exact && factor.is_zero();
        self.is_exact = self.is_exact && other.is_exact || is_settled(self) || is_settled(other);
        self.count *= &other.count;
    }

    /// Takes in what another method found out about the same part.
    pub(super) fn improve(&mut self, other: Self) {
        if !self.is_exact && (other.is_exact || other.count > self.count) {
            *self = other;
        }
    }
}

/// One method's turn: a slice of the budget.
pub(super) struct Allowance<'a> {
    pub(super) budget: &'a mut Budget,
    end: u64,
}

impl<'a> Allowance<'a> {
    pub(super) fn new(budget: &'a mut Budget, units: u64) -> Self {
        Self { end: budget.spent().saturating_add(units), budget }
    }

    /// Counts `units` of work, and says whether the turn goes on.
    pub(super) fn spend(&mut self, units: u64) -> bool {
        self.budget.spend(units) && self.budget.spent() < self.end
    }
}
