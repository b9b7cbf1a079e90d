//! The numbers in the challenge's rules. They hold for every map, so a brain may know them.

use std::ops::RangeInclusive;

/// The width and height of every board, its outer wall included.
pub(crate) const SIDE: usize = 18;
/// The height of the tower that the gold lies on.
pub(crate) const GOLD_LEVEL: u32 = 8;
/// The steps of a staircase. They are 1 to 6 high, and one more block is dropped on the last.
pub(crate) const STEPS: usize = 6;
/// No win takes fewer blocks.
pub(crate) const BLOCKS_NEEDED: usize = STEPS * (STEPS + 1) / 2 + 1;

/// How many blocks, and how many walls, are scattered over a random map.
pub(super) const SCATTERED: usize = 50;
/// The probability of a block, and also of a wall, on an inner cell of a random map.
pub(super) const DENSITY: f32 = SCATTERED as f32 / ((SIDE - 2) * (SIDE - 2)) as f32;
/// The columns, and the rows, in which a random map's gold can lie.
pub(super) const GOLD_LINES: RangeInclusive<usize> = 3..=14;
/// A random map has no wall this close to its gold in both x and y.
pub(super) const CLEARING: usize = 2;
