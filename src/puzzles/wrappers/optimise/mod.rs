//! `anneal`: the optimiser. `docs/optimiser.md` explains the method.
//!
//! | Where | What |
//! |---|---|
//! | `phases` | What a run does, one file for each line of [`solve`] |
//! | `start` | The opening and the tour, which make a sketch |
//! | `cooling`, `finish` | Guided local search over a sketch, and its way back to a valid answer |
//! | `moves` | The changes that the search makes |
//! | `model` | The mine, a plan, and what a change to it costs |
//! | `threads` | What the lanes of a task share |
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
use crate::solve::{Ending, Lane};

/// One lane's run. The first lane to arrive leads, and the others help it until it calls a race.
pub(super) fn solve(mine: &Mine, lane: &mut Lane) -> Ending {
    let shared = lane.workbench::<Shared>();
    let leadership = shared.team.claim_lead();
    if leadership.is_some() && lane.best().is_none() {
        greedy::solve(mine, lane);
    }
    if leadership.is_some() && astar::try_proof(mine, lane) {
        return Ending::Proved;
    }
    let Some(_memory) = phases::afford(mine, &mut lane.budget, leadership.is_some()) else {
        return Ending::GaveUp;
    };
    let (floor, rng) = (Floor::new(mine), Rng::new(lane.rng.bits()));
    let mut optimiser = Optimiser::new(&floor, lane, &shared, rng);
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
    lane.budget = optimiser.into_budget();
    Ending::Stopped
}
