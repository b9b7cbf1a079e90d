//! Breadth-first search with reused buffers. Its cost depends only on the cells that it visits.

use super::grid::{Cell, Grid};
use crate::puzzles::wrappers::action::Action;

const UNSEEN: u8 = u8::MAX;

pub(super) struct Bfs {
    /// The heading of the move that reached each cell.
    headings: Vec<u8>,
    /// Every cell seen, nearest first, with its distance.
    queue: Vec<(u32, u32)>,
    visited: usize,
    /// The cells visited since [`Bfs::take_visits`], over all searches.
    visits: usize,
}

impl Bfs {
    pub(super) fn new(grid: &Grid) -> Self {
        Self { headings: vec![UNSEEN; grid.cells()], queue: Vec::new(), visited: 0, visits: 0 }
    }

    pub(super) fn take_visits(&mut self) -> usize {
        std::mem::take(&mut self.visits)
    }

    pub(super) fn start(&mut self, from: Cell) {
        for (cell, _) in self.queue.drain(..) {
            self.headings[cell as usize] = UNSEEN;
        }
        self.headings[from] = 0;
        self.queue.push((from as u32, 0));
        self.visited = 0;
    }

    /// The next nearest cell, and its distance.
    #[inline]
    pub(super) fn advance(&mut self, grid: &Grid) -> Option<(Cell, u32)> {
        let &(cell, distance) = self.queue.get(self.visited)?;
        self.visited += 1;
        self.visits += 1;
        for (heading, next) in (0..).zip(grid.neighbours(cell as usize)) {
            if self.headings[next] == UNSEEN && grid.is_open(next) {
                self.headings[next] = heading;
                self.queue.push((next as u32, distance + 1));
            }
        }
        Some((cell as usize, distance))
    }

    /// The nearest wanted cell at most `range` moves away, and its distance.
    pub(super) fn nearest(
        &mut self,
        grid: &Grid,
        from: Cell,
        range: u32,
        wanted: impl Fn(Cell) -> bool,
    ) -> Option<(Cell, u32)> {
        self.start(from);
        std::iter::from_fn(|| self.advance(grid))
            .take_while(|&(_, distance)| distance <= range)
            .find(|&(cell, _)| wanted(cell))
    }

    /// The moves of a shortest path to a visited cell, last first.
    pub(super) fn path_back(&self, grid: &Grid, mut cell: Cell) -> impl Iterator<Item = Action> {
        std::iter::from_fn(move || {
            (cell != self.queue[0].0 as usize).then(|| {
                let heading = usize::from(self.headings[cell]);
                cell = grid.neighbours(cell)[(heading + 2) % 4];
                Action::MOVES[heading]
            })
        })
    }
}
