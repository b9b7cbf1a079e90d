//! `anneal`: the optimiser. `docs/optimiser.md` explains the method.
//!
//! | Where | What |
//! |---|---|
//! | `phases` | What a run does, one file for each line of [`solve`] |
//! | `start` | The opening and the tour, which make a sketch |
//! | `cooling`, `finish` | Guided local search over a sketch, and its way back to a valid answer |
//! | `moves` | The changes that the search makes |
//! | `model` | The mine, a plan, and what a change to it costs |
//! | `threads` | What the threads of a task share |
//! | `tuning` | Every tuned number |

mod cooling;
mod finish;
mod model;
mod moves;
mod pacing;
mod phases;
mod start;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod threads;
mod tools;
mod tuning;

use self::model::Floor;
use self::phases::Optimiser;
use self::threads::Shared;
use super::{Mine, astar, greedy};
use crate::base::Rng;
use crate::solve::{Ending, SearchThread};

/// One thread's run. The first thread to arrive leads, and the others help it until it calls a race.
pub(super) fn solve(mine: &Mine, thread: &mut SearchThread) -> Ending {
    let shared = thread.shared_state::<Shared>();
    let leadership = shared.team.claim_lead();
    if leadership.is_some() && thread.best().is_none() {
        greedy::solve(mine, thread);
    }
    if leadership.is_some() && astar::try_proof(mine, thread) {
        return Ending::Proved;
    }
    let Some(_memory) = phases::afford(mine, &mut thread.budget, leadership.is_some()) else {
        return Ending::GaveUp;
    };
    let (floor, rng) = (Floor::new(mine), Rng::new(thread.rng.bits()));
    let mut optimiser = Optimiser::new(&floor, thread, &shared, rng);
    match leadership {
        Some(_dismisses_when_dropped) => {
            let kept = optimiser.warm_start(mine);
            optimiser.lead(kept);
        }
        None => optimiser.help(),
    }
    optimiser.race();
    optimiser.try_beams();
    optimiser.rebuild_regions();
    thread.budget = optimiser.into_budget();
    Ending::Stopped
}
