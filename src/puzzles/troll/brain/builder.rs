//! Building: keeps to one staircase until there is reason to choose again, and hauls to it.

use super::grid::Cell;
use super::haul;
use super::memory::Memory;
use super::route::{Errand, Progress};
use super::staircase::{Shortlist, Staircase};
use crate::puzzles::troll::senses::Action;

/// Why building cannot go on.
#[derive(Debug, Clone, Copy)]
pub(super) enum Setback {
    NoStaircase,
    NoWay,
}

#[derive(Default)]
pub(super) struct Builder {
    shortlist: Shortlist,
    stairs: Option<Staircase>,
    /// The present trip to a block or to the stairs.
    errand: Option<Errand>,
    /// How many cells had been seen when the stairs were chosen, and when the trip was planned.
    seen_at_choice: usize,
    seen_at_plan: usize,
}

impl Builder {
    pub(super) fn next(&mut self, memory: &Memory, gold: Cell) -> Result<Action, Setback> {
        let stairs = self.stairs(memory, gold).ok_or(Setback::NoStaircase)?;
        let seen = memory.seen().len();
        if std::mem::replace(&mut self.seen_at_plan, seen) < seen {
            self.errand = None;
        }
        let plan = if memory.carrying { haul::deliver } else { haul::fetch };
        match self.errand.get_or_insert_with(|| plan(memory, &stairs)).next(memory) {
            Progress::Step(direction) => Ok(Action::Go(direction)),
            Progress::NoWay => Err(Setback::NoWay),
            Progress::Arrived => {
                self.errand = None;
                Ok(if memory.carrying { Action::Drop } else { Action::Pickup })
            }
        }
    }

    /// Chooses again between trips, but only on news: two staircases could otherwise take turns
    /// at robbing each other for ever.
    fn stairs(&mut self, memory: &Memory, gold: Cell) -> Option<Staircase> {
        let seen = memory.seen().len();
        let review = self.errand.is_none() && self.seen_at_choice < seen;
        if review || !self.stairs.is_some_and(|stairs| stairs.has_footing(memory)) {
            self.stairs = self.shortlist.choose(memory, gold);
            self.seen_at_choice = seen;
        }
        self.stairs
    }
}
