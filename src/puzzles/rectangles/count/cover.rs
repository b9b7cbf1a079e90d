//! A board as an exact cover: choose candidates so that each cell lies in exactly one.
//!
//! A candidate is a rectangle that keeps the rules. Covering a clue's cell once uses that clue
//! once, so from here on clues need no care of their own.

use std::collections::HashSet;

use super::region::{Cell, Region, members, ones};
use crate::puzzles::rectangles::board::{Board, Rectangle};
use crate::solve::Budget;

/// Every rectangle that holds one clue and has its area, clue by clue.
pub(super) fn candidates(board: &Board) -> Vec<Rectangle> {
    let mut found = Vec::new();
    for (clue_x, clue_y) in board.whole().cells() {
        let Some(area) = board.clue(clue_x, clue_y) else { continue };
        for width in (1..=board.width).filter(|&width| area.is_multiple_of(width)) {
            let height = area / width;
            let starts = |clue: usize, length, side: usize| {
                (clue + 1).saturating_sub(length)..(clue + 1).min((side + 1).saturating_sub(length))
            };
            for y in starts(clue_y, height, board.height) {
                let row =
                    starts(clue_x, width, board.width).map(|x| Rectangle { x, y, width, height });
                found.extend(row.filter(|&rectangle| board.clues_in(rectangle).nth(1).is_none()));
            }
        }
    }
    found
}

/// What is left to decide.
#[derive(Clone)]
pub(super) struct Position<const WORDS: usize> {
    /// The cells still to cover.
    pub(super) open: Region<WORDS>,
    /// A bit for each candidate that may still be used. Each lies within `open`.
    live: Vec<u64>,
}

impl<const WORDS: usize> Position<WORDS> {
    pub(super) fn candidates(&self) -> impl Iterator<Item = usize> {
        members(self.live.iter().copied())
    }

    fn allows(&self, candidate: usize) -> bool {
        self.live[candidate / 64] >> (candidate % 64) & 1 == 1
    }
}

/// Tables for reasoning about one list of candidates, with sets of them as rows of bits.
pub(super) struct Cover<const WORDS: usize> {
    pub(super) rectangles: Vec<Rectangle>,
    regions: Vec<Region<WORDS>>,
    words: usize,
    /// For each cell, the non-zero words of the set of candidates over it.
    over: Vec<Vec<(usize, u64)>>,
    /// One of each group of cells that lie in the same candidates. The others follow from it.
    pub(super) distinct: Region<WORDS>,
    /// For each candidate, the set of those that overlap it, itself included.
    clashes: Vec<u64>,
    /// The candidates about to be dropped.
    doomed: Vec<u64>,
    /// Cells examined since [`Cover::take_work`].
    examined: u64,
}

impl<const WORDS: usize> Cover<WORDS> {
    /// The tables, and the position in which all of `open` is still to cover.
    pub(super) fn new(rectangles: Vec<Rectangle>, open: Region<WORDS>) -> (Self, Position<WORDS>) {
        let words = rectangles.len().div_ceil(64);
        let regions: Vec<_> = rectangles.iter().map(|&rectangle| Region::of(rectangle)).collect();
        let mut over = vec![Vec::new(); Region::<WORDS>::CELLS];
        let mut live = vec![0; words];
        for (candidate, region) in regions.iter().enumerate() {
            let (word, bit) = (candidate / 64, 1 << (candidate % 64));
            live[word] |= bit;
            for cell in region.cells() {
                match over[cell].last_mut() {
                    Some((last, bits)) if *last == word => *bits |= bit,
                    _ => over[cell].push((word, bit)),
                }
            }
        }
        let (mut distinct, mut seen) = (Region::default(), HashSet::new());
        open.cells()
            .filter(|&cell| seen.insert(&over[cell]))
            .for_each(|cell| distinct.insert(cell));
        let mut clashes = vec![0; rectangles.len() * words];
        for (candidate, region) in regions.iter().enumerate() {
            for &(word, bits) in region.cells().flat_map(|cell| &over[cell]) {
                clashes[candidate * words + word] |= bits;
            }
        }
        let doomed = vec![0; words];
        let cover =
            Self { rectangles, regions, words, over, distinct, clashes, doomed, examined: 0 };
        (cover, Position { open, live })
    }

