//! Sets of cells.

use crate::puzzles::rectangles::board::{MAX_SIDE, Rectangle};

/// A cell as `y * MAX_SIDE + x`, whatever the board's width.
pub(super) type Cell = usize;
pub(super) const CELLS: usize = MAX_SIDE * MAX_SIDE;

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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Region([u64; CELLS / 64]);

impl Region {
    pub(super) fn of(rectangle: Rectangle) -> Self {
        let mut region = Self::default();
        let row = (1 << rectangle.width) - 1;
        for start in rectangle.rows().map(|y| y * MAX_SIDE + rectangle.x) {
            region.0[start / 64] |= row << (start % 64);
        }
        region
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(super) fn contains(&self, cell: Cell) -> bool {
        self.0[cell / 64] >> (cell % 64) & 1 == 1
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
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
