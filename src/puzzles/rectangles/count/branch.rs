//! Counts by branching on one cell, splitting what is left into parts and remembering each part.
//!
//! This suits boards where most choices are dead ends. Cells that often end up bare are branched
//! on first (the dom/wdeg rule), so the search homes in on the contradictions.

use std::collections::HashMap;

use num_bigint::BigUint;

use super::cover::{Cover, Position};
use super::region::{CELLS, Cell, Region};
use super::tally::{Allowance, Tally};
use crate::puzzles::rectangles::board::Rectangle;
use crate::solve::{Budget, Lease};

const MAX_REMEMBERED: usize = 200_000;
/// What a place in the table takes, with the table that it replaces as it grows.
const BYTES_PER_PART: u64 = 300;

/// What one search leaves for the next, so that an interrupted one is not wasted.
pub(super) struct Brancher {
    /// A part's count depends on its cells alone.
    remembered: HashMap<Region, BigUint>,
    blame: Vec<f32>,
    memory: Lease,
}

impl Brancher {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { remembered: HashMap::new(), blame: vec![1.0; CELLS], memory: budget.empty_lease() }
    }

    /// Each level of the recursion places a clue, so the limit on clues bounds its depth.
    pub(super) fn count(
        &mut self,
        cover: &mut Cover,
        part: &Position,
        allowance: &mut Allowance,
    ) -> Tally {
        if let Some(count) = self.remembered.get(&part.open) {
            return Tally::exact(count.clone());
        }
        let mut total = Tally::exact(BigUint::ZERO);
        let cell = self.most_pressing(cover, part);
        for candidate in cover.choices(part, cell).collect::<Vec<_>>() {
            total.is_exact &= allowance.spend(cover.take_work());
            if !total.is_exact {
                return total;
            }
            let mut rest = part.clone();
            match cover.place(&mut rest, candidate, &mut Vec::new()) {
                Ok(()) => total.add(self.count_parts(cover, &rest, allowance)),
                Err(bare) => self.blame[bare] += 1.0,
            }
        }
        if total.is_exact {
            self.remember(part.open, &total.count);
        }
        total
    }

    /// Starts afresh when the table is full and may not grow.
    fn remember(&mut self, part: Region, count: &BigUint) {
        let parts = self.remembered.len();
        let is_cramped = parts == self.remembered.capacity()
            && !self.memory.grow_to(2 * parts as u64 * BYTES_PER_PART);
        if is_cramped || parts == MAX_REMEMBERED {
            self.remembered.clear();
        }
        self.remembered.insert(part, count.clone());
    }

    fn count_parts(
        &mut self,
        cover: &mut Cover,
        position: &Position,
        allowance: &mut Allowance,
    ) -> Tally {
        let mut product = Tally::exact(1u8.into());
        for part in cover.split(position) {
            product.multiply(&self.count(cover, &part, allowance));
            if product.is_zero() {
                break;
            }
        }
        product
    }

    /// A tiling of `part`, or `None` if there is none or the allowance ran out.
    pub(super) fn find_tiling(
        &mut self,
        cover: &mut Cover,
        part: &Position,
        allowance: &mut Allowance,
    ) -> Option<Vec<Rectangle>> {
        let (mut rest, mut tiling) = (part.clone(), Vec::new());
        while !rest.open.is_empty() {
            let cell = self.most_pressing(cover, &rest);
            let choices: Vec<_> = cover.choices(&rest, cell).collect();
            let sound = choices.into_iter().find(|&candidate| {
                let mut trial = rest.clone();
                cover.place(&mut trial, candidate, &mut Vec::new()).is_ok()
                    && !self.count_parts(cover, &trial, allowance).is_zero()
            })?;
            cover.place(&mut rest, sound, &mut tiling).ok()?;
        }
        Some(tiling)
    }

    fn most_pressing(&self, cover: &Cover, part: &Position) -> Cell {
        let mut cells = part.open;
        cells.keep(&cover.distinct);
        let slack = |cell| cover.choice_count(part, cell) as f32 / self.blame[cell];
        let best = cells.cells().map(|cell| (slack(cell), cell)).min_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("a part has a cell").1
    }
}
