//! A window: a short run of steps removed from the coverage, and the squares that this uncovers.
//!
//! Those squares are numbered, and a table gives the set of them that each nearby pose covers.
//! Evaluating a step then takes a few bitwise operations, however many arms the worker has.

use super::square_set::{MAX_SQUARES, SetPenalties, SquareSet};
use crate::base::Rng;
use crate::puzzles::wrappers::map::Point;
use crate::puzzles::wrappers::optimise::model::{
    ALIAS_CELLS, Act, Cell, Coverage, Mode, Pose, Step,
};

/// Bits reserved for nearby squares that were already uncovered.
const RESERVED_BITS: usize = 24;
/// The largest width and height of a window, so that its poses do not collide in the table.
const MAX_EXTENT: i32 = 48;
const POSES: usize = 4 * ALIAS_CELLS;

/// Costs are integers, with this many ticks to a step.
pub(super) const TICKS: f32 = 256.0;

pub(super) struct Window {
    /// The squares that only the removed steps covered, then the nearby ones that were already
    /// uncovered.
    cells: Vec<Cell>,
    /// The squares that each pose covers. All entries are empty between windows.
    wraps: Box<[SquareSet; POSES]>,
    set_penalties: SetPenalties,
    arms: u8,
    /// Subtracted from a pose to index `wraps`. Every window then uses the same part of the table,
    /// which stays in the processor's cache.
    origin: usize,
    /// The total penalty of the squares that were uncovered before the steps were removed.
    old_penalty: f32,
    max_old_penalty: i32,
}

impl Window {
    pub(super) fn new() -> Self {
        let wraps = vec![SquareSet::EMPTY; POSES].try_into().expect("the length is right");
        Self {
            cells: Vec::new(),
            wraps,
            set_penalties: SetPenalties::new(),
            arms: 0,
            origin: 0,
            old_penalty: 0.0,
            max_old_penalty: 0,
        }
    }

    /// Removes from the coverage as many of `steps` as fit one window, and returns their number,
    /// which is at least 1. They follow `anchor`, which stays.
    #[inline(always)]
    pub(super) fn open(
        &mut self,
        coverage: &mut Coverage,
        anchor: Step,
        steps: &[Step],
        margin: i32,
        rng: &mut Rng,
    ) -> usize {
        self.cells.clear();
        self.arms = anchor.arms;
        self.origin = Pose::new(anchor.cell(), 0).index();
        let origin = coverage.grid.point(anchor.cell());
        let (mut low, mut high) = (origin, origin);
        let mut removed = 0;
        for &step in &steps[..uniform_prefix(anchor, steps)] {
            let is_full =
                self.cells.len() + 2 * (usize::from(step.arms) + 4) + RESERVED_BITS > MAX_SQUARES;
            if is_full || (high.x - low.x).max(high.y - low.y) >= MAX_EXTENT {
                break;
            }
            coverage.remove(step, &mut self.cells);
            removed += 1;
            if step.act != Act::Jump {
                let at = coverage.grid.point(step.cell());
                low = Point::new(low.x.min(at.x), low.y.min(at.y));
                high = Point::new(high.x.max(at.x), high.y.max(at.y));
            }
        }
        // Stale flags could make the newly uncovered squares be found again below.
        coverage.hide_uncovered(&self.cells);
        let reach = coverage.reach.span(self.arms) + margin;
        let margin = Point::new(reach, reach);
        (self.old_penalty, self.max_old_penalty) = (0.0, 0);
        coverage.uncovered_within(low - margin, high + margin, |square| {
            let at = coverage.grid.point(square);
            let is_near = |step: &Step| {
                let offset = coverage.grid.point(step.cell()) - at;
                offset.x.abs().max(offset.y.abs()) <= reach
            };
            if self.cells.len() < MAX_SQUARES
                && steps[..removed].iter().rev().step_by(2).any(is_near)
            {
                self.cells.push(square);
                self.old_penalty += coverage.penalty(square);
                self.max_old_penalty =
                    self.max_old_penalty.max((coverage.penalty(square) * TICKS) as i32);
            }
        });
        self.number_cells(coverage, rng);
        removed
    }

