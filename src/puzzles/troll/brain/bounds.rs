//! Infers where the board's edges are, by Bayesian updates from the walls and open cells seen.

use std::ops::RangeInclusive;

use super::grid::{SPAN, START_LINE};
use crate::puzzles::troll::rules::{DENSITY, GOLD_LINES, SIDE};
use crate::puzzles::troll::senses::Tile;

const INNER_LINES: RangeInclusive<usize> = 1..=SIDE - 2;
/// The likelihood given to gold near an edge, which occurs only on hand-drawn maps.
const IRREGULAR: f32 = 1e-4;

/// What is known of the board's place along one axis. The two axes are independent.
#[derive(Debug, Clone)]
pub(super) struct Bounds {
    /// For each line in the troll's coordinates, the probability that it is the first outer wall.
    first_wall: [f32; SPAN],
}

impl Bounds {
    pub(super) fn new() -> Self {
        let mut first_wall = [0.0; SPAN];
        INNER_LINES.for_each(|start| first_wall[START_LINE - start] = 1.0 / (SIDE - 2) as f32);
        Self { first_wall }
    }

    /// Updates the probabilities for a new tile on `line`. Returns false if no board of the right
    /// size fits.
    pub(super) fn learn(&mut self, line: usize, tile: Tile) -> bool {
        for (first, probability) in self.first_wall.iter_mut().enumerate() {
            *probability *= match (line.wrapping_sub(first), tile) {
                (SIDE.., _) => 0.0,
                (outer, Tile::Wall) if !INNER_LINES.contains(&outer) => 1.0 / DENSITY,
                (outer, _) if !INNER_LINES.contains(&outer) => 0.0,
                (inner, Tile::Gold) if !GOLD_LINES.contains(&inner) => IRREGULAR,
                _ => 1.0,
            };
        }
        let total: f32 = self.first_wall.iter().sum();
        self.first_wall.iter_mut().for_each(|probability| *probability /= total);
        total > 0.0
    }

    /// For each line, the probability that it lies within the outer walls.
    pub(super) fn inside(&self) -> [f32; SPAN] {
        self.among(INNER_LINES)
    }

    /// For each line, the probability that it is one of those on which gold is generated.
    pub(super) fn fit_for_gold(&self) -> [f32; SPAN] {
        self.among(GOLD_LINES)
    }

    fn among(&self, board_lines: RangeInclusive<usize>) -> [f32; SPAN] {
        let mut probability = [0.0; SPAN];
        for first in 0..START_LINE {
            probability[first..][board_lines.clone()]
                .iter_mut()
                .for_each(|sum| *sum += self.first_wall[first]);
        }
        probability
    }
}
