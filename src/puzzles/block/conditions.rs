//! A block puzzle: the conditions that a mine must meet, and the bounds that follow from them.

use super::geometry::{Area, Point};
use crate::solve::Score;

/// The largest `size`, which is also the longest side of a wrappers task.
pub(super) const MAX_SIZE: usize = 2048;
/// The score of every valid answer: one block solved. It is not 0, so that ratios are defined.
pub(super) const SOLVED: Score = Score::Cost(1);
/// The boosters' letters and names, in the order in which a `.cond` file counts them.
pub(super) const BOOSTERS: [(char, &str); 6] = [
    ('B', "arm"),
    ('F', "wheels"),
    ('L', "drill"),
    ('R', "teleport"),
    ('C', "clone"),
    ('X', "spawn point"),
];

/// What a mine must be like.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Conditions {
    /// The most that a side of the mine's bounding box may be.
    pub(super) size: usize,
    pub(super) min_vertices: usize,
    pub(super) max_vertices: usize,
    /// How many there are of each of [`BOOSTERS`].
    pub(super) boosters: [usize; 6],
    pub(super) included: Vec<Point>,
    pub(super) excluded: Vec<Point>,
}

impl Conditions {
    /// The least that the longer side of the mine's bounding box may be.
    pub(super) fn min_extent(&self) -> usize {
        self.size - self.size / 10
    }

    /// The least area: a fifth of `size` squared.
    pub(super) fn min_area(&self) -> usize {
        (self.size * self.size).div_ceil(5)
    }

    pub(super) fn booster_count(&self) -> usize {
        self.boosters.iter().sum()
    }

    /// The box of `size` x `size` squares that holds every included square and is nearest to the
    /// origin. The rules limit a mine's size but not its position, so other boxes may do as well.
    pub(super) fn lowest_window(&self) -> Area {
        let size = self.size as i32;
        let end = Area::around(&self.included).map_or(Point::new(0, 0), |area| area.end);
        Area::square(Point::new((end.x - size).max(0), (end.y - size).max(0)), size)
    }
}
