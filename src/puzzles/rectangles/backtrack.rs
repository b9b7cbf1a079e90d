//! Counts tilings one by one with plain backtracking. It shares no code with the counter, so the
//! judge and the tests can use it to check the counter.

use super::board::{Board, MAX_SIDE, Rectangle};
use crate::solve::Count;

/// The exact count, or a lower bound if `steps` rectangle placements are not enough.
pub(super) fn backtrack(board: &Board, steps: u64) -> Count {
    if !board.adds_up() {
        return Count::Exact(0u8.into());
    }
    let fitting = board.whole().cells().map(|(x, y)| fitting_at(board, x, y)).collect();
    let mut search = Backtracker { board, fitting, filled: [0; MAX_SIDE], steps, found: 0 };
    let count: fn(_) -> Count = if search.fill_from(0) { Count::Exact } else { Count::AtLeast };
    count(search.found.into())
}

/// The rectangles that keep the rules and have their top left cell here.
fn fitting_at(board: &Board, x: usize, y: usize) -> Vec<Rectangle> {
    let mut fitting = Vec::new();
    for width in 1..=board.width - x {
        let (mut clues, mut total) = (0, 0);
        for height in 1..=board.height - y {
            for clue in board.clues_in(Rectangle { x, y: y + height - 1, width, height: 1 }) {
                (clues, total) = (clues + 1, total + clue);
            }
            if clues > 1 && height == 1 {
                return fitting;
            } else if clues > 1 {
                break;
            } else if total == width * height {
                fitting.push(Rectangle { x, y, width, height });
            }
        }
    }
    fitting
}

struct Backtracker<'a> {
    board: &'a Board,
    fitting: Vec<Vec<Rectangle>>,
    /// A bit for each covered cell of each row.
    filled: [u64; MAX_SIDE],
    steps: u64,
    found: u64,
}

impl Backtracker<'_> {
    /// False if the steps ran out. Each call places a clue, so the board's area bounds the depth.
    fn fill_from(&mut self, row: usize) -> bool {
        let first_free = |y: usize| self.filled[y].trailing_ones() as usize;
        let Some(y) = (row..self.board.height).find(|&y| first_free(y) < self.board.width) else {
            self.found += 1;
            return true;
        };
        let cell = y * self.board.width + first_free(y);
        for index in 0..self.fitting[cell].len() {
            if self.steps == 0 {
                return false;
            }
            self.steps -= 1;
            let rectangle = self.fitting[cell][index];
            let bits = rectangle.column_bits();
            if self.filled[rectangle.rows()].iter().all(|row| row & bits == 0) {
                self.filled[rectangle.rows()].iter_mut().for_each(|row| *row ^= bits);
                if !self.fill_from(y) {
                    return false;
                }
                self.filled[rectangle.rows()].iter_mut().for_each(|row| *row ^= bits);
            }
        }
        true
    }
}
