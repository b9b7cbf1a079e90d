//! Works out where the board's edges are, from the walls and open cells seen so far.

use std::ops::RangeInclusive;

use super::grid::{SPAN, START_LINE};
use crate::puzzles::troll::rules::{DENSITY, GOLD_LINES, SIDE};
use crate::puzzles::troll::senses::Tile;

const INNER_LINES: RangeInclusive<usize> = 1..=SIDE - 2;
/// The odds left to a map that was drawn by hand, with its gold near an edge.
const IRREGULAR: f32 = 1e-4;

/// What is known of the board's place along one axis. The two axes are independent.
#[derive(Debug, Clone)]
pub(super) struct Bounds {
    /// For each of the troll's lines, the odds that the first outer wall runs along it.
    first_wall: [f32; SPAN],
}

impl Bounds {
    pub(super) fn new() -> Self {
        let mut first_wall = [0.0; SPAN];
        INNER_LINES.for_each(|start| first_wall[START_LINE - start] = 1.0 / (SIDE - 2) as f32);
        Self { first_wall }
    }

    /// Takes in a newly seen tile on `line`. False if no board of the right size could hold it.
    pub(super) fn learn(&mut self, line: usize, tile: Tile) -> bool {
        for (first, odds) in self.first_wall.iter_mut().enumerate() {
            *odds *= match (line.wrapping_sub(first), tile) {
                (SIDE.., _) => 0.0,
                (outer, Tile::Wall) if !INNER_LINES.contains(&outer) => 1.0 / DENSITY,
                (outer, _) if !INNER_LINES.contains(&outer) => 0.0,
                (inner, Tile::Gold) if !GOLD_LINES.contains(&inner) => IRREGULAR,
                _ => 1.0,
            };
        }
        let total: f32 = self.first_wall.iter().sum();
        self.first_wall.iter_mut().for_each(|odds| *odds /= total);
        total > 0.0
    }

    /// For each line, the odds that it lies within the outer walls.
    pub(super) fn inside(&self) -> [f32; SPAN] {
        self.among(INNER_LINES)
    }

    /// For each line, the odds that it is one where gold is put.
    pub(super) fn fit_for_gold(&self) -> [f32; SPAN] {
        self.among(GOLD_LINES)
    }

    fn among(&self, board_lines: RangeInclusive<usize>) -> [f32; SPAN] {
        let mut odds = [0.0; SPAN];
        for first in 0..START_LINE {
            odds[first..][board_lines.clone()]
                .iter_mut()
                .for_each(|sum| *sum += self.first_wall[first]);
        }
        odds
    }
}
