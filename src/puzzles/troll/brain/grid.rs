//! The troll's own coordinates. It starts in the middle, as the board could lie any way around it.

use std::ops::{Index, IndexMut};

use crate::puzzles::troll::rules::{CLEARING, SIDE};
use crate::puzzles::troll::senses::Direction;

/// The start's column and row: a board's width from the edge, and a margin to look around in.
pub(super) const START_LINE: usize = SIDE + CLEARING;
pub(super) const SPAN: usize = 2 * START_LINE + 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell(u16);

impl Cell {
    pub(super) const START: Cell = Cell::at(START_LINE, START_LINE);

    pub(super) const fn at(x: usize, y: usize) -> Cell {
        Cell((y * SPAN + x) as u16)
    }

    pub(super) fn x(self) -> usize {
        usize::from(self.0) % SPAN
    }

    pub(super) fn y(self) -> usize {
        usize::from(self.0) / SPAN
    }

    pub(super) fn towards(self, direction: Direction) -> Cell {
        let (dx, dy) = direction.offset();
        Cell(self.0.wrapping_add_signed((dy * SPAN as isize + dx) as i16))
    }

    pub(super) fn neighbours(self) -> [Cell; 4] {
        Direction::ALL.map(|direction| self.towards(direction))
    }

    /// The square of cells that would be free of walls if the gold were here.
    pub(super) fn clearing(self) -> impl Iterator<Item = Cell> {
        let around = |line: usize| line - CLEARING..line + CLEARING + 1;
        around(self.y()).flat_map(move |y| around(self.x()).map(move |x| Cell::at(x, y)))
    }
}

/// A value for every cell.
#[derive(Debug, Clone)]
pub(super) struct Grid<T>(Vec<T>);

impl<T: Clone> Grid<T> {
    pub(super) fn filled(value: T) -> Self {
        Self(vec![value; SPAN * SPAN])
    }
}

impl<T> Index<Cell> for Grid<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.0[usize::from(cell.0)]
    }
}

impl<T> IndexMut<Cell> for Grid<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.0[usize::from(cell.0)]
    }
}
