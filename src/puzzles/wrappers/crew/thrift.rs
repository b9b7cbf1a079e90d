//! Keeps the cost of a crew in proportion to the mine, however many clones it has.
//!
//! In a narrow mine clones only follow one another, and each would add a whole route. So a worker
//! earns effort by wrapping, and is dismissed once it has used that and the crew's common reserve.

use super::QUICK_AREA;
use crate::puzzles::wrappers::action::MAX_ACTIONS;
use crate::solve::Budget;

/// Effort is counted in cells that a search visits. Planning, writing and judging an action costs
/// about as much as this many.
const EFFORT_PER_ACTION: usize = 16;
/// Enough to walk into a dead end and out again, with room to spare.
const EARNED_PER_CELL: usize = 3 * EFFORT_PER_ACTION;
/// Under a tenth of a second, and more than the crew wastes on any of the contest's tasks.
const RESERVE: usize = 400_000 * EFFORT_PER_ACTION;
/// In a large mine, searches cost this many times more once the budget has run out.
const OVERTIME_RATE: usize = 8;
/// Past this many actions one worker goes on alone, for which the rest of the limit is ample.
const CREW_ACTIONS: usize = MAX_ACTIONS / 3;

/// The effort that one worker has earned and not yet used.
#[derive(Default)]
pub(super) struct Credit(usize);

impl Credit {
    pub(super) fn earn(&mut self, cells: usize) {
        self.0 += cells * EARNED_PER_CELL;
    }
}

pub(super) struct Thrift {
    reserve: usize,
    actions: usize,
    errand_effort: usize,
    is_large: bool,
}

impl Thrift {
    pub(super) fn new(area: usize) -> Self {
        let reserve = RESERVE + area * EFFORT_PER_ACTION;
        Self { reserve, actions: 0, errand_effort: 0, is_large: area > 2 * QUICK_AREA }
    }

    /// Errands are not charged, as their ranges bound their length. But each may take a search of
    /// the whole mine, so they end with the budget unless they have been cheap.
    pub(super) fn allows_errands(&self, budget: &Budget) -> bool {
        self.actions <= CREW_ACTIONS && (self.errand_effort <= RESERVE || budget.progress() < 1.0)
    }

    pub(super) fn note_errand(&mut self, actions: usize, visited: usize) {
        self.actions += actions;
        self.errand_effort += visited;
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
