//! The `anneal` strategy: a construction heuristic, simulated annealing with dynamic penalties, and
//! large neighbourhood search. `docs/optimiser.md` explains the method.
//!
//! Each module imports only from those below it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `phases` | The phases of a run, one file for each line of [`solve`] |
//! | `repair` | Turns an incomplete solution into a valid answer |
//! | `crossover` | Combines the better parts of two plans |
//! | `threads` | Divides one solution among threads, and holds the best one |
//! | `construct` | Builds an initial plan from a booster assignment and a tour |
//! | `annealing` | One round of simulated annealing |
//! | `moves` | The neighbourhood moves |
//! | `context` | A thread's budget, random numbers and buffers |
//! | `reroute` | Optimises a short window of steps by dynamic programming |
//! | `model` | The grid, a plan, its coverage and its schedule |
//! | `tuning`, `timer` | The tuned parameters, and time limits for phases |

mod annealing;
mod construct;
mod context;
mod crossover;
mod model;
mod moves;
mod phases;
mod repair;
mod reroute;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod threads;
mod timer;
mod tuning;

use self::model::Grid;
use self::phases::{Optimiser, Shared};
use super::map::Mine;
use super::{astar, greedy};
use crate::base::Rng;
use crate::solve::{Ending, SearchThread};

/// Runs the optimiser on one thread. The first thread to arrive is the leader. The others help it
/// with one solution, or make independent starts if the leader chooses a multi-start.
pub(super) fn solve(mine: &Mine, thread: &mut SearchThread) -> Ending {
    let shared = thread.shared_state::<Shared>();
    let leadership = shared.team.claim_lead();
    if leadership.is_some() && thread.best().is_none() {
        greedy::solve(mine, thread);
    }
    if leadership.is_some() && astar::try_proof(mine, thread) {
        return Ending::Proved;
    }
    let Some(_memory) = phases::lease_memory(mine, &mut thread.budget, leadership.is_some()) else {
        return Ending::GaveUp;
    };
    let (grid, rng) = (Grid::new(mine), Rng::new(thread.rng.bits()));
    let mut optimiser = Optimiser::new(&grid, thread, &shared, rng);
    match leadership {
        Some(_releases_helpers_when_dropped) => {
            let stored = optimiser.warm_start(mine);
            optimiser.lead(stored);
        }
        None => optimiser.help(),
    }
    optimiser.multi_start();
    optimiser.choose_stored_or_start();
    optimiser.beam_search();
    optimiser.rebuild_regions();
    thread.budget = optimiser.into_budget();
    Ending::Stopped
}
