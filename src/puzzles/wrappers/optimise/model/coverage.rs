//! How many steps cover each square, and the penalty for leaving it uncovered.
//!
//! Steps are added and removed incrementally. A square is *covered* if some step wraps it.

use std::sync::Arc;

use super::grid::Grid;
use super::plan::Plan;
use super::pose::{Cell, Pose};
use super::reach::Reach;
use super::step::{Act, Mode, Step};
use crate::puzzles::wrappers::map::Point;

/// The initial count of rock, so that it never counts as uncovered.
const ROCK_COUNT: u16 = 1;
const OPEN: u8 = 1;
const DRILLABLE: u8 = 2;
const STOPS_WHEELS: u8 = 4;

#[derive(Clone)]
pub(crate) struct Coverage<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) reach: Arc<Reach>,
    /// Each square's penalty in steps. Values below `min_penalty` count as `min_penalty`.
    pub(crate) penalties: Vec<f32>,
    /// The minimum penalty.
    pub(crate) min_penalty: f32,
    counts: Vec<u16>,
    /// A bit for each cell. It is set for every uncovered square, and may be stale for covered
    /// ones.
    maybe_uncovered: Vec<u64>,
    /// Flags for what each cell allows. Drilled rock cannot stop wheels, so a plan may use a rock
    /// cell in only one of these two ways.
    ground: Vec<u8>,
    claimed_rock: Vec<Cell>,
}

impl<'a> Coverage<'a> {
    /// The coverage of an empty plan.
    pub(crate) fn new(grid: &'a Grid, reach: Arc<Reach>) -> Self {
        let cells = grid.open.len();
        let mut coverage = Self {
            grid,
            reach,
            penalties: vec![0.0; cells],
            min_penalty: 0.0,
            counts: vec![ROCK_COUNT; cells],
            maybe_uncovered: vec![0; cells / 64 + 1],
            ground: vec![STOPS_WHEELS; cells],
            claimed_rock: Vec::new(),
        };
        grid.inside().for_each(|cell| coverage.ground[cell as usize] |= DRILLABLE);
        grid.squares.iter().for_each(|&cell| coverage.ground[cell as usize] = OPEN | DRILLABLE);
        coverage.recount(&Plan { routes: Vec::new() });
        coverage
    }

    /// Recomputes the coverage from `plan`.
    pub(crate) fn recount(&mut self, plan: &Plan) {
        for (count, &open) in self.counts.iter_mut().zip(&self.grid.open) {
            *count = if open { 0 } else { ROCK_COUNT };
        }
        plan.steps().for_each(|step| self.add(step));
        self.record_uncovered(&self.grid.squares);
        self.reclaim_rock(plan);
    }

    #[inline]
    pub(crate) fn is_uncovered(&self, cell: Cell) -> bool {
        self.counts[cell as usize] == 0
    }

    #[inline]
    pub(crate) fn penalty(&self, cell: Cell) -> f32 {
        self.penalties[cell as usize].max(self.min_penalty)
    }

    /// Whether a worker in `mode` may enter the cell.
    #[inline]
    pub(crate) fn admits(&self, cell: Cell, mode: Mode) -> bool {
        self.ground[cell as usize] & if mode == Mode::Drill { DRILLABLE } else { OPEN } != 0
    }

