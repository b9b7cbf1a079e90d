//! The troll's brain. It is handed a [`Sight`] each turn and never a map, and it uses no chance.
//!
//! [`explore`] finds the gold, [`staircase`] chooses where to build, and [`haul`] brings the
//! blocks. All three weigh costs in turns, with weights that were fitted on generated maps.

mod bounds;
mod builder;
mod climbing;
mod explore;
mod grid;
mod haul;
mod memory;
mod route;
mod staircase;
mod supply;

use self::builder::{Builder, Setback};
use self::grid::Cell;
use self::memory::Memory;
use super::rules::BLOCKS_NEEDED;
use super::senses::{Action, Direction, Sight, Tile};

/// Far more turns than any game takes. It bounds a game's time without a clock.
const TURN_LIMIT: usize = 20_000;

/// Why the brain has no next action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Halt {
    #[error("this map cannot be won: {0}")]
    Unwinnable(Lack),
    #[error("the troll found no way to bring enough blocks to a staircase")]
    Stuck,
    #[error("this is not what the troll's last action should have led to")]
    Contradiction,
    #[error("the board is larger than the rules allow")]
    BoardTooLarge,
}

/// What a map lacks, once the troll has seen all that it can reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Lack {
    #[error("the gold cannot be reached")]
    Gold,
    #[error("only {0} of the {BLOCKS_NEEDED} blocks needed can be reached")]
    Blocks(usize),
    #[error("there is no room for a staircase")]
    Room,
}

/// What the troll does once it has found the gold. Most games never leave the first phase.
#[derive(Clone, Copy)]
enum Phase {
    /// Build, counting on what unseen cells are likely to hold.
    Hopeful,
    /// That hope has led into a dead end: take back this many drops.
    Undoing(usize),
    /// Everything is taken back: see all that can be reached.
    Surveying,
    /// Build with full knowledge.
    Certain,
}

pub(crate) struct Brain {
    memory: Memory,
    phase: Phase,
    builder: Builder,
    /// The hopeful actions that have not been taken back.
    trail: Vec<Action>,
    /// The drops to take back at the next dead end. It doubles each time.
    retreat: usize,
    turns: usize,
}

impl Brain {
    pub(crate) fn new() -> Self {
        Self {
            memory: Memory::new(),
            phase: Phase::Hopeful,
            builder: Builder::default(),
            trail: Vec::new(),
            retreat: 1,
            turns: 0,
        }
    }

    /// The next action. It is always legal, and the brain takes it as played.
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
                Phase::Hopeful => match self.builder.next(&self.memory, gold) {
                    Ok(action) => {
                        self.trail.push(action);
                        return Ok(action);
                    }
                    Err(_) => self.begin_retreat(),
                },
                Phase::Undoing(0) => Phase::Hopeful,
                Phase::Undoing(drops) => match self.trail.pop() {
                    Some(action) => {
                        self.phase = Phase::Undoing(drops - usize::from(action == Action::Drop));
                        return Ok(action.inverse());
                    }
                    None => Phase::Surveying,
                },
                Phase::Surveying => match explore::survey(&self.memory) {
                    Some(direction) => return Ok(Action::Go(direction)),
                    None => self.take_stock()?,
                },
                Phase::Certain => {
                    return self.builder.next(&self.memory, gold).map_err(
                        |setback| match setback {
                            Setback::NoStaircase => Halt::Unwinnable(Lack::Room),
                            Setback::NoWay => Halt::Stuck,
                        },
                    );
                }
            };
        }
    }

    fn begin_retreat(&mut self) -> Phase {
        self.builder = Builder::default();
        let drops = self.retreat;
        self.retreat *= 2;
        Phase::Undoing(drops)
    }

    fn take_stock(&mut self) -> Result<Phase, Halt> {
        self.memory.close_map();
        match self.memory.blocks() {
            BLOCKS_NEEDED.. => Ok(Phase::Certain),
            blocks => Err(Halt::Unwinnable(Lack::Blocks(blocks))),
        }
    }
}
