//! A board as an exact cover problem: choose candidates so that each cell lies in exactly one.
//!
//! A candidate is a rectangle that holds one clue and has its area. Covering a clue's cell once
//! uses that clue once, so clues need no constraints of their own.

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

/// A subproblem: the uncovered cells, and the candidates that may still cover them.
#[derive(Clone)]
pub(super) struct Subproblem<const WORDS: usize> {
    /// The cells still to cover.
    pub(super) open: Region<WORDS>,
    /// A bit for each candidate that may still be used. Each lies within `open`.
    live: Vec<u64>,
}

impl<const WORDS: usize> Subproblem<WORDS> {
    pub(super) fn candidates(&self) -> impl Iterator<Item = usize> {
        members(self.live.iter().copied())
    }

    fn allows(&self, candidate: usize) -> bool {
        self.live[candidate / 64] >> (candidate % 64) & 1 == 1
    }
}

/// Tables for constraint propagation over one list of candidates. Sets of candidates are bit sets.
pub(super) struct Cover<const WORDS: usize> {
    pub(super) rectangles: Vec<Rectangle>,
    regions: Vec<Region<WORDS>>,
    words: usize,
    /// For each cell, the non-zero words of the set of candidates over it.
    over: Vec<Vec<(usize, u64)>>,
    /// One of each group of cells that lie in the same candidates. The others follow from it.
    pub(super) distinct: Region<WORDS>,
    /// For each candidate, the set of those that overlap it, itself included.
    overlaps: Vec<u64>,
    /// The candidates about to be dropped.
    to_remove: Vec<u64>,
    /// Cells examined since [`Cover::take_work`].
    examined: u64,
}

impl<const WORDS: usize> Cover<WORDS> {
    /// The tables, and the subproblem in which all of `open` is still to cover.
    pub(super) fn new(
        rectangles: Vec<Rectangle>,
        open: Region<WORDS>,
    ) -> (Self, Subproblem<WORDS>) {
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
        let mut overlaps = vec![0; rectangles.len() * words];
        for (candidate, region) in regions.iter().enumerate() {
            for &(word, bits) in region.cells().flat_map(|cell| &over[cell]) {
                overlaps[candidate * words + word] |= bits;
            }
        }
        let to_remove = vec![0; words];
        let cover =
            Self { rectangles, regions, words, over, distinct, overlaps, to_remove, examined: 0 };
        (cover, Subproblem { open, live })
    }

