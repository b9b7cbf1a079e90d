//! Plans a sweep: the order in which candidates are decided, and the bit that stands for each cell.
//!
//! A cell holds a bit only from its first candidate's step to its last one's, so a state is as
//! wide as the frontier, not as the board.

use super::region::{Cell, Region};
use crate::puzzles::rectangles::board::Rectangle;

/// A sweep visits cells by rising `x * self.0 + y * self.1`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Direction(isize, isize);

/// The sweep directions: by rows, by columns and by diagonals, each from both ends.
pub(super) const DIRECTIONS: [Direction; 8] = [
    Direction(1, 64),
    Direction(-1, -64),
    Direction(64, 1),
    Direction(-64, -1),
    Direction(64, 65),
    Direction(-64, -65),
    Direction(-64, 65),
    Direction(64, -65),
];

impl Direction {
    pub(super) fn is_diagonal(self) -> bool {
        self.0.abs() > 1 && self.1.abs() > 1
    }

    fn rank(self, cell: Cell, side: usize) -> isize {
        (cell % side) as isize * self.0 + (cell / side) as isize * self.1
    }
}

/// Decides the candidates that start at one cell. Cells are given by their bits.
pub(super) struct Step {
    /// The cells of each candidate. At most one is used, since they overlap.
    pub(super) choices: Vec<Vec<usize>>,
    /// The cells that no later step can cover.
    pub(super) closing: Vec<usize>,
}

pub(super) struct SweepOrder {
    pub(super) direction: Direction,
    pub(super) steps: Vec<Step>,
    /// How many bits a state needs.
    pub(super) width: usize,
}

impl SweepOrder {
    /// Only the `distinct` cells are tracked.
    pub(super) fn new<const WORDS: usize>(
        candidates: &[Rectangle],
        distinct: &Region<WORDS>,
        direction: Direction,
    ) -> Self {
        let start_and_cells = |&rectangle| {
            let mut region = Region::of(rectangle);
            region.keep(distinct);
            let start =
                region.cells().map(|cell| direction.rank(cell, Region::<WORDS>::SIDE)).min();
            (start, region)
        };
        let mut ordered: Vec<_> = candidates.iter().map(start_and_cells).collect();
        ordered.sort_by_key(|&(start, _)| start);

        let mut uses_left = vec![0; Region::<WORDS>::CELLS];
        ordered.iter().flat_map(|(_, region)| region.cells()).for_each(|cell| uses_left[cell] += 1);
        let mut order = Self { direction, steps: Vec::new(), width: 0 };
        let (mut bit_of, mut spare_bits) = (vec![None; Region::<WORDS>::CELLS], Vec::new());
        for group in ordered.chunk_by(|a, b| a.0 == b.0) {
            let mut step = Step { choices: Vec::new(), closing: Vec::new() };
            for (_, region) in group {
                let bits = region.cells().map(|cell| {
                    let bit = *bit_of[cell]
                        .get_or_insert_with(|| spare_bits.pop().unwrap_or(order.width));
                    order.width = order.width.max(bit + 1);
                    uses_left[cell] -= 1;
                    step.closing.extend((uses_left[cell] == 0).then_some(bit));
                    bit
                });
                step.choices.push(bits.collect());
            }
            spare_bits.extend(&step.closing);
            order.steps.push(step);
        }
        order
    }
}
