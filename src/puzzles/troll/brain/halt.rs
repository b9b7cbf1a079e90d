//! The reasons for which a game ends without a win.

use crate::puzzles::troll::rules::BLOCKS_NEEDED;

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
