//! Converts the squares that the search visits into units of work.

use crate::solve::SearchThread;

/// How many squares can be visited in a unit of work, which is about a microsecond.
const SQUARES_PER_UNIT: usize = 32;

/// Charges the budget for visiting so many squares, and says whether the search may go on.
pub(super) fn spend(thread: &mut SearchThread, squares: usize) -> bool {
    thread.budget.spend(squares.div_ceil(SQUARES_PER_UNIT) as u64)
}