    #[inline(always)]
    fn number_cells(&mut self, coverage: &Coverage, rng: &mut Rng) {
        self.set_penalties
            .number(self.cells.iter().map(|&cell| coverage.penalty(cell) * TICKS), rng.unit());
        let (wraps, reach, arms) = (&mut *self.wraps, &*coverage.reach, self.arms);
        let origin = self.origin;
        for (&cell, &number) in self.cells.iter().zip(self.set_penalties.numbers()) {
            for facing in 0..4 {
                for (pose, sees) in reach.poses_covering(cell, facing, arms) {
                    wraps[pose.index().wrapping_sub(origin) % POSES].insert_if(number, sees);
                }
            }
        }
    }

    /// Adds `steps` in place of the removed ones, and returns the change in the total penalty.
    #[inline(always)]
    pub(super) fn close(&mut self, coverage: &mut Coverage, steps: &[Step]) -> f32 {
        let (wraps, reach, arms) = (&mut *self.wraps, &*coverage.reach, self.arms);
        for facing in 0..4 {
            for &cell in &self.cells {
                for (pose, _) in reach.poses_covering(cell, facing, arms) {
                    wraps[pose.index().wrapping_sub(self.origin) % POSES] = SquareSet::EMPTY;
                }
            }
        }
        steps.iter().for_each(|&step| coverage.add(step));
        coverage.record_uncovered(&self.cells) - self.old_penalty
    }

    /// Whether every square of the window outside `missed` is wrapped.
    pub(super) fn leaves_only(&self, missed: SquareSet, coverage: &Coverage) -> bool {
        let mut numbered = self.cells.iter().zip(self.set_penalties.numbers());
        numbered.all(|(&cell, &number)| missed.contains(number) || !coverage.is_uncovered(cell))
    }

    /// The highest penalty, in ticks, of a square that was uncovered before the steps were removed.
    #[inline(always)]
    pub(super) fn max_old_penalty(&self) -> i32 {
        self.max_old_penalty
    }

    /// The work of opening and closing this window, in table entries.
    pub(super) fn entries(&self) -> usize {
        self.cells.len() * 4 * (usize::from(self.arms) + 4)
    }

    #[inline(always)]
    pub(super) fn all(&self) -> SquareSet {
        self.set_penalties.all()
    }

    #[inline(always)]
    pub(super) fn wrapped_at(&self, pose: Pose) -> SquareSet {
        self.wraps[pose.index().wrapping_sub(self.origin) % POSES]
    }

    #[inline(always)]
    pub(super) fn wrapped_by(&self, step: Step, coverage: &Coverage) -> SquareSet {
        self.wrapped_at(step.pose)
            | self.wrapped_at(step.midway(coverage.grid).unwrap_or(step.pose))
    }

    /// The total penalty of a set, in ticks.
    #[inline(always)]
    pub(super) fn penalty_of(&self, square_set: SquareSet) -> i32 {
        self.set_penalties.penalty_of(square_set)
    }
}

/// How many of `steps` one search can handle: they overlap at most one boost, and end soon after
/// the worker's arms or price change.
fn uniform_prefix(anchor: Step, steps: &[Step]) -> usize {
    let mut has_boost = anchor.mode != Mode::Walk;
    let mut end = steps.len();
    for (at, step) in steps.iter().enumerate() {
        match step.act {
            Act::BeginBoost(_) if has_boost => end = end.min(at),
            Act::BeginBoost(_) => has_boost = true,
            act if act == Act::Attach || act.is_milestone() => end = end.min(at + 4),
            Act::Jump => end = end.min(at + 1),
            _ => {}
        }
    }
    end
}