    /// The work done since the last call, in a budget's units.
    pub(super) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.examined) / 16 + 1
    }

    /// The live candidates over a cell.
    pub(super) fn choices(
        &self,
        problem: &Subproblem<WORDS>,
        cell: Cell,
    ) -> impl Iterator<Item = usize> {
        let live = self.over[cell].iter().map(|&(word, bits)| (word, bits & problem.live[word]));
        live.flat_map(|(word, bits)| ones(bits).map(move |bit| word * 64 + bit))
    }

    pub(super) fn choice_count(&self, problem: &Subproblem<WORDS>, cell: Cell) -> u32 {
        self.over[cell].iter().map(|&(word, bits)| (bits & problem.live[word]).count_ones()).sum()
    }

    /// Places a candidate and propagates. See [`Cover::propagate`].
    pub(super) fn place(
        &mut self,
        problem: &mut Subproblem<WORDS>,
        candidate: usize,
        placed: &mut Vec<Rectangle>,
    ) -> Result<(), Cell> {
        let changed = self.fix(problem, candidate, placed);
        self.propagate(problem, changed, placed)
    }

    /// Removes a candidate and propagates. See [`Cover::propagate`].
    fn forbid(
        &mut self,
        problem: &mut Subproblem<WORDS>,
        candidate: usize,
        placed: &mut Vec<Rectangle>,
    ) -> Result<(), Cell> {
        problem.live[candidate / 64] &= !(1 << (candidate % 64));
        self.propagate(problem, self.regions[candidate], placed)
    }

    /// Failed-literal probing: removes each candidate whose placement leads to a contradiction,
    /// until none does or the budget ends. On boards with large clues this removes nine in ten of
    /// the candidates that propagation leaves.
    pub(super) fn probe(
        &mut self,
        problem: &mut Subproblem<WORDS>,
        placed: &mut Vec<Rectangle>,
        budget: &mut Budget,
    ) -> Result<(), Cell> {
        let total = self.rectangles.len();
        let (mut candidate, mut unchanged) = (0, 0);
        while unchanged < total && budget.spend(self.take_work()) {
            if problem.allows(candidate)
                && self.place(&mut problem.clone(), candidate, &mut Vec::new()).is_err()
            {
                self.forbid(problem, candidate, placed)?;
                unchanged = 0;
            }
            (candidate, unchanged) = ((candidate + 1) % total, unchanged + 1);
        }
        Ok(())
    }

    /// Propagates to a fixed point: places each candidate that is the only one left for a cell, and
    /// removes each that overlaps all candidates of some cell. Fails with a cell that nothing can
    /// cover.
    pub(super) fn propagate(
        &mut self,
        problem: &mut Subproblem<WORDS>,
        mut changed: Region<WORDS>,
        placed: &mut Vec<Rectangle>,
    ) -> Result<(), Cell> {
        while !changed.is_empty() {
            let mut batch = std::mem::take(&mut changed);
            batch.keep(&self.distinct);
            for cell in batch.cells() {
                if !problem.open.contains(cell) {
                    continue;
                }
                self.examined += 1;
                let (first, second) = {
                    let mut choices = self.choices(problem, cell);
                    (choices.next().ok_or(cell)?, choices.next())
                };
                if second.is_none() {
                    changed.add(&self.fix(problem, first, placed));
                } else if self.mark_blockers(problem, cell, first) {
                    changed.add(&self.remove_marked(problem));
                }
            }
        }
        Ok(())
    }

    /// Places a candidate, and returns the cells that lost a candidate.
    fn fix(
        &mut self,
        problem: &mut Subproblem<WORDS>,
        candidate: usize,
        placed: &mut Vec<Rectangle>,
    ) -> Region<WORDS> {
        placed.push(self.rectangles[candidate]);
        problem.open.remove(&self.regions[candidate]);
        self.mark_overlaps(problem, candidate);
        self.remove_marked(problem)
    }

    fn mark_overlaps(&mut self, problem: &Subproblem<WORDS>, candidate: usize) {
        let overlaps = &self.overlaps[candidate * self.words..][..self.words];
        for ((to_remove, live), overlaps) in
            self.to_remove.iter_mut().zip(&problem.live).zip(overlaps)
        {
            *to_remove = live & overlaps;
        }
    }

    /// Marks for removal the candidates that overlap all those of `cell`, and returns whether there
    /// are any.
    fn mark_blockers(&mut self, problem: &Subproblem<WORDS>, cell: Cell, first: usize) -> bool {
        self.mark_overlaps(problem, first);
        self.over[cell].iter().for_each(|&(word, bits)| self.to_remove[word] &= !bits);
        // The last choices lie farthest from the first, so they clear the set soonest.
        for &(word, bits) in self.over[cell].iter().rev() {
            for bit in ones(bits & problem.live[word]) {
                let overlaps = &self.overlaps[(word * 64 + bit) * self.words..][..self.words];
                let mut any = 0;
                for (to_remove, overlaps) in self.to_remove.iter_mut().zip(overlaps) {
                    *to_remove &= overlaps;
                    any |= *to_remove;
                }
                if any == 0 {
                    return false;
                }
            }
        }
        true
    }

    /// Removes the marked candidates, and returns the cells that lost one.
    fn remove_marked(&self, problem: &mut Subproblem<WORDS>) -> Region<WORDS> {
        let mut changed = Region::default();
        for (word, (live, &to_remove)) in problem.live.iter_mut().zip(&self.to_remove).enumerate() {
            *live &= !to_remove;
            ones(to_remove).for_each(|bit| changed.add(&self.regions[word * 64 + bit]));
        }
        changed
    }

    /// The connected components under the live candidates, smallest first. Their counts multiply.
    pub(super) fn split(&mut self, problem: &Subproblem<WORDS>) -> Vec<Subproblem<WORDS>> {
        let mut parts = Vec::new();
        let mut unclaimed = problem.live.clone();
        let mut pending = Vec::new();
        while let Some(word) = unclaimed.iter().position(|&bits| bits != 0) {
            let seed = word * 64 + unclaimed[word].trailing_zeros() as usize;
            let mut part = Subproblem { open: Region::default(), live: vec![0; self.words] };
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
