//! The troll's policy. It receives only a [`Sight`] each turn, never the map, and is deterministic.
//!
//! [`explore`] finds the gold, [`staircase`] chooses where to build, and [`haul`] brings the
//! blocks. All three measure costs in turns, with weights that were fitted on generated maps.

mod bounds;
mod builder;
mod climbing;
mod explore;
mod grid;
mod halt;
mod haul;
mod memory;
mod route;
mod staircase;
mod supply;

use self::builder::{BuildError, Builder};
use self::grid::Cell;
pub(crate) use self::halt::{Halt, Lack};
use self::memory::Memory;
use super::rules::BLOCKS_NEEDED;
use super::senses::{Action, Direction, Sight, Tile};

/// Far more turns than any game takes. It bounds a game's time without a clock.
const TURN_LIMIT: usize = 20_000;

/// What the troll does once it has found the gold. Most games never leave the first phase.
#[derive(Clone, Copy)]
enum Phase {
    /// Build, assuming the expected contents of unseen cells.
    Optimistic,
    /// Building reached a dead end: undo this many drops.
    Undoing(usize),
    /// Everything is undone: explore all reachable cells.
    Surveying,
    /// Build with full knowledge.
    Informed,
}

pub(crate) struct Brain {
    memory: Memory,
    phase: Phase,
    builder: Builder,
    /// The actions of the optimistic phase that have not been undone.
    history: Vec<Action>,
    /// The number of drops to undo at the next dead end. It doubles each time.
    drops_to_undo: usize,
    turns: usize,
}

impl Brain {
    pub(crate) fn new() -> Self {
        Self {
            memory: Memory::new(),
            phase: Phase::Optimistic,
            builder: Builder::default(),
            history: Vec::new(),
            drops_to_undo: 1,
            turns: 0,
        }
    }

    /// The next action. It is always legal, and the brain assumes that it is played.
    pub(crate) fn turn(&mut self, sight: &Sight) -> Result<Action, Halt> {
        self.memory.look(sight)?;
        self.turns += 1;
        let action = match (self.step_onto_gold(), self.memory.gold) {
            (Some(direction), _) => Action::Go(direction),
            _ if self.turns > TURN_LIMIT => return Err(Halt::Stuck),
            (_, None) => explore::next(&self.memory).ok_or(Halt::Unwinnable(Lack::Gold))?,
            (_, Some(gold)) => self.work_towards(gold)?,
        };
        self.memory.act(action);
        Ok(action)
    }

    /// Whether the last action was the step onto the gold.
    pub(crate) fn has_won(&self) -> bool {
        self.memory.gold == Some(self.memory.here)
    }

    fn step_onto_gold(&self) -> Option<Direction> {
        let Memory { here, gold, .. } = self.memory;
        let way = Direction::ALL.into_iter().find(|&way| Some(here.towards(way)) == gold);
        way.filter(|_| Tile::Gold.admits(self.memory.height(here)))
    }

    fn work_towards(&mut self, gold: Cell) -> Result<Action, Halt> {
        loop {
            self.phase = match self.phase {
                Phase::Optimistic => match self.builder.next(&self.memory, gold) {
                    Ok(action) => {
                        self.history.push(action);
                        return Ok(action);
                    }
                    Err(_) => self.begin_undo(),
                },
                Phase::Undoing(0) => Phase::Optimistic,
                Phase::Undoing(drops) => match self.history.pop() {
                    Some(action) => {
                        self.phase = Phase::Undoing(drops - usize::from(action == Action::Drop));
                        return Ok(action.inverse());
                    }
                    None => Phase::Surveying,
                },
                Phase::Surveying => match explore::survey(&self.memory) {
                    Some(direction) => return Ok(Action::Go(direction)),
                    None => self.finish_survey()?,
                },
                Phase::Informed => {
                    return self.builder.next(&self.memory, gold).map_err(|error| match error {
                        BuildError::NoStaircase => Halt::Unwinnable(Lack::Room),
                        BuildError::NoWay => Halt::Stuck,
                    });
                }
            };
        }
    }

    fn begin_undo(&mut self) -> Phase {
        self.builder = Builder::default();
        let drops = self.drops_to_undo;
        self.drops_to_undo *= 2;
        Phase::Undoing(drops)
    }

    fn finish_survey(&mut self) -> Result<Phase, Halt> {
        self.memory.close_map();
        match self.memory.blocks() {
            BLOCKS_NEEDED.. => Ok(Phase::Informed),
            blocks => Err(Halt::Unwinnable(Lack::Blocks(blocks))),
        }
    }
}
