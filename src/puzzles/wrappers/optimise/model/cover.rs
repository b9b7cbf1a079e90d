//! How often each square is wrapped, and what it costs to leave it bare.
//!
//! Steps are *laid* on the cover and *lifted* off it. An open square that no step wraps is a *gap*.

use std::sync::Arc;

use super::{Act, Cell, Floor, Mode, Plan, Pose, Reach, Step};
use crate::puzzles::wrappers::map::Point;

/// Rock starts at this count, so that it never looks like a gap.
const ROCK_COUNT: u16 = 1;
const OPEN: u8 = 1;
const DRILLABLE: u8 = 2;
const STOPS_WHEELS: u8 = 4;

#[derive(Clone)]
pub(crate) struct Cover<'a> {
    pub(crate) floor: &'a Floor,
    pub(crate) reach: Arc<Reach>,
    /// The price of a gap in steps, where that is above `base`.
    pub(crate) weights: Vec<f32>,
    /// The least price of a gap.
    pub(crate) base: f32,
    counts: Vec<u16>,
    /// A bit for each cell, set for every gap and perhaps for squares that were gaps lately.
    maybe_gaps: Vec<u64>,
    /// What each cell allows. Rock that is drilled cannot stop wheels, and the reverse.
    ground: Vec<u8>,
    claimed_rock: Vec<Cell>,
}

impl<'a> Cover<'a> {
    /// A cover with nothing laid on it.
    pub(crate) fn new(floor: &'a Floor, reach: Arc<Reach>) -> Self {
        let cells = floor.open.len();
        let mut cover = Self {
            floor,
            reach,
            weights: vec![0.0; cells],
            base: 0.0,
            counts: vec![ROCK_COUNT; cells],
            maybe_gaps: vec![0; cells / 64 + 1],
            ground: vec![STOPS_WHEELS; cells],
            claimed_rock: Vec::new(),
        };
        floor.inside().for_each(|cell| cover.ground[cell as usize] |= DRILLABLE);
        floor.squares.iter().for_each(|&cell| cover.ground[cell as usize] = OPEN | DRILLABLE);
        cover.recount(&Plan { routes: Vec::new() });
        cover
    }

    /// Forgets what was laid, and lays `plan`.
    pub(crate) fn recount(&mut self, plan: &Plan) {
        for (count, &open) in self.counts.iter_mut().zip(&self.floor.open) {
            *count = if open { 0 } else { ROCK_COUNT };
        }
        plan.steps().for_each(|step| self.lay(step));
        self.note_gaps(&self.floor.squares);
        self.reclaim_rock(plan);
    }

    #[inline]
    pub(crate) fn is_gap(&self, cell: Cell) -> bool {
        self.counts[cell as usize] == 0
    }

    #[inline]
    pub(crate) fn weight(&self, cell: Cell) -> f32 {
        self.weights[cell as usize].max(self.base)
    }

    /// Whether a worker in `mode` may enter the cell.
    #[inline]
    pub(crate) fn admits(&self, cell: Cell, mode: Mode) -> bool {
        self.ground[cell as usize] & if mode == Mode::Drill { DRILLABLE } else { OPEN } != 0
    }

    /// What a move does from `cell` in `mode`, if it is legal.
    #[inline]
    pub(crate) fn motion(&self, cell: Cell, way: u8, mode: Mode) -> Option<Act> {
        let next = self.floor.next(cell, way.into());
        if !self.admits(next, mode) {
            return None;
        }
        if mode != Mode::Wheels {
            return Some(Act::Move(way));
        }
        let beyond = self.ground[self.floor.next(next, way.into()) as usize];
        if beyond & OPEN != 0 {
            Some(Act::Dash(way))
        } else {
            (beyond & STOPS_WHEELS != 0).then_some(Act::Move(way))
        }
    }

    #[inline]
    pub(crate) fn lay(&mut self, step: Step) {
        self.lay_pose(step.pose, step.arms);
        if step.mode != Mode::Walk {
            if let Some(midway) = step.midway(self.floor) {
                self.lay_pose(midway, step.arms);
            }
            self.claim_rock(step);
        }
    }

    #[inline]
    fn lay_pose(&mut self, pose: Pose, arms: u8) {
        for (cell, wraps) in self.reach.parts(pose, arms) {
            let count = &mut self.counts[cell as usize];
            *count = count.wrapping_add(wraps.into());
        }
    }

    /// Lifts a step and appends the new gaps to `bared`. The caller passes those that it does not
    /// wrap again to [`Cover::note_gaps`].
    #[inline]
    pub(crate) fn lift(&mut self, step: Step, bared: &mut Vec<Cell>) {
        self.lift_pose(step.pose, step.arms, bared);
        if let Some(midway) = step.midway(self.floor) {
            self.lift_pose(midway, step.arms, bared);
        }
    }

