//! Estimates how far the troll must go for the blocks that it still needs.

use super::grid::{Cell, Grid};
use super::memory::Memory;

/// The variance that each expected but unseen block adds to a count.
const VARIANCE_PER_BLOCK: f32 = 4.0;
/// The distance charged for a block for which there is no source.
const OUT_OF_REACH: f32 = 100.0;

/// The shortage that remains after all blocks up to some distance are taken.
struct Ring {
    /// The blocks expected to be still needed.
    shortfall: f32,
    /// The probability that any block is still needed.
    short_probability: f32,
}

impl Ring {
    /// `None` if the blocks are almost certainly enough.
    fn new(missing: f32, hidden: f32) -> Option<Ring> {
        // A soft max(0, lack), as the hidden blocks may be more or fewer than expected.
        let lack = missing - hidden;
        let spread = (lack * lack + VARIANCE_PER_BLOCK * hidden).sqrt();
        (missing > 0.0 && lack >= -3.0 * hidden.sqrt()).then(|| Ring {
            shortfall: (lack + spread) / 2.0,
            short_probability: (1.0 + lack / spread) / 2.0,
        })
    }
}

/// The seen and expected blocks around a place, by breadth-first distance until there are enough.
pub(super) struct Supply {
    rings: Vec<Ring>,
    /// The blocks that no ring could give.
    unmet: f32,
    /// Each cell that was passed, and its distance.
    pub(super) cells: Vec<(Cell, usize)>,
}

impl Supply {
    /// Searches from the `entrances` for `needed` blocks, without crossing the other `steps`.
    pub(super) fn around(memory: &Memory, entrances: &[Cell], steps: &[Cell], needed: u32) -> Self {
        let mut passed = Grid::filled(false);
        steps.iter().for_each(|&cell| passed[cell] = true);
        let mut cells: Vec<(Cell, usize)> = entrances.iter().map(|&cell| (cell, 0)).collect();
        let mut rings = Vec::new();
        let (mut missing, mut hidden, mut ring_start) = (needed as f32, 0.0, 0);
        while let Some(ring) = Ring::new(missing, hidden) {
            if ring_start == cells.len() {
                return Self { rings, unmet: ring.shortfall, cells };
            }
            rings.push(ring);
            for index in std::mem::replace(&mut ring_start, cells.len())..cells.len() {
                let (cell, distance) = cells[index];
                // An entrance is used while it is one block high, whatever its height is now.
                let level = if distance == 0 { 1 } else { memory.height(cell) };
                for next in cell.neighbours() {
                    if !passed[next] && memory.admits(next, level) {
                        passed[next] = true;
                        missing -= memory.height(next) as f32;
                        hidden += memory.hidden_block_probability(next);
                        cells.push((next, distance + 1));
                    }
                }
            }
        }
        Self { rings, unmet: 0.0, cells }
    }

    /// The distances of the needed blocks, added up.
    pub(super) fn total_distance(&self) -> f32 {
        self.rings.iter().map(|ring| ring.shortfall).sum::<f32>() + self.unmet * OUT_OF_REACH
    }

    /// How much nearer a block at `distance` is than the furthest one that will be needed.
    pub(super) fn advantage(&self, distance: usize) -> f32 {
        self.rings.iter().skip(distance).map(|ring| ring.short_probability).sum()
    }
}