    /// What a move does from `cell` in `mode`, if it is legal.
    #[inline]
    pub(crate) fn motion(&self, cell: Cell, way: u8, mode: Mode) -> Option<Act> {
        let next = self.grid.next(cell, way.into());
        if !self.admits(next, mode) {
            return None;
        }
        if mode != Mode::Wheels {
            return Some(Act::Move(way));
        }
        let beyond = self.ground[self.grid.next(next, way.into()) as usize];
        if beyond & OPEN != 0 {
            Some(Act::Dash(way))
        } else {
            (beyond & STOPS_WHEELS != 0).then_some(Act::Move(way))
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, step: Step) {
        self.add_pose(step.pose, step.arms);
        if step.mode != Mode::Walk {
            if let Some(midway) = step.midway(self.grid) {
                self.add_pose(midway, step.arms);
            }
            self.claim_rock(step);
        }
    }

    #[inline]
    fn add_pose(&mut self, pose: Pose, arms: u8) {
        for (cell, wraps) in self.reach.parts(pose, arms) {
            let count = &mut self.counts[cell as usize];
            *count = count.wrapping_add(wraps.into());
        }
    }

    /// Removes a step, and appends the squares that this uncovers to `newly_uncovered`. The caller
    /// must pass those that it does not cover again to [`Coverage::record_uncovered`].
    #[inline]
    pub(crate) fn remove(&mut self, step: Step, newly_uncovered: &mut Vec<Cell>) {
        self.remove_pose(step.pose, step.arms, newly_uncovered);
        if let Some(midway) = step.midway(self.grid) {
            self.remove_pose(midway, step.arms, newly_uncovered);
        }
    }

    #[inline]
    fn remove_pose(&mut self, pose: Pose, arms: u8, newly_uncovered: &mut Vec<Cell>) {
        // Writing every cell and keeping some avoids a branch that cannot be predicted.
        let before = newly_uncovered.len();
        newly_uncovered.extend([0; 32]);
        let found = &mut newly_uncovered[before..before + 32];
        let mut kept = 0;
        for (cell, wraps) in self.reach.parts(pose, arms) {
            let count = &mut self.counts[cell as usize];
            *count = count.wrapping_sub(wraps.into());
            found[kept & 31] = cell;
            kept += usize::from(wraps & (*count == 0));
        }
        newly_uncovered.truncate(before + kept);
    }

    /// Replaces the steps `old` by `new`, and returns the change in the total penalty.
    pub(crate) fn replace(
        &mut self,
        old: &[Step],
        new: &[Step],
        newly_uncovered: &mut Vec<Cell>,
    ) -> f32 {
        let mut rise = 0.0;
        for &step in new {
            for pose in step.poses(self.grid) {
                for (cell, wraps) in self.reach.parts(pose, step.arms) {
                    let count = &mut self.counts[cell as usize];
                    rise -= self.penalties[cell as usize].max(self.min_penalty)
                        * f32::from(wraps & (*count == 0));
                    *count = count.wrapping_add(wraps.into());
                }
            }
            self.claim_rock(step);
        }
        newly_uncovered.clear();
        old.iter().for_each(|&step| self.remove(step, newly_uncovered));
        rise + self.record_uncovered(newly_uncovered)
    }

    /// Records which of `cells` are uncovered, and returns the sum of their penalties.
    pub(crate) fn record_uncovered(&mut self, cells: &[Cell]) -> f32 {
        let mut penalty = 0.0;
        for &cell in cells {
            let is_uncovered = self.is_uncovered(cell);
            let word = &mut self.maybe_uncovered[cell as usize / 64];
            *word = *word & !(1 << (cell % 64)) | u64::from(is_uncovered) << (cell % 64);
            penalty += self.penalty(cell) * f32::from(is_uncovered);
        }
        penalty
    }

    /// Hides `cells` from [`Coverage::uncovered_within`] until they are recorded again.
    pub(crate) fn hide_uncovered(&mut self, cells: &[Cell]) {
        cells
            .iter()
            .for_each(|&cell| self.maybe_uncovered[cell as usize / 64] &= !(1 << (cell % 64)));
    }

    /// Calls `visit` with each recorded uncovered square in the box from `low` to `high`.
    pub(crate) fn uncovered_within(&self, low: Point, high: Point, mut visit: impl FnMut(Cell)) {
        let (low, high) = (self.grid.clamp(low), self.grid.clamp(high));
        for y in low.y..=high.y {
            let [first, last] = [low.x, high.x].map(|x| self.grid.cell(Point::new(x, y)));
            for word in first / 64..=last / 64 {
                let cells =
                    set_bits(self.maybe_uncovered[word as usize]).map(|bit| word * 64 + bit);
                cells
                    .filter(|&cell| (first..=last).contains(&cell) && self.is_uncovered(cell))
                    .for_each(&mut visit);
            }
        }
    }

    /// Every uncovered square, in ascending order.
    pub(crate) fn uncovered(&mut self) -> Vec<Cell> {
        let words = (0..).zip(&self.maybe_uncovered);
        let noted = words.flat_map(|(word, &bits)| set_bits(bits).map(move |bit| word * 64 + bit));
        let mut uncovered: Vec<Cell> = noted.collect();
        self.record_uncovered(&uncovered);
        uncovered.retain(|&cell| self.is_uncovered(cell));
        uncovered
    }

    /// Recomputes which rock cells `plan` drills and which it uses to stop wheels.
    pub(crate) fn reclaim_rock(&mut self, plan: &Plan) {
        for cell in self.claimed_rock.drain(..) {
            self.ground[cell as usize] = DRILLABLE | STOPS_WHEELS;
        }
        plan.steps().for_each(|step| self.claim_rock(step));
    }

    /// Whether `step` drills rock that stops another step's wheels, or the reverse.
    pub(crate) fn has_rock_conflict(&self, step: Step) -> bool {
        self.claim(step).is_some_and(|(cell, role)| self.ground[cell as usize] & role == 0)
    }

    #[inline]
    fn claim(&self, step: Step) -> Option<(Cell, u8)> {
        match (step.mode, step.act) {
            (Mode::Drill, _) => Some((step.cell(), DRILLABLE)),
            (Mode::Wheels, Act::Move(way)) => {
                Some((self.grid.next(step.cell(), way.into()), STOPS_WHEELS))
            }
            _ => None,
        }
    }

    #[inline]
    fn claim_rock(&mut self, step: Step) {
        let Some((cell, only)) = self.claim(step) else { return };
        if self.ground[cell as usize] == DRILLABLE | STOPS_WHEELS {
            self.ground[cell as usize] = only;
            self.claimed_rock.push(cell);
        }
    }
}

pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
