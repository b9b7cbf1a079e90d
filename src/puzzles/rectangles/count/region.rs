//! Sets of cells.

use crate::puzzles::rectangles::board::{Board, MAX_SIDE, Rectangle};

/// A cell as `y * Region::SIDE + x`, whatever the board's width.
pub(super) type Cell = usize;

/// The number of words in a cell set, for boards up to 32 x 32 and for the largest. Branching
/// spends most of its time on these sets, so the code is compiled for both sizes.
pub(crate) const SMALL: usize = LARGE / 4;
pub(crate) const LARGE: usize = MAX_SIDE * MAX_SIDE / 64;

pub(crate) fn is_small(board: &Board) -> bool {
    board.width.max(board.height) <= Region::<SMALL>::SIDE
}

/// The positions of a word's set bits, lowest first.
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The positions of the set bits in a row of words.
pub(super) fn members(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.into_iter().enumerate().flat_map(|(at, word)| ones(word).map(move |bit| at * 64 + bit))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Region<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for Region<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> Region<WORDS> {
    pub(super) const CELLS: usize = 64 * WORDS;
    pub(super) const SIDE: usize = Self::CELLS.isqrt();

    pub(super) fn of(rectangle: Rectangle) -> Self {
        let mut region = Self::default();
        for start in rectangle.rows().map(|y| y * Self::SIDE) {
            region.0[start / 64] |= rectangle.column_bits() << (start % 64);
        }
        region
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(super) fn contains(&self, cell: Cell) -> bool {
        self.0[cell / 64] >> (cell % 64) & 1 == 1
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + use<WORDS> {
        members(self.0)
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn insert(&mut self, cell: Cell) {
        self.0[cell / 64] |= 1 << (cell % 64);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub(super) fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= !other);
    }

    pub(super) fn keep(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= other);
    }
}
