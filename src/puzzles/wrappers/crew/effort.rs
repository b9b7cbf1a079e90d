//! Keeps the time and the answer's length proportional to the mine's area, however many clones it
//! has.
//!
//! In a narrow mine clones only follow one another, and each would add a whole route. So a worker
//! earns credit by wrapping and spends it on actions and searches. It is stopped once its credit
//! and a shared reserve are used up.

use crate::puzzles::wrappers::action::MAX_ACTIONS;
use crate::solve::Budget;

/// Greedy moves wrap this many cells in under a tenth of a second, an acceptable overrun of a
/// budget.
pub(crate) const QUICK_AREA: usize = 100_000;
/// Effort is counted in cells that a search visits. Planning, writing and judging an action costs
/// about as much as this many.
const EFFORT_PER_ACTION: usize = 16;
/// Enough to walk into a dead end and out again, with room to spare.
const EARNED_PER_CELL: usize = 3 * EFFORT_PER_ACTION;
/// The shared reserve: under a tenth of a second, and more than any of the contest's tasks needs.
const RESERVE: usize = 400_000 * EFFORT_PER_ACTION;
/// In a large mine, searches cost this many times more once the budget has run out.
const OVERTIME_RATE: usize = 8;
/// After this many actions only one worker continues, so that the answer stays within
/// [`MAX_ACTIONS`].
const CREW_ACTIONS: usize = MAX_ACTIONS / 3;

/// The effort that one worker has earned and not yet used.
#[derive(Default)]
pub(super) struct Credit(usize);

impl Credit {
    pub(super) fn earn(&mut self, cells: usize) {
        self.0 += cells * EARNED_PER_CELL;
    }
}

pub(super) struct EffortLimit {
    reserve: usize,
    actions: usize,
    pickup_effort: usize,
    is_large: bool,
}

impl EffortLimit {
    pub(super) fn new(area: usize) -> Self {
        let reserve = RESERVE + area * EFFORT_PER_ACTION;
        Self { reserve, actions: 0, pickup_effort: 0, is_large: area > 2 * QUICK_AREA }
    }

    /// Whether workers may still plan pickups. These are not charged, because their range limits
    /// their length. But each may search the whole mine, so they stop at the deadline unless they
    /// were cheap.
    pub(super) fn allows_pickups(&self, budget: &Budget) -> bool {
        self.actions <= CREW_ACTIONS && (self.pickup_effort <= RESERVE || budget.progress() < 1.0)
    }

    pub(super) fn record_pickup(&mut self, actions: usize, visited: usize) {
        self.actions += actions;
        self.pickup_effort += visited;
    }

    /// Charges a worker for a plan and the search that found it, and says whether it could pay.
    pub(super) fn charge(
        &mut self,
        credit: &mut Credit,
        actions: usize,
        visited: usize,
        budget: &mut Budget,
    ) -> bool {
        let rate = if self.is_large && !budget.spend(0) { OVERTIME_RATE } else { 1 };
        let effort = actions * EFFORT_PER_ACTION + visited * rate;
        let owed = effort.saturating_sub(credit.0);
        credit.0 = credit.0.saturating_sub(effort);
        let is_paid = owed <= self.reserve;
        self.reserve = self.reserve.saturating_sub(owed);
        self.actions += if is_paid { actions } else { 0 };
        is_paid && self.actions <= CREW_ACTIONS
    }

    pub(super) fn is_reserve_gone(&self) -> bool {
        self.reserve == 0
    }
}
