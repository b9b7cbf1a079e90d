//! The engine: the rules of one turn.

use super::map::{Board, Map, Square};
use super::senses::{Action, Sight, Tile};

/// A game in progress.
#[derive(Debug, Clone)]
pub(crate) struct Game {
    board: Board,
    troll: Square,
    carrying: bool,
    turns: u64,
}

impl Game {
    pub(crate) fn new(map: &Map) -> Self {
        Self { board: map.board.clone(), troll: map.start, carrying: false, turns: 0 }
    }

    /// Plays a legal action and counts its turn. An illegal one changes nothing and gives false.
    pub(crate) fn act(&mut self, action: Action) -> bool {
        let Tile::Stack(level) = self.board[self.troll] else { return false };
        match action {
            Action::Go(direction) if self.board[self.troll.towards(direction)].admits(level) => {
                self.troll = self.troll.towards(direction);
            }
            Action::Pickup if !self.carrying && level > 0 => {
                self.board[self.troll] = Tile::Stack(level - 1);
                self.carrying = true;
            }
            Action::Drop if self.carrying => {
                self.board[self.troll] = Tile::Stack(level + 1);
                self.carrying = false;
            }
            _ => return false,
        }
        self.turns += 1;
        true
    }

    pub(crate) fn sight(&self) -> Sight {
        let around = self.troll.neighbours().map(|square| self.board[square]);
        Sight { here: self.board[self.troll], around }
    }

    pub(crate) fn is_won(&self) -> bool {
        self.board[self.troll] == Tile::Gold
    }

    pub(crate) fn board(&self) -> &Board {
        &self.board
    }

    pub(crate) fn troll(&self) -> Square {
        self.troll
    }

    pub(crate) fn is_carrying(&self) -> bool {
        self.carrying
    }

    pub(crate) fn turns(&self) -> u64 {
        self.turns
    }
}
