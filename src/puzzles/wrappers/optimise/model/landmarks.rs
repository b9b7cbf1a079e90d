//! Lower bounds on walking distances, from landmarks and the triangle inequality (the ALT method of
//! Goldberg and Harrelson).
//!
//! Two squares are at least as far apart as their distances to any landmark differ. Unlike the
//! Manhattan distance, this bound accounts for the walls between them.

use super::grid::Grid;
use super::pose::Cell;

/// The values for each cell. Two of them encode the Manhattan distance, and the rest are landmarks.
const VALUES: usize = 16;

/// A square's x + y, its x - y, and its distance to each landmark.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Coordinates([i16; VALUES]);

impl Coordinates {
    /// A lower bound on the moves between two open squares. A move of one of them changes it by
    /// exactly 1, because the grid is bipartite.
    #[inline]
    pub(crate) fn lower_bound(&self, other: &Self) -> u32 {
        self.differences(other).fold(0, i16::max) as u32
    }

    /// Whether the lower bound is below `limit`. This is faster than computing it.
    #[inline]
    pub(super) fn is_closer_than(&self, other: &Self, limit: i16) -> bool {
        self.differences(other).fold(true, |all, difference| all & (difference < limit))
    }

    #[inline]
    fn differences(&self, other: &Self) -> impl Iterator<Item = i16> {
        self.0.iter().zip(&other.0).map(|(one, other)| one.wrapping_sub(*other).wrapping_abs())
    }
}

/// The coordinates of every open cell. Each landmark is the square farthest from the start and from
/// the earlier landmarks.
pub(super) fn coordinates(grid: &Grid) -> Vec<Coordinates> {
    let mut table = vec![Coordinates::default(); grid.open.len()];
    for &cell in &grid.squares {
        let at = grid.point(cell);
        table[cell as usize].0[..2].copy_from_slice(&[(at.x + at.y) as i16, (at.x - at.y) as i16]);
    }
    let mut nearest = distances_from(grid, grid.start);
    for value in 2..VALUES {
        let farthest = grid.squares.iter().copied().max_by_key(|&cell| nearest[cell as usize]);
        let distances = distances_from(grid, farthest.unwrap_or(grid.start));
        // A landmark whose distances do not fit is left at zero, which is still a valid bound.
        let fits = grid.squares.iter().all(|&cell| distances[cell as usize] <= i16::MAX as u32);
        for cell in grid.squares.iter().map(|&cell| cell as usize) {
            nearest[cell] = nearest[cell].min(distances[cell]);
            table[cell].0[value] = if fits { distances[cell] as i16 } else { 0 };
        }
    }
    table
}

/// The moves from `source` to each open cell.
fn distances_from(grid: &Grid, source: Cell) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let mut distances: Vec<u32> =
        grid.open.iter().map(|&open| if open { UNSEEN } else { 0 }).collect();
    distances[source as usize] = 0;
    let mut queue = Vec::with_capacity(grid.squares.len());
    queue.push(source);
    for head in 0..grid.squares.len() {
        let cell = queue[head];
        for next in [0, 1, 2, 3].map(|way| grid.next(cell, way)) {
            if distances[next as usize] == UNSEEN {
                distances[next as usize] = distances[cell as usize] + 1;
                queue.push(next);
            }
        }
    }
    distances
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;
    use crate::puzzles::wrappers::map::Point;
    use crate::puzzles::wrappers::optimise::model::{FAR, Paths};
    use crate::puzzles::wrappers::optimise::testing::generated;
    use crate::puzzles::wrappers::parse::parse;
    use crate::puzzles::wrappers::tests::narrow;

    #[test]
    fn path_lengths_equal_those_of_breadth_first_search() {
        // The winding corridor is too long for a landmark's distances to fit.
        let winding = parse(&narrow(301, true, ""), "").unwrap();
        let mines = (0..6).map(|seed| generated(seed, 4 + 15 * seed as usize, ""));
        for (seed, mine) in (0..).zip(mines.chain([winding])) {
            let (grid, mut rng) = (Grid::new(&mine), Rng::new(seed));
            let mut paths = Paths::new(&grid);
            for _ in 0..20 {
                let [from, to] = [(); 2].map(|()| grid.squares[rng.below(grid.squares.len())]);
                let length = distances_from(&grid, from)[to as usize];
                for limit in [length.saturating_sub(1), length, FAR] {
                    let expected = (length <= limit).then_some(length);
                    assert_eq!(paths.path_length(from, to, limit), expected, "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn the_bound_sees_the_wall_between_two_dead_ends() {
        let grid = Grid::new(&parse(&narrow(21, false, ""), "").unwrap());
        let table = coordinates(&grid);
        let at = |x| table[grid.cell(Point::new(x, 20)) as usize];
        assert_eq!(at(18).lower_bound(&at(20)), 42);
    }
}
