//! A short stretch of route lifted off the cover, and the squares that it has to wrap again.
//!
//! Those squares are numbered, and each pose nearby gets the set of them that it wraps. What any
//! path through the window wraps is then a few bitwise operations, however many arms there are.

use super::needs::{MAX_NEEDS, Needs, Scales};
use crate::base::Rng;
use crate::puzzles::wrappers::map::Point;
use crate::puzzles::wrappers::optimise::model::{ALIAS_CELLS, Act, Cell, Cover, Mode, Pose, Step};

/// Room that is kept for the gaps near a window.
const GAP_ROOM: usize = 24;
/// A window is at most this wide and tall, which keeps the poses in it from aliasing.
const MAX_EXTENT: i32 = 48;
const POSES: usize = 4 * ALIAS_CELLS;

/// Costs are whole numbers of this share of a step.
pub(super) const TICKS: f32 = 256.0;

pub(super) struct Window {
    /// The squares that only the lifted steps wrapped, then the gaps near them.
    cells: Vec<Cell>,
    /// What each pose wraps. It is all empty between windows.
    wraps: Box<[Needs; POSES]>,
    scales: Scales,
    arms: u8,
    /// The weight of the squares that were gaps before the steps were lifted.
    old_gaps: f32,
    heaviest_gap: i32,
}

impl Window {
    pub(super) fn new() -> Self {
        let wraps = vec![Needs::default(); POSES].try_into().expect("the length is right");
        Self {
            cells: Vec::new(),
            wraps,
            scales: Scales::new(),
            arms: 0,
            old_gaps: 0.0,
            heaviest_gap: 0,
        }
    }

    /// Lifts as many of `steps` as fit one window and returns their number, at least 1.
    /// They follow `anchor`, which stays.
    #[inline(always)]
    pub(super) fn open(
        &mut self,
        cover: &mut Cover,
        anchor: Step,
        steps: &[Step],
        margin: i32,
        rng: &mut Rng,
    ) -> usize {
        self.cells.clear();
        self.arms = anchor.arms;
        let origin = cover.floor.point(anchor.cell());
        let (mut low, mut high) = (origin, origin);
        let mut lifted = 0;
        for &step in &steps[..one_setting(anchor, steps)] {
            let is_full =
                self.cells.len() + 2 * (usize::from(step.arms) + 4) + GAP_ROOM > MAX_NEEDS;
            if is_full || (high.x - low.x).max(high.y - low.y) >= MAX_EXTENT {
                break;
            }
            cover.lift(step, &mut self.cells);
            lifted += 1;
            if step.act != Act::Jump {
                let at = cover.floor.point(step.cell());
                low = Point::new(low.x.min(at.x), low.y.min(at.y));
                high = Point::new(high.x.max(at.x), high.y.max(at.y));
            }
        }
        // The bared squares may carry stale marks, and must not be found again as old gaps.
        cover.forget_gaps(&self.cells);
        let reach = cover.reach.span(self.arms) + margin;
        let margin = Point::new(reach, reach);
        (self.old_gaps, self.heaviest_gap) = (0.0, 0);
        cover.gaps_within(low - margin, high + margin, |gap| {
            let at = cover.floor.point(gap);
            let is_near = |step: &Step| {
                let offset = cover.floor.point(step.cell()) - at;
                offset.x.abs().max(offset.y.abs()) <= reach
            };
            if self.cells.len() < MAX_NEEDS && steps[..lifted].iter().rev().step_by(2).any(is_near)
            {
                self.cells.push(gap);
                self.old_gaps += cover.weight(gap);
                self.heaviest_gap = self.heaviest_gap.max((cover.weight(gap) * TICKS) as i32);
            }
        });
        self.number_cells(cover, rng);
        lifted
    }

    #[inline(always)]
    fn number_cells(&mut self, cover: &Cover, rng: &mut Rng) {
        self.scales.number(self.cells.iter().map(|&cell| cover.weight(cell) * TICKS), rng.unit());
        let (wraps, reach, arms) = (&mut *self.wraps, &*cover.reach, self.arms);
        for facing in 0..4 {
            for (&cell, &number) in self.cells.iter().zip(self.scales.numbers()) {
                for (pose, sees) in reach.wrappers(cell, facing, arms) {
                    wraps[pose.index() % POSES].insert_if(number, sees);
                }
            }
        }
    }

    /// Lays `steps` in place of the lifted ones, and returns the rise in the weight of the gaps.
    #[inline(always)]
    pub(super) fn close(&mut self, cover: &mut Cover, steps: &[Step]) -> f32 {
        let (wraps, reach, arms) = (&mut *self.wraps, &*cover.reach, self.arms);
        for facing in 0..4 {
            for &cell in &self.cells {
                for (pose, _) in reach.wrappers(cell, facing, arms) {
                    wraps[pose.index() % POSES] = Needs::default();
                }
            }
        }
        steps.iter().for_each(|&step| cover.lay(step));
        cover.note_gaps(&self.cells) - self.old_gaps
    }

    /// Whether every square of the window outside `missed` is wrapped.
    pub(super) fn leaves_only(&self, missed: Needs, cover: &Cover) -> bool {
        let mut numbered = self.cells.iter().zip(self.scales.numbers());
        numbered.all(|(&cell, &number)| missed.contains(number) || !cover.is_gap(cell))
    }

    /// The weight in ticks of the heaviest square that was a gap before the steps were lifted.
    #[inline(always)]
    pub(super) fn heaviest_gap(&self) -> i32 {
        self.heaviest_gap
    }

    /// The work of opening and closing this window, in table entries.
    pub(super) fn entries(&self) -> usize {
        self.cells.len() * 4 * (usize::from(self.arms) + 4)
    }

    #[inline(always)]
    pub(super) fn all(&self) -> Needs {
        self.scales.all()
    }

    #[inline(always)]
    pub(super) fn wrapped_at(&self, pose: Pose) -> Needs {
        self.wraps[pose.index() % POSES]
    }

    #[inline(always)]
    pub(super) fn wrapped_by(&self, step: Step, cover: &Cover) -> Needs {
        self.wrapped_at(step.pose) | self.wrapped_at(step.midway(cover.floor).unwrap_or(step.pose))
    }

    /// The weight of a set, in ticks.
    #[inline(always)]
    pub(super) fn weigh(&self, needs: Needs) -> i32 {
        self.scales.weigh(needs)
    }
}

/// How many of `steps` one search can treat alike: they touch at most one boost, and stop soon
/// after the worker's arms or price change.
fn one_setting(anchor: Step, steps: &[Step]) -> usize {
    let mut has_boost = anchor.mode != Mode::Walk;
    let mut end = steps.len();
    for (at, step) in steps.iter().enumerate() {
        match step.act {
            Act::Begin(_) if has_boost => end = end.min(at),
            Act::Begin(_) => has_boost = true,
            act if act == Act::Attach || act.is_milestone() => end = end.min(at + 4),
            Act::Jump => end = end.min(at + 1),
            _ => {}
        }
    }
    end
}