    /// The work done since the last call, in a budget's units.
    pub(super) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.examined) / 16 + 1
    }

    /// The live candidates over a cell.
    pub(super) fn choices(
        &self,
        position: &Position<WORDS>,
        cell: Cell,
    ) -> impl Iterator<Item = usize> {
        let live = self.over[cell].iter().map(|&(word, bits)| (word, bits & position.live[word]));
        live.flat_map(|(word, bits)| ones(bits).map(move |bit| word * 64 + bit))
    }

    pub(super) fn choice_count(&self, position: &Position<WORDS>, cell: Cell) -> u32 {
        self.over[cell].iter().map(|&(word, bits)| (bits & position.live[word]).count_ones()).sum()
    }

    /// Draws the conclusions from using a candidate. See [`Cover::propagate`].
    pub(super) fn place(
        &mut self,
        position: &mut Position<WORDS>,
        candidate: usize,
        placed: &mut Vec<Rectangle>,
    ) -> Result<(), Cell> {
        let changed = self.fix(position, candidate, placed);
        self.propagate(position, changed, placed)
    }

    /// Draws the conclusions from doing without a candidate. See [`Cover::propagate`].
    fn forbid(
        &mut self,
        position: &mut Position<WORDS>,
        candidate: usize,
        placed: &mut Vec<Rectangle>,
    ) -> Result<(), Cell> {
        position.live[candidate / 64] &= !(1 << (candidate % 64));
        self.propagate(position, self.regions[candidate], placed)
    }

    /// Drops each candidate whose use fails at once, until none does or the budget ends. On boards
    /// with large clues this removes nine in ten of those that propagation leaves.
    pub(super) fn probe(
        &mut self,
        position: &mut Position<WORDS>,
        placed: &mut Vec<Rectangle>,
        budget: &mut Budget,
    ) -> Result<(), Cell> {
        let total = self.rectangles.len();
        let (mut candidate, mut unchanged) = (0, 0);
        while unchanged < total && budget.spend(self.take_work()) {
            if position.allows(candidate)
                && self.place(&mut position.clone(), candidate, &mut Vec::new()).is_err()
            {
                self.forbid(position, candidate, placed)?;
                unchanged = 0;
            }
            (candidate, unchanged) = ((candidate + 1) % total, unchanged + 1);
        }
        Ok(())
    }

    /// Adds to `placed` each candidate that is a cell's last, and drops each that overlaps all of
    /// some cell's, until nothing changes. Fails with a cell that nothing can cover.
    pub(super) fn propagate(
        &mut self,
        position: &mut Position<WORDS>,
        mut changed: Region<WORDS>,
        placed: &mut Vec<Rectangle>,
    ) -> Result<(), Cell> {
        while !changed.is_empty() {
            let mut batch = std::mem::take(&mut changed);
            batch.keep(&self.distinct);
            for cell in batch.cells() {
                if !position.open.contains(cell) {
                    continue;
                }
                self.examined += 1;
                let (first, second) = {
                    let mut choices = self.choices(position, cell);
                    (choices.next().ok_or(cell)?, choices.next())
                };
                if second.is_none() {
                    changed.add(&self.fix(position, first, placed));
                } else if self.doom_blockers(position, cell, first) {
                    changed.add(&self.drop_doomed(position));
                }
            }
        }
        Ok(())
    }

    /// Uses a candidate, and gives the cells that lost a choice.
    fn fix(
        &mut self,
        position: &mut Position<WORDS>,
        candidate: usize,
        placed: &mut Vec<Rectangle>,
    ) -> Region<WORDS> {
        placed.push(self.rectangles[candidate]);
        position.open.remove(&self.regions[candidate]);
        self.doom_clashes(position, candidate);
        self.drop_doomed(position)
    }

    fn doom_clashes(&mut self, position: &Position<WORDS>, candidate: usize) {
        let clashes = &self.clashes[candidate * self.words..][..self.words];
        for ((doomed, live), clashes) in self.doomed.iter_mut().zip(&position.live).zip(clashes) {
            *doomed = live & clashes;
        }
    }

    /// Dooms the candidates that would leave `cell` with no choice, and says if there are any.
    fn doom_blockers(&mut self, position: &Position<WORDS>, cell: Cell, first: usize) -> bool {
        self.doom_clashes(position, first);
        self.over[cell].iter().for_each(|&(word, bits)| self.doomed[word] &= !bits);
        // The last choices lie farthest from the first, so they clear the set soonest.
        for &(word, bits) in self.over[cell].iter().rev() {
            for bit in ones(bits & position.live[word]) {
                let clashes = &self.clashes[(word * 64 + bit) * self.words..][..self.words];
                let mut any = 0;
                for (doomed, clashes) in self.doomed.iter_mut().zip(clashes) {
                    *doomed &= clashes;
                    any |= *doomed;
                }
                if any == 0 {
                    return false;
                }
            }
        }
        true
    }

    /// Gives the cells that lost a choice.
    fn drop_doomed(&self, position: &mut Position<WORDS>) -> Region<WORDS> {
        let mut changed = Region::default();
        for (word, (live, &doomed)) in position.live.iter_mut().zip(&self.doomed).enumerate() {
            *live &= !doomed;
            ones(doomed).for_each(|bit| changed.add(&self.regions[word * 64 + bit]));
        }
        changed
    }

    /// The parts that no live candidate links, smallest first. Their counts multiply.
    pub(super) fn split(&mut self, position: &Position<WORDS>) -> Vec<Position<WORDS>> {
        let mut parts = Vec::new();
        let mut unclaimed = position.live.clone();
        let mut pending = Vec::new();
        while let Some(word) = unclaimed.iter().position(|&bits| bits != 0) {
            let seed = word * 64 + unclaimed[word].trailing_zeros() as usize;
            let mut part = Position { open: Region::default(), live: vec![0; self.words] };
            pending.push(self.regions[seed]);
            while let Some(mut fresh) = pending.pop() {
                fresh.remove(&part.open);
                part.open.add(&fresh);
                fresh.keep(&self.distinct);
                let mut reached = Region::default();
                for &(word, bits) in fresh.cells().flat_map(|cell| &self.over[cell]) {
                    let claimed = bits & unclaimed[word];
                    unclaimed[word] ^= claimed;
                    part.live[word] |= claimed;
                    ones(claimed).for_each(|bit| reached.add(&self.regions[word * 64 + bit]));
                }
                self.examined += fresh.len() as u64 / 2;
                pending.extend((!reached.is_empty()).then_some(reached));
            }
            parts.push(part);
        }
        parts.sort_by_key(|part| part.open.len());
        parts
    }
}