    #[inline]
    fn lift_pose(&mut self, pose: Pose, arms: u8, bared: &mut Vec<Cell>) {
        // Writing every cell and keeping some avoids a branch that cannot be predicted.
        let mut found = [0; 32];
        let mut kept = 0;
        for (cell, wraps) in self.reach.parts(pose, arms) {
            let count = &mut self.counts[cell as usize];
            *count = count.wrapping_sub(wraps.into());
            found[kept & 31] = cell;
            kept += usize::from(wraps & (*count == 0));
        }
        let length = bared.len() + kept;
        bared.extend_from_slice(&found);
        bared.truncate(length);
    }

    /// Lifts `old` and lays `new`, and returns the rise in the weight of all gaps.
    pub(crate) fn exchange(&mut self, old: &[Step], new: &[Step], bared: &mut Vec<Cell>) -> f32 {
        let mut rise = 0.0;
        for &step in new {
            for pose in step.midway(self.floor).into_iter().chain([step.pose]) {
                for (cell, wraps) in self.reach.parts(pose, step.arms) {
                    let count = &mut self.counts[cell as usize];
                    rise -= self.weights[cell as usize].max(self.base)
                        * f32::from(wraps & (*count == 0));
                    *count = count.wrapping_add(wraps.into());
                }
            }
            self.claim_rock(step);
        }
        bared.clear();
        old.iter().for_each(|&step| self.lift(step, bared));
        rise + self.note_gaps(bared)
    }

    /// Records which of `cells` are gaps, and returns their weight.
    pub(crate) fn note_gaps(&mut self, cells: &[Cell]) -> f32 {
        let mut weight = 0.0;
        for &cell in cells {
            let is_gap = self.is_gap(cell);
            let word = &mut self.maybe_gaps[cell as usize / 64];
            *word = *word & !(1 << (cell % 64)) | u64::from(is_gap) << (cell % 64);
            weight += self.weight(cell) * f32::from(is_gap);
        }
        weight
    }

    /// Hides `cells` from [`Cover::gaps_within`] until they are noted again.
    pub(crate) fn forget_gaps(&mut self, cells: &[Cell]) {
        cells.iter().for_each(|&cell| self.maybe_gaps[cell as usize / 64] &= !(1 << (cell % 64)));
    }

    /// Calls `visit` with each noted gap in a box, given by its lowest and highest corners.
    pub(crate) fn gaps_within(&self, low: Point, high: Point, mut visit: impl FnMut(Cell)) {
        let (low, high) = (self.floor.clamp(low), self.floor.clamp(high));
        for y in low.y..=high.y {
            let [first, last] = [low.x, high.x].map(|x| self.floor.cell(Point::new(x, y)));
            for word in first / 64..=last / 64 {
                let cells = set_bits(self.maybe_gaps[word as usize]).map(|bit| word * 64 + bit);
                cells
                    .filter(|&cell| (first..=last).contains(&cell) && self.is_gap(cell))
                    .for_each(&mut visit);
            }
        }
    }

    /// Every gap, in rising order.
    pub(crate) fn gaps(&mut self) -> Vec<Cell> {
        let words = (0..).zip(&self.maybe_gaps);
        let noted = words.flat_map(|(word, &bits)| set_bits(bits).map(move |bit| word * 64 + bit));
        let mut gaps: Vec<Cell> = noted.collect();
        self.note_gaps(&gaps);
        gaps.retain(|&cell| self.is_gap(cell));
        gaps
    }

    /// Frees the rock that steps no longer rely on.
    pub(crate) fn reclaim_rock(&mut self, plan: &Plan) {
        for cell in self.claimed_rock.drain(..) {
            self.ground[cell as usize] = DRILLABLE | STOPS_WHEELS;
        }
        plan.steps().for_each(|step| self.claim_rock(step));
    }

    /// Whether `step` relies on rock that another step uses in the opposite way.
    pub(crate) fn is_disputed(&self, step: Step) -> bool {
        self.claim(step).is_some_and(|(cell, role)| self.ground[cell as usize] & role == 0)
    }

    #[inline]
    fn claim(&self, step: Step) -> Option<(Cell, u8)> {
        match (step.mode, step.act) {
            (Mode::Drill, _) => Some((step.cell(), DRILLABLE)),
            (Mode::Wheels, Act::Move(way)) => {
                Some((self.floor.next(step.cell(), way.into()), STOPS_WHEELS))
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
