//! A maze after parsing.

/// The answer to a maze whose goal cannot be reached.
pub(super) const NO_ROUTE: &str = "no route";

/// A maze inside an added ring of wall, so that no step needs a test for the edge.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Maze {
    pub(super) width: usize,
    pub(super) height: usize,
    /// Row by row from the top, the ring included. A square is an index into this.
    pub(super) open: Vec<bool>,
    pub(super) start: usize,
    pub(super) goal: usize,
}

impl Maze {
    pub(super) fn stride(&self) -> usize {
        self.width + 2
    }

    /// A square's column and row, from 0 at the maze's own top left.
    pub(super) fn place(&self, square: usize) -> (isize, isize) {
        ((square % self.stride()) as isize - 1, (square / self.stride()) as isize - 1)
    }
}
