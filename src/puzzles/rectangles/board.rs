//! A grid of clues, and the rectangles that are cut from it.

use std::fmt;
use std::ops::Range;

/// The most rows, and the most columns.
pub(super) const MAX_SIDE: usize = 64;
pub(super) const MAX_AREA: usize = 99;

/// A board within the limits. Its clues need not add up to its area.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Board {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Row by row from the top; 0 is a blank.
    pub(crate) cells: Vec<u8>,
}

impl Board {
    pub(crate) fn clue(&self, x: usize, y: usize) -> Option<usize> {
        Some(usize::from(self.cells[y * self.width + x])).filter(|&area| area > 0)
    }

    pub(super) fn whole(&self) -> Rectangle {
        Rectangle { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// Whether the clues add up to the area, as they must for there to be an answer.
    pub(super) fn adds_up(&self) -> bool {
        self.cells.iter().map(|&area| usize::from(area)).sum::<usize>() == self.cells.len()
    }

    pub(super) fn clues_in(&self, rectangle: Rectangle) -> impl Iterator<Item = usize> {
        rectangle.cells().filter_map(|(x, y)| self.clue(x, y))
    }
}

/// A block of cells, placed by its top left one. Rows and columns count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rectangle {
    pub(crate) x: usize,
    pub(crate) y: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

impl Rectangle {
    pub(super) fn area(self) -> usize {
        self.width * self.height
    }

    pub(super) fn columns(self) -> Range<usize> {
        self.x..self.x + self.width
    }

    /// A bit for each of its columns.
    pub(super) fn column_bits(self) -> u64 {
        u64::MAX >> (64 - self.width) << self.x
    }

    pub(super) fn rows(self) -> Range<usize> {
        self.y..self.y + self.height
    }

    /// The column and row of each cell, in reading order.
    pub(crate) fn cells(self) -> impl Iterator<Item = (usize, usize)> {
        self.rows().flat_map(move |y| self.columns().map(move |x| (x, y)))
    }
}

impl fmt::Display for Rectangle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { x, y, width, height } = self;
        write!(out, "the {width} x {height} rectangle at row {}, column {}", y + 1, x + 1)
    }
}

/// Collects a board's cells while parsing, and applies the same limits to every format.
#[derive(Default)]
pub(super) struct Cells {
    cells: Vec<u8>,
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn add_blanks(&mut self, blanks: usize) {
        self.cells.resize(self.cells.len() + blanks, 0);
    }

    pub(super) fn add_clue(&mut self, digits: &str, radix: u32) -> Result<(), String> {
        let area = u8::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        let Some(area) = area.filter(|&area| (1..=MAX_AREA).contains(&area.into())) else {
            let found: String = digits.chars().take(12).collect();
            return Err(format!(
                "expected a blank or a clue from 1 to {MAX_AREA}, found {found:?}"
            ));
        };
        self.cells.push(area);
        Ok(())
    }

    pub(super) fn into_board(self, width: usize) -> Board {
        Board { width, height: self.cells.len() / width, cells: self.cells }
    }
}

/// Refuses a number of `lines`, "rows" or "columns", that is out of range.
pub(super) fn check_side(count: usize, lines: &str) -> Result<usize, String> {
    if (1..=MAX_SIDE).contains(&count) {
        Ok(count)
    } else {
        Err(format!("expected 1 to {MAX_SIDE} {lines}"))
    }
}
