//! Counts by branching on one cell, splitting what is left into parts and remembering each part.
//!
//! This suits boards where most choices are dead ends. Cells that often end up bare are branched
//! on first (the dom/wdeg rule), so the search homes in on the contradictions.

use std::collections::HashMap;

use num_bigint::BigUint;

use super::cover::{Cover, Position};
use super::region::{Cell, Region};
use super::tally::{Allowance, Tally};
use crate::puzzles::rectangles::board::Rectangle;
use crate::solve::{Budget, Lease};

const TABLE_BYTES: usize = 60 << 20;
/// Keeps the recursion within a search thread's stack. A part that needs more choices than this is
/// so loose that only a sweep could finish it.
const MAX_DEPTH: usize = 800;

/// What one search leaves for the next, so that an interrupted one is not wasted.
pub(super) struct Brancher<const WORDS: usize> {
    /// A part's count depends on its cells alone.
    remembered: HashMap<Region<WORDS>, BigUint>,
    blame: Vec<f32>,
    memory: Lease,
    depth: usize,
}

impl<const WORDS: usize> Brancher<WORDS> {
    /// What a place in the table takes, with the table that it replaces as it grows.
    const BYTES_PER_PART: usize = 2 * size_of::<(Region<WORDS>, BigUint)>();

    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            remembered: HashMap::new(),
            blame: vec![1.0; Region::<WORDS>::CELLS],
            memory: budget.empty_lease(),
            depth: 0,
        }
    }

    pub(super) fn count(
        &mut self,
        cover: &mut Cover<WORDS>,
        part: &Position<WORDS>,
        allowance: &mut Allowance,
    ) -> Tally {
        if let Some(count) = self.remembered.get(&part.open) {
            return Tally::exact(count.clone());
        } else if self.depth == MAX_DEPTH {
            return Tally::default();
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
    fn remember(&mut self, part: Region<WORDS>, count: &BigUint) {
        let parts = self.remembered.len();
        let is_cramped = parts == self.remembered.capacity()
            && !self.memory.grow_to((2 * parts * Self::BYTES_PER_PART) as u64);
        if is_cramped || parts == TABLE_BYTES / Self::BYTES_PER_PART {
            self.remembered.clear();
        }
        self.remembered.insert(part, count.clone());
    }

    fn count_parts(
        &mut self,
        cover: &mut Cover<WORDS>,
        position: &Position<WORDS>,
        allowance: &mut Allowance,
    ) -> Tally {
        let mut product = Tally::exact(1u8.into());
        for part in &cover.split(position) {
            self.depth += 1;
            product.multiply(&self.count(cover, part, allowance));
            self.depth -= 1;
            if product.is_zero() {
                break;
            }
        }
        product
    }

    /// A tiling of `part`, or `None` if there is none or the allowance ran out.
    pub(super) fn find_tiling(
        &mut self,
        cover: &mut Cover<WORDS>,
        part: &Position<WORDS>,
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

    fn most_pressing(&self, cover: &Cover<WORDS>, part: &Position<WORDS>) -> Cell {
        let mut cells = part.open;
        cells.keep(&cover.distinct);
        let slack = |cell| cover.choice_count(part, cell) as f32 / self.blame[cell];
        let best = cells.cells().map(|cell| (slack(cell), cell)).min_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("a part has a cell").1
    }
}
