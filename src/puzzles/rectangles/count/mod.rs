//! Counts a board's tilings exactly.
//!
//! Deduction settles most boards and cuts the others into independent parts. On each part,
//! branching and sweeping take turns that double in length, so the better method for that part
//! sets the time. Only one part is worked on at once, which makes the memory cap hold for a board.

mod branch;
mod cover;
mod layer;
mod region;
mod room;
mod route;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;

use num_bigint::BigUint;

use self::branch::Brancher;
use self::cover::{Cover, Position};
use self::region::Region;
pub(super) use self::region::{LARGE, SMALL, is_small};
use self::sweep::Race;
use self::tally::{Allowance, Tally};
use super::board::{Board, Rectangle};
use crate::solve::{Budget, Count};

/// Enough for branching to finish the small parts, which then need no routes planned.
const FIRST_TURN: u64 = 2_000;
/// Shorter turns make no effort for a lower bound, as the count is likely to end soon.
const BOUNDING_TURN: u64 = 64_000;
/// A part with a count longer than this is nearly always the sweep's to finish.
const LOOSE_BITS: u64 = 32;

/// The memory that a count cannot do without: two sets of tables, in which each pair of
/// candidates has a bit, and the routes and the recursion.
pub(super) fn least_bytes(board: &Board) -> u64 {
    let candidates = if board.adds_up() { cover::candidates(board).len() as u64 } else { 0 };
    candidates * (candidates / 4 + if is_small(board) { 2000 } else { 3000 })
}

/// What deduction leaves of a board.
struct Deduced<const WORDS: usize> {
    /// The rectangles that every tiling has.
    placed: Vec<Rectangle>,
    parts: Vec<Part<WORDS>>,
}

/// `None` if it shows that there is no tiling.
fn deduce<const WORDS: usize>(board: &Board, budget: &mut Budget) -> Option<Deduced<WORDS>> {
    if !board.adds_up() {
        return None;
    }
    let (whole, mut placed) = (Region::<WORDS>::of(board.whole()), Vec::new());
    let (mut cover, mut position) = Cover::new(cover::candidates(board), whole);
    cover.propagate(&mut position, whole, &mut placed).ok()?;
    // Renumbering what is left shortens every set of candidates.
    let (mut cover, mut position) = Part::new(&cover, &position).tables();
    cover.probe(&mut position, &mut placed, budget).ok()?;
    let parts = cover.split(&position).iter().map(|part| Part::new(&cover, part)).collect();
    Some(Deduced { placed, parts })
}

/// The rectangles that deduction shows every tiling to have. If they fill the board, it has
/// exactly one.
pub(super) fn forced_rectangles(board: &Board, budget: &mut Budget) -> Vec<Rectangle> {
    let placed = if is_small(board) {
        deduce::<SMALL>(board, budget).map(|deduced| deduced.placed)
    } else {
        deduce::<LARGE>(board, budget).map(|deduced| deduced.placed)
    };
    placed.unwrap_or_default()
}

struct Part<const WORDS: usize> {
    cells: Region<WORDS>,
    candidates: Vec<Rectangle>,
    tally: Tally,
}

impl<const WORDS: usize> Part<WORDS> {
    fn new(cover: &Cover<WORDS>, position: &Position<WORDS>) -> Self {
        let candidates = position.candidates().map(|index| cover.rectangles[index]).collect();
        Self { cells: position.open, candidates, tally: Tally::default() }
    }

    fn tables(&self) -> (Cover<WORDS>, Position<WORDS>) {
        Cover::new(self.candidates.clone(), self.cells)
    }
}

/// The work in progress on one part.
struct Attempt<const WORDS: usize> {
    part: usize,
    cover: Cover<WORDS>,
    position: Position<WORDS>,
    brancher: Brancher<WORDS>,
    race: Option<Race>,
    turn: u64,
}

impl<const WORDS: usize> Attempt<WORDS> {
    fn new(index: usize, part: &Part<WORDS>, budget: &Budget) -> Self {
        let (cover, position) = part.tables();
        Self {
            part: index,
            cover,
            position,
            brancher: Brancher::new(budget),
            race: None,
            turn: FIRST_TURN,
        }
    }

    fn take_turns(&mut self, tally: &mut Tally, budget: &mut Budget) {
        let turn = self.turn;
        self.turn = turn.saturating_mul(2);
        let branching = if tally.count.bits() > LOOSE_BITS { turn / 16 } else { turn };
        let mut allowance = Allowance::new(budget, branching);
        tally.improve(self.brancher.count(&mut self.cover, &self.position, &mut allowance));
        if tally.is_exact {
            return;
        }
        let race = self.race.get_or_insert_with(|| Race::new(&self.cover, budget));
        if let Some(count) = race.run(&mut Allowance::new(budget, turn.saturating_mul(2))) {
            *tally = Tally::exact(count);
        } else if turn >= BOUNDING_TURN || turn == FIRST_TURN {
            tally.improve(Tally { count: race.lower_bound(turn / 8, budget), is_exact: false });
        }
    }
}

/// A count in progress.
pub(super) struct Counter<const WORDS: usize> {
    /// `None` if there is no tiling.
    deduced: Option<Deduced<WORDS>>,
    attempt: Option<Attempt<WORDS>>,
}

impl<const WORDS: usize> Counter<WORDS> {
    pub(super) fn new(board: &Board, budget: &mut Budget) -> Self {
        Self { deduced: deduce(board, budget), attempt: None }
    }

    /// What is known so far.
    pub(super) fn count(&self) -> Count {
        let Some(deduced) = &self.deduced else { return Count::Exact(BigUint::ZERO) };
        let mut product = Tally::exact(1u8.into());
        deduced.parts.iter().for_each(|part| product.multiply(&part.tally));
        if product.is_exact { Count::Exact(product.count) } else { Count::AtLeast(product.count) }
    }

    /// Works on one part for a while. Parts with no known tiling come first: until each has one,
    /// the bound is 0, and any of them may settle the whole count.
    pub(super) fn advance(&mut self, budget: &mut Budget) {
        let Some(Deduced { parts, .. }) = &mut self.deduced else { return };
        let unsettled = parts.iter_mut().enumerate().filter(|(_, part)| !part.tally.is_exact);
        let Some((index, part)) = unsettled.min_by_key(|(_, part)| !part.tally.is_zero()) else {
            return;
        };
        self.attempt.take_if(|attempt| attempt.part != index);
        let attempt = self.attempt.get_or_insert_with(|| Attempt::new(index, part, budget));
        attempt.take_turns(&mut part.tally, budget);
    }

    /// A tiling, or `None` if there is none or the budget ran out.
    pub(super) fn find_tiling(&self, budget: &mut Budget) -> Option<Vec<Rectangle>> {
        let Deduced { placed, parts } = self.deduced.as_ref()?;
        let mut tiling = placed.clone();
        for part in parts {
            let (mut cover, position) = part.tables();
            let mut brancher = Brancher::new(budget);
            let mut allowance = Allowance::new(budget, u64::MAX);
            tiling.extend(brancher.find_tiling(&mut cover, &position, &mut allowance)?);
        }
        Some(tiling)
    }
}
