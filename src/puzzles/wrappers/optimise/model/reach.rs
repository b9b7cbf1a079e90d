//! Arm shapes, and a table of the squares that each pose covers.

use super::grid::{Grid, MAX_ARMS};
use super::pose::{Cell, Pose};
use crate::base::Rng;
use crate::puzzles::wrappers::judge::FIRST_ARMS;
use crate::puzzles::wrappers::map::Point;

/// The body and the three first arms.
const FIRST_PARTS: usize = 4;
const _: () = assert!(FIRST_PARTS + MAX_ARMS <= u32::BITS as usize);

/// The offsets of the extra arms in the order of attachment, for a worker that faces +x.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Shape(pub(crate) Vec<Point>);

impl Shape {
    /// A straight line ahead. It needs only one clear row, so it reaches the end of a recess that a
    /// worker with a bar across its front would have to enter.
    pub(crate) fn line(arms: usize) -> Self {
        Self::two_ended(arms, arms)
    }

    /// A line in which every second arm after the first `ahead` goes behind the worker.
    fn two_ended(arms: usize, ahead: usize) -> Self {
        let ahead = ahead as i32;
        Self::of(arms, |nth| match nth - ahead {
            ..0 => Point::new(2 + nth, 0),
            beyond if beyond % 2 == 0 => Point::new(-1 - beyond / 2, 0),
            beyond => Point::new(2 + ahead + beyond / 2, 0),
        })
    }

    /// The default shape for a mine.
    pub(crate) fn suited(arms: usize, grid: &Grid) -> Self {
        Self::two_ended(arms, grid.rates.max_arms_ahead())
    }

    /// Usually a line ahead, and otherwise one of the shapes that do better on some small mines.
    pub(crate) fn random(arms: usize, rng: &mut Rng) -> Self {
        let side = 1 - 2 * rng.below(2) as i32;
        match rng.below(10) {
            0 | 1 => Self::of(arms, |nth| Point::new(-1 - nth, 0)),
            2 => Self::of(arms, |nth| Point::new(0, side * (1 + nth))),
            3 => Self::of(arms, |nth| Point::new(1, side * (2 + nth / 2) * (1 - nth % 2 * 2))),
            _ => Self::line(arms),
        }
    }

    fn of(arms: usize, place: impl Fn(i32) -> Point) -> Self {
        Self((0..arms as i32).map(place).collect())
    }

    /// Whether all the arms lie in line with the worker's facing, ahead of it or behind.
    pub(crate) fn is_in_line(&self) -> bool {
        self.0.iter().all(|arm| arm.y == 0)
    }

    /// The quarter turns from its facing to the direction in which a worker wraps most.
    pub(crate) fn sweep_direction(&self) -> usize {
        usize::from(self.is_in_line())
    }
}

/// The squares that a worker with a given shape covers. Its *parts* are its body and its arms.
pub(crate) struct Reach {
    pub(crate) shape: Shape,
    /// For each facing, the offset of each part.
    offsets: [Vec<i32>; 4],
    /// For each pose, a bit for each part with no rock between it and the body.
    sight: Vec<u32>,
    /// For each number of arms, how far the furthest part lies along an axis.
    spans: Vec<i32>,
}

impl Reach {
    pub(crate) fn new(grid: &Grid, shape: Shape) -> Self {
        let first = [Point::new(0, 0)].into_iter().chain(FIRST_ARMS);
        let parts: Vec<Point> = first.chain(shape.0.iter().copied()).collect();
        let offsets = std::array::from_fn(|facing| {
            parts.iter().map(|part| grid.offset(part.turned(facing))).collect()
        });
        let mut sight = vec![0; 4 * grid.open.len()];
        for facing in 0..4 {
            let turned = parts.iter().map(|part| part.turned(facing));
            for (masks, mask) in sight.chunks_exact_mut(4).zip(sight_of(grid, turned)) {
                masks[facing] = mask;
            }
        }
        let span = |arms| {
            let lengths = parts[..FIRST_PARTS + arms].iter().map(|at| at.x.abs().max(at.y.abs()));
            lengths.max().unwrap_or(0)
        };
        let spans = (0..=shape.0.len()).map(span).collect();
        Self { shape, offsets, sight, spans }
    }

    pub(crate) fn span(&self, arms: u8) -> i32 {
        self.spans[usize::from(arms)]
    }

    /// Each part's cell, and whether the part wraps it. The cell may be rock.
    #[inline]
    pub(crate) fn parts(&self, pose: Pose, arms: u8) -> impl Iterator<Item = (Cell, bool)> {
        let sight = self.sight[pose.index()];
        let offsets = self.offsets[pose.facing()][..FIRST_PARTS + usize::from(arms)].iter();
        offsets.enumerate().map(move |(part, &offset)| {
            (pose.cell().wrapping_add_signed(offset), sight >> (part & 31) & 1 == 1)
        })
    }

    /// Each pose with this facing that has a part on `cell`, and whether the part wraps it.
    /// Visibility is symmetric, so these are the parts of a worker on `cell` that faces the other
    /// way.
    #[inline]
    pub(crate) fn poses_covering(
        &self,
        cell: Cell,
        facing: usize,
        arms: u8,
    ) -> impl Iterator<Item = (Pose, bool)> {
        let parts = self.parts(Pose::new(cell, facing + 2), arms);
        parts.map(move |(body, sees)| (Pose::new(body, facing), sees))
    }
}

/// For each cell, a bit for each of `parts` that it can see. Whole arrays are shifted and
/// combined, which vectorises.
fn sight_of(grid: &Grid, parts: impl Iterator<Item = Point>) -> Vec<u32> {
    let cells = grid.open.len();
    let mut masks = vec![0; cells];
    let mut clear = vec![true; cells];
    for (bit, part) in parts.enumerate() {
        clear.fill(true);
        for between in part.line_of_sight().filter(|&between| between != part) {
            let offset = grid.offset(between);
            let (here, there) = (0.max(-offset) as usize, 0.max(offset) as usize);
            for (clear, &open) in clear[here..].iter_mut().zip(&grid.open[there..]) {
                *clear &= open;
            }
        }
        for (mask, &clear) in masks.iter_mut().zip(&clear) {
            *mask |= u32::from(clear) << bit;
        }
    }
    masks
}
