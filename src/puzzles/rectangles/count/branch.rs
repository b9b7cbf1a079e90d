//! Counts by branching on one cell, with component decomposition and a cache of components.
//!
//! This suits boards where most choices are dead ends. It branches first on the cells that have
//! caused the most conflicts for their number of candidates (the dom/wdeg heuristic).

use std::collections::HashMap;

use num_bigint::BigUint;

use super::cover::{Cover, Subproblem};
use super::partial::{Allowance, PartialCount};
use super::region::{Cell, Region};
use crate::puzzles::rectangles::board::Rectangle;
use crate::solve::{Budget, Lease};

const TABLE_BYTES: usize = 60 << 20;
/// Keeps the recursion within a search thread's stack. A part that needs more decisions than this
/// has so many tilings that only a sweep could finish it.
const MAX_DEPTH: usize = 800;

/// The cache and the conflict counts. They persist between calls, so an interrupted search is not
/// wasted.
pub(super) struct Brancher<const WORDS: usize> {
    /// The exact counts of finished parts. A part's count depends only on its cells.
    cache: HashMap<Region<WORDS>, BigUint>,
    conflicts: Vec<f32>,
    memory: Lease,
    depth: usize,
}

impl<const WORDS: usize> Brancher<WORDS> {
    /// The memory per cache entry, including the old table while the cache grows.
    const BYTES_PER_PART: usize = 2 * size_of::<(Region<WORDS>, BigUint)>();

    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            cache: HashMap::new(),
            conflicts: vec![1.0; Region::<WORDS>::CELLS],
            memory: budget.empty_lease(),
            depth: 0,
        }
    }

    pub(super) fn count(
        &mut self,
        cover: &mut Cover<WORDS>,
        part: &Subproblem<WORDS>,
        allowance: &mut Allowance,
    ) -> PartialCount {
        if let Some(count) = self.cache.get(&part.open) {
            return PartialCount::exact(count.clone());
        } else if self.depth == MAX_DEPTH {
            return PartialCount::default();
        }
        let mut total = PartialCount::exact(BigUint::ZERO);
        let cell = self.branching_cell(cover, part);
        for candidate in cover.choices(part, cell).collect::<Vec<_>>() {
            total.is_exact &= allowance.spend(cover.take_work());
            if !total.is_exact {
                return total;
            }
            let mut rest = part.clone();
            match cover.place(&mut rest, candidate, &mut Vec::new()) {
                Ok(()) => total.add(self.count_parts(cover, &rest, allowance)),
                Err(uncovered) => self.conflicts[uncovered] += 1.0,
            }
        }
        if total.is_exact {
            self.cache_count(part.open, &total.count);
        }
        total
    }

    /// Caches a count. The cache is cleared when it is full and cannot grow.
    fn cache_count(&mut self, part: Region<WORDS>, count: &BigUint) {
        let parts = self.cache.len();
        let is_full = parts == self.cache.capacity()
            && !self.memory.grow_to((2 * parts * Self::BYTES_PER_PART) as u64);
        if is_full || parts == TABLE_BYTES / Self::BYTES_PER_PART {
            self.cache.clear();
        }
        self.cache.insert(part, count.clone());
    }

    fn count_parts(
        &mut self,
        cover: &mut Cover<WORDS>,
        problem: &Subproblem<WORDS>,
        allowance: &mut Allowance,
    ) -> PartialCount {
        let mut product = PartialCount::exact(1u8.into());
        for part in &cover.split(problem) {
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
        part: &Subproblem<WORDS>,
        allowance: &mut Allowance,
    ) -> Option<Vec<Rectangle>> {
        let (mut rest, mut tiling) = (part.clone(), Vec::new());
        while !rest.open.is_empty() {
            let cell = self.branching_cell(cover, &rest);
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

    fn branching_cell(&self, cover: &Cover<WORDS>, part: &Subproblem<WORDS>) -> Cell {
        let mut cells = part.open;
        cells.keep(&cover.distinct);
        let slack = |cell| cover.choice_count(part, cell) as f32 / self.conflicts[cell];
        let best = cells.cells().map(|cell| (slack(cell), cell)).min_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("a part has a cell").1
    }
}
