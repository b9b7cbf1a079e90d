//! Where the arms go, and which of them can see from each pose.

use super::{Cell, Floor, Pose};
use crate::base::Rng;
use crate::puzzles::wrappers::judge::FIRST_ARMS;
use crate::puzzles::wrappers::map::Point;

/// The body and the three first arms.
const FIRST_PARTS: usize = 4;
/// The most arms that one worker attaches, so that its parts fit a 32-bit mask.
pub(crate) const MAX_ARMS: usize = 32 - FIRST_PARTS;

/// The offsets of the extra arms in the order of attachment, for a worker that faces +x.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Shape(pub(crate) Vec<Point>);

impl Shape {
    /// A straight line ahead. It needs only one row to be clear, so it sees to the end of nooks
    /// that a bar across the front has to enter.
    pub(crate) fn lance(arms: usize) -> Self {
        Self::two_ended(arms, arms)
    }

    /// A lance of which every second arm after the first `ahead` goes behind.
    fn two_ended(arms: usize, ahead: usize) -> Self {
        let ahead = ahead as i32;
        Self::of(arms, |nth| match nth - ahead {
            ..0 => Point::new(2 + nth, 0),
            beyond if beyond % 2 == 0 => Point::new(-1 - beyond / 2, 0),
            beyond => Point::new(2 + ahead + beyond / 2, 0),
        })
    }

    /// The shape that is likeliest to suit a mine.
    pub(crate) fn suited(arms: usize, floor: &Floor) -> Self {
        Self::two_ended(arms, floor.rates.longest_lance())
    }

    /// Mostly a lance, and otherwise one of the shapes that win on some small maps.
    pub(crate) fn random(arms: usize, rng: &mut Rng) -> Self {
        let side = 1 - 2 * rng.below(2) as i32;
        match rng.below(10) {
            0 | 1 => Self::of(arms, |nth| Point::new(-1 - nth, 0)),
            2 => Self::of(arms, |nth| Point::new(0, side * (1 + nth))),
            3 => Self::of(arms, |nth| Point::new(1, side * (2 + nth / 2) * (1 - nth % 2 * 2))),
            _ => Self::lance(arms),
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
    pub(crate) fn new(floor: &Floor, shape: Shape) -> Self {
        let first = [Point::new(0, 0)].into_iter().chain(FIRST_ARMS);
        let parts: Vec<Point> = first.chain(shape.0.iter().copied()).collect();
        let offsets = std::array::from_fn(|facing| {
            parts.iter().map(|part| floor.offset(part.turned(facing))).collect()
        });
        let mut sight = vec![0; 4 * floor.open.len()];
        for facing in 0..4 {
            let turned = parts.iter().map(|part| part.turned(facing));
            for (masks, mask) in sight.chunks_exact_mut(4).zip(sight_of(floor, turned)) {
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
    /// Sight is mutual, so these are the parts of a worker on `cell` that faces the other way.
    #[inline]
    pub(crate) fn wrappers(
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
fn sight_of(floor: &Floor, parts: impl Iterator<Item = Point>) -> Vec<u32> {
    let cells = floor.open.len();
    let mut masks = vec![0; cells];
    let mut clear = vec![true; cells];
    for (bit, part) in parts.enumerate() {
        clear.fill(true);
        for between in part.line_of_sight().filter(|&between| between != part) {
            let offset = floor.offset(between);
            let (here, there) = (0.max(-offset) as usize, 0.max(offset) as usize);
            for (clear, &open) in clear[here..].iter_mut().zip(&floor.open[there..]) {
                *clear &= open;
            }
        }
        for (mask, &clear) in masks.iter_mut().zip(&clear) {
            *mask |= u32::from(clear) << bit;
        }
    }
    masks
}
