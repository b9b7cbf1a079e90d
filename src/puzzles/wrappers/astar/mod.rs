//! The `astar` strategy: exact A* on small tasks, and weighted A* with a node limit on the rest. A
//! thread uses under 100 MB on top of the map.

mod allowance;
mod bound;
mod config;
mod exact;
mod weighted;

use super::greedy;
use super::map::Mine;
use crate::solve::{Ending, SearchThread};

/// Builds the greedy answer, tries to prove an optimum, then runs weighted searches of growing
/// size.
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

#[cfg(test)]
mod tests;
