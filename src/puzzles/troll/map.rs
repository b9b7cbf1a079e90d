//! A task: the board and where the troll starts.

use std::fmt;
use std::ops::{Index, IndexMut};

use super::rules::SIDE;
use super::senses::{Direction, Tile};

/// A place on the board, counted from the top left wall.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Square {
    pub(crate) x: usize,
    pub(crate) y: usize,
}

impl Square {
    /// Every square, row by row.
    pub(crate) fn all() -> impl Iterator<Item = Square> {
        (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| Square { x, y }))
    }

    pub(crate) fn is_on_border(self) -> bool {
        [self.x, self.y].iter().any(|&line| line == 0 || line == SIDE - 1)
    }

    /// The next square. This one must not be on the border.
    pub(crate) fn towards(self, direction: Direction) -> Square {
        let (dx, dy) = direction.offset();
        Square { x: self.x.wrapping_add_signed(dx), y: self.y.wrapping_add_signed(dy) }
    }

    pub(crate) fn neighbours(self) -> [Square; 4] {
        Direction::ALL.map(|direction| self.towards(direction))
    }
}

/// The tiles, with walls all along the border.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Board([[Tile; SIDE]; SIDE]);

impl Board {
    pub(super) fn empty() -> Self {
        let mut board = Board([[Tile::GROUND; SIDE]; SIDE]);
        for square in Square::all().filter(|square| square.is_on_border()) {
            board[square] = Tile::Wall;
        }
        board
    }

    /// `from` and the stacks, bare ground included, that are joined to it if levels are ignored.
    pub(super) fn region(&self, from: Square) -> Vec<Square> {
        let mut joined = [[false; SIDE]; SIDE];
        joined[from.y][from.x] = true;
        let mut pending = vec![from];
        while let Some(square) = pending.pop() {
            for next in square.neighbours() {
                if matches!(self[next], Tile::Stack(_)) && !joined[next.y][next.x] {
                    joined[next.y][next.x] = true;
                    pending.push(next);
                }
            }
        }
        Square::all().filter(|square| joined[square.y][square.x]).collect()
    }
}

impl Index<Square> for Board {
    type Output = Tile;

    fn index(&self, square: Square) -> &Tile {
        &self.0[square.y][square.x]
    }
}

impl IndexMut<Square> for Board {
    fn index_mut(&mut self, square: Square) -> &mut Tile {
        &mut self.0[square.y][square.x]
    }
}

/// A checked task: one gold, no stack above level 1, and a start on bare ground.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Map {
    pub(crate) board: Board,
    pub(crate) start: Square,
    pub(crate) gold: Square,
}

impl fmt::Display for Map {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for square in Square::all() {
            let mark = match self.board[square] {
                _ if square == self.start => '@',
                Tile::Wall => '#',
                Tile::Stack(0) => '.',
                Tile::Stack(_) => 'o',
                Tile::Gold => 'G',
            };
            write!(out, "{mark}{}", if square.x == SIDE - 1 { "\n" } else { "" })?;
        }
        Ok(())
    }
}
