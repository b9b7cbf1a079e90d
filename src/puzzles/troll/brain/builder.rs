//! Builds the chosen staircase trip by trip, and reconsiders the choice when new cells are seen.

use super::grid::Cell;
use super::haul;
use super::memory::Memory;
use super::route::{Progress, Trip};
use super::staircase::{Candidates, Staircase};
use crate::puzzles::troll::senses::Action;

/// Why building cannot go on.
#[derive(Debug, Clone, Copy)]
pub(super) enum BuildError {
    NoStaircase,
    NoWay,
}

#[derive(Default)]
pub(super) struct Builder {
    candidates: Candidates,
    stairs: Option<Staircase>,
    /// The present trip to a block or to the stairs.
    trip: Option<Trip>,
    /// How many cells had been seen when the stairs were chosen, and when the trip was planned.
    seen_at_choice: usize,
    seen_at_plan: usize,
}

impl Builder {
    pub(super) fn next(&mut self, memory: &Memory, gold: Cell) -> Result<Action, BuildError> {
        let stairs = self.stairs(memory, gold).ok_or(BuildError::NoStaircase)?;
        let seen = memory.seen().len();
        if std::mem::replace(&mut self.seen_at_plan, seen) < seen {
            self.trip = None;
        }
        let plan = if memory.carrying { haul::deliver } else { haul::fetch };
        match self.trip.get_or_insert_with(|| plan(memory, &stairs)).next(memory) {
            Progress::Step(direction) => Ok(Action::Go(direction)),
            Progress::NoWay => Err(BuildError::NoWay),
            Progress::Arrived => {
                self.trip = None;
                Ok(if memory.carrying { Action::Drop } else { Action::Pickup })
            }
        }
    }

    /// The staircase to build. It is chosen again between trips, but only after new cells are seen:
    /// two staircases could otherwise take each other's blocks for ever.
    fn stairs(&mut self, memory: &Memory, gold: Cell) -> Option<Staircase> {
        let seen = memory.seen().len();
        let review = self.trip.is_none() && self.seen_at_choice < seen;
        if review || !self.stairs.is_some_and(|stairs| stairs.has_no_wall(memory)) {
            self.stairs = self.candidates.choose(memory, gold);
            self.seen_at_choice = seen;
        }
        self.stairs
    }
}
