//! A*: exact on small tasks, weighted and in stages on the rest. A thread stays under 100 MB on top
//! of the map.

mod bound;
mod exact;
mod situation;
mod weighted;

use super::{Mine, greedy};
use crate::solve::{Budget, Ending, Lease, SearchThread};

/// Starts from the greedy answer, tries for a proof, then searches with ever more nodes a stage.
pub(crate) fn solve(mine: &Mine, thread: &mut SearchThread) -> Ending {
    greedy::solve(mine, thread);
    if exact::prove(mine, thread, 0.5) { Ending::Proved } else { weighted::improve(mine, thread) }
}

/// Whether the task's best answer is proved optimal, perhaps after offering a better one.
///
/// It takes at most a tenth of the thread's budget, and nothing on a task that is plainly too big.
pub(crate) fn try_proof(mine: &Mine, thread: &mut SearchThread) -> bool {
    exact::prove(mine, thread, 0.1)
}

/// A share of a thread's budget.
struct Allowance<'a> {
    budget: &'a mut Budget,
    /// The budget's progress at which the share ends.
    end: f64,
    memory: Lease,
    /// The bytes that the search has allocated so far.
    allocated: usize,
}

impl Allowance<'_> {
    /// Counts work, and is `None` once the share is used.
    fn spend(&mut self, units: u64) -> Option<()> {
        (self.budget.spend(units) && self.budget.progress() < self.end).then_some(())
    }

    /// Counts memory that the search keeps, and is `None` if the run cannot spare it.
    fn allocate(&mut self, bytes: usize) -> Option<()> {
        self.allocated += bytes;
        self.memory.grow_to(self.allocated.next_multiple_of(1 << 16) as u64).then_some(())
    }
}

#[cfg(test)]
mod tests;
