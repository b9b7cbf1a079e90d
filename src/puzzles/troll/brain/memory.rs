//! The troll's map of what it has seen, with its own position and load.

use super::bounds::Bounds;
use super::grid::{Cell, Grid, SPAN};
use super::halt::Halt;
use crate::puzzles::troll::rules::DENSITY;
use crate::puzzles::troll::senses::{Action, Sight, Tile};

/// Paths avoid unseen cells that are less likely than this to be on the board.
const MIN_INSIDE_PROBABILITY: f32 = 0.2;

#[derive(Debug, Clone)]
pub(super) struct Memory {
    pub(super) here: Cell,
    pub(super) carrying: bool,
    pub(super) gold: Option<Cell>,
    tiles: Grid<Option<Tile>>,
    /// The cells that have a tile, in the order in which they were first seen.
    seen: Vec<Cell>,
    columns: Bounds,
    rows: Bounds,
    /// The probability that each column, and each row, is on the board.
    inside: [[f32; SPAN]; 2],
}

impl Memory {
    pub(super) fn new() -> Self {
        Self {
            here: Cell::START,
            carrying: false,
            gold: None,
            tiles: Grid::filled(None),
            seen: Vec::new(),
            columns: Bounds::new(),
            rows: Bounds::new(),
            inside: [[0.0; SPAN]; 2],
        }
    }

    pub(super) fn look(&mut self, sight: &Sight) -> Result<(), Halt> {
        let seen_before = self.seen.len();
        self.note(self.here, sight.here)?;
        for (cell, tile) in self.here.neighbours().into_iter().zip(sight.around) {
            self.note(cell, tile)?;
        }
        if self.seen.len() > seen_before {
            self.inside = [self.columns.inside(), self.rows.inside()];
        }
        Ok(())
    }

    fn note(&mut self, cell: Cell, tile: Tile) -> Result<(), Halt> {
        if let Some(remembered) = self.tiles[cell].replace(tile) {
            return if remembered == tile { Ok(()) } else { Err(Halt::Contradiction) };
        }
        self.seen.push(cell);
        if tile == Tile::Gold {
            self.gold = Some(cell);
        }
        let fits = self.columns.learn(cell.x(), tile) && self.rows.learn(cell.y(), tile);
        if fits { Ok(()) } else { Err(Halt::BoardTooLarge) }
    }

    /// Updates the map for a legal action of the troll.
    pub(super) fn act(&mut self, action: Action) {
        let level = self.height(self.here);
        match action {
            Action::Go(direction) => self.here = self.here.towards(direction),
            Action::Pickup => self.tiles[self.here] = Some(Tile::Stack(level - 1)),
            Action::Drop => self.tiles[self.here] = Some(Tile::Stack(level + 1)),
        }
        self.carrying ^= !matches!(action, Action::Go(_));
    }

    /// Treats all unseen cells as walls, once none of them can be reached.
    pub(super) fn close_map(&mut self) {
        self.inside = [[0.0; SPAN]; 2];
    }

    /// The blocks seen, wherever they are now.
    pub(super) fn blocks(&self) -> usize {
        let lying: u32 = self.seen.iter().map(|&cell| self.height(cell)).sum();
        lying as usize + usize::from(self.carrying)
    }

    pub(super) fn tile(&self, cell: Cell) -> Option<Tile> {
        self.tiles[cell]
    }

    pub(super) fn is_unseen(&self, cell: Cell) -> bool {
        self.tiles[cell].is_none()
    }

    pub(super) fn seen(&self) -> &[Cell] {
        &self.seen
    }

    /// The unseen cells beside seen ones that a route may enter, some more than once.
    pub(super) fn frontier(&self) -> impl Iterator<Item = Cell> {
        let beside = self.seen.iter().flat_map(|cell| cell.neighbours());
        beside.filter(|&cell| self.is_unseen(cell) && self.planned_level(cell).is_some())
    }

    /// The blocks known to lie on `cell`.
    pub(super) fn height(&self, cell: Cell) -> u32 {
        if let Some(Tile::Stack(height)) = self.tiles[cell] { height } else { 0 }
    }

    /// The level to plan with, taking unseen cells as bare ground. `None` if paths may not enter
    /// the cell.
    pub(super) fn planned_level(&self, cell: Cell) -> Option<u32> {
        match self.tiles[cell] {
            Some(Tile::Stack(height)) => Some(height),
            None if self.inside_probability(cell) >= MIN_INSIDE_PROBABILITY => Some(0),
            _ => None,
        }
    }

    /// Whether a route may lead from `level` onto `cell`.
    pub(super) fn admits(&self, cell: Cell, level: u32) -> bool {
        self.planned_level(cell).is_some_and(|planned_level| planned_level.abs_diff(level) <= 1)
    }

    /// The probability that `cell` holds a block that the troll has not seen.
    pub(super) fn hidden_block_probability(&self, cell: Cell) -> f32 {
        if self.is_unseen(cell) { DENSITY * self.inside_probability(cell) } else { 0.0 }
    }

    /// The prior for the gold's column and row, from the board's edges alone.
    pub(super) fn lines_fit_for_gold(&self) -> [[f32; SPAN]; 2] {
        [self.columns.fit_for_gold(), self.rows.fit_for_gold()]
    }

    fn inside_probability(&self, cell: Cell) -> f32 {
        self.inside[0][cell.x()] * self.inside[1][cell.y()]
    }
}
