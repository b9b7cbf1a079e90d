//! The interface between the game and a brain: a [`Sight`] in, an [`Action`] out.

use super::rules::GOLD_LEVEL;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tile {
    Wall,
    /// A stack of this many blocks; 0 is bare ground.
    Stack(u32),
    Gold,
}

impl Tile {
    pub(crate) const GROUND: Tile = Tile::Stack(0);
    pub(crate) const BLOCK: Tile = Tile::Stack(1);

    pub(crate) fn level(self) -> u32 {
        match self {
            Tile::Wall => 0,
            Tile::Stack(height) => height,
            Tile::Gold => GOLD_LEVEL,
        }
    }

    /// Whether a troll at `level` may step onto this tile from next door.
    pub(crate) fn admits(self, level: u32) -> bool {
        self != Tile::Wall && self.level().abs_diff(level) <= 1
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Left,
    Up,
    Right,
    Down,
}

impl Direction {
    pub(crate) const ALL: [Direction; 4] = [Self::Left, Self::Up, Self::Right, Self::Down];

    /// The change in x and y; y grows downwards.
    pub(crate) fn offset(self) -> (isize, isize) {
        match self {
            Self::Left => (-1, 0),
            Self::Up => (0, -1),
            Self::Right => (1, 0),
            Self::Down => (0, 1),
        }
    }
}

/// The five tiles that the troll sees. It is told nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sight {
    pub(crate) here: Tile,
    /// In the order of [`Direction::ALL`].
    pub(crate) around: [Tile; 4],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Go(Direction),
    Pickup,
    Drop,
}

impl Action {
    pub(crate) const ALL: [Action; 6] = [
        Self::Go(Direction::Left),
        Self::Go(Direction::Up),
        Self::Go(Direction::Right),
        Self::Go(Direction::Down),
        Self::Pickup,
        Self::Drop,
    ];

    /// Its name in the original challenge.
    pub(crate) fn word(self) -> &'static str {
        self.names().0
    }

    /// Its name in an answer file.
    pub(crate) fn letter(self) -> char {
        self.names().1
    }

    /// The action that takes this one back.
    pub(crate) fn inverse(self) -> Action {
        match self {
            Self::Go(Direction::Left) => Self::Go(Direction::Right),
            Self::Go(Direction::Up) => Self::Go(Direction::Down),
            Self::Go(Direction::Right) => Self::Go(Direction::Left),
            Self::Go(Direction::Down) => Self::Go(Direction::Up),
            Self::Pickup => Self::Drop,
            Self::Drop => Self::Pickup,
        }
    }

    fn names(self) -> (&'static str, char) {
        match self {
            Self::Go(Direction::Left) => ("left", 'L'),
            Self::Go(Direction::Up) => ("up", 'U'),
            Self::Go(Direction::Right) => ("right", 'R'),
            Self::Go(Direction::Down) => ("down", 'D'),
            Self::Pickup => ("pickup", 'P'),
            Self::Drop => ("drop", 'X'),
        }
    }
}
