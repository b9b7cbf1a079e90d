//! Counts a board's tilings exactly.
//!
//! Constraint propagation solves most boards, and splits the others into independent parts. On each
//! part, branching and sweeping alternate in time slices that double, so the total time is within a
//! constant factor of the better method's. One part is counted at a time, so the memory limit of a
//! part also holds for the board.

mod branch;
mod cover;
mod layer;
mod memory;
mod order;
mod partial;
mod region;
mod sweep;
#[cfg(test)]
mod tests;

use num_bigint::BigUint;

use self::branch::Brancher;
use self::cover::{Cover, Subproblem};
use self::partial::{Allowance, PartialCount};
use self::region::Region;
pub(super) use self::region::{LARGE, SMALL, is_small};
use self::sweep::Sweeps;
use super::board::{Board, Rectangle};
use crate::solve::{Budget, Count};

/// The first time slice. It is enough for branching to finish small parts, so they need no sweep.
const FIRST_SLICE: u64 = 2_000;
/// Shorter slices compute no lower bound, as the exact count is likely to finish soon.
const BOUNDING_SLICE: u64 = 64_000;
/// If a part's count has more bits than this, the sweep nearly always finishes first.
const MANY_TILINGS_BITS: u64 = 32;

/// The minimum memory for a count: two sets of tables with a bit for each pair of candidates, the
/// sweep orders and the recursion.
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
    let (mut cover, mut problem) = Cover::new(cover::candidates(board), whole);
    cover.propagate(&mut problem, whole, &mut placed).ok()?;
    // Renumbering what is left shortens every set of candidates.
    let (mut cover, mut problem) = Part::new(&cover, &problem).tables();
    cover.probe(&mut problem, &mut placed, budget).ok()?;
    let parts = cover.split(&problem).iter().map(|part| Part::new(&cover, part)).collect();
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
    known: PartialCount,
}

impl<const WORDS: usize> Part<WORDS> {
    fn new(cover: &Cover<WORDS>, problem: &Subproblem<WORDS>) -> Self {
        let candidates = problem.candidates().map(|index| cover.rectangles[index]).collect();
        Self { cells: problem.open, candidates, known: PartialCount::default() }
    }

    fn tables(&self) -> (Cover<WORDS>, Subproblem<WORDS>) {
        Cover::new(self.candidates.clone(), self.cells)
    }
}

/// The work in progress on one part.
struct Attempt<const WORDS: usize> {
    part: usize,
    cover: Cover<WORDS>,
    problem: Subproblem<WORDS>,
    brancher: Brancher<WORDS>,
    sweeps: Option<Sweeps>,
    slice: u64,
}

impl<const WORDS: usize> Attempt<WORDS> {
    fn new(index: usize, part: &Part<WORDS>, budget: &Budget) -> Self {
        let (cover, problem) = part.tables();
        Self {
            part: index,
            cover,
            problem,
            brancher: Brancher::new(budget),
            sweeps: None,
            slice: FIRST_SLICE,
        }
    }

    fn run_slice(&mut self, known: &mut PartialCount, budget: &mut Budget) {
        let slice = self.slice;
        self.slice = slice.saturating_mul(2);
        let branching = if known.count.bits() > MANY_TILINGS_BITS { slice / 16 } else { slice };
        let mut allowance = Allowance::new(budget, branching);
        known.improve(self.brancher.count(&mut self.cover, &self.problem, &mut allowance));
        if known.is_exact {
            return;
        }
        let sweeps = self.sweeps.get_or_insert_with(|| Sweeps::new(&self.cover, budget));
        if let Some(count) = sweeps.run(&mut Allowance::new(budget, slice.saturating_mul(2))) {
            *known = PartialCount::exact(count);
        } else if slice >= BOUNDING_SLICE || slice == FIRST_SLICE {
            known.improve(PartialCount {
                count: sweeps.lower_bound(slice / 8, budget),
                is_exact: false,
            });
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
        let mut product = PartialCount::exact(1u8.into());
        deduced.parts.iter().for_each(|part| product.multiply(&part.known));
        if product.is_exact { Count::Exact(product.count) } else { Count::AtLeast(product.count) }
    }

    /// Works on one part for one time slice. Parts with no known tiling come first: the board's
    /// lower bound is 0 until each has one, and a part with no tiling decides the whole count.
    pub(super) fn advance(&mut self, budget: &mut Budget) {
        let Some(Deduced { parts, .. }) = &mut self.deduced else { return };
        let unsettled = parts.iter_mut().enumerate().filter(|(_, part)| !part.known.is_exact);
        let Some((index, part)) = unsettled.min_by_key(|(_, part)| !part.known.is_zero()) else {
            return;
        };
        self.attempt.take_if(|attempt| attempt.part != index);
        let attempt = self.attempt.get_or_insert_with(|| Attempt::new(index, part, budget));
        attempt.run_slice(&mut part.known, budget);
    }

    /// A tiling, or `None` if there is none or the budget ran out.
    pub(super) fn find_tiling(&self, budget: &mut Budget) -> Option<Vec<Rectangle>> {
        let Deduced { placed, parts } = self.deduced.as_ref()?;
        let mut tiling = placed.clone();
        for part in parts {
            let (mut cover, problem) = part.tables();
            let mut brancher = Brancher::new(budget);
            let mut allowance = Allowance::new(budget, u64::MAX);
            tiling.extend(brancher.find_tiling(&mut cover, &problem, &mut allowance)?);
        }
        Some(tiling)
    }
}
