//! A task: the mine, its boosters and the purchases.

/// A square, or an offset between squares. y grows upwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point {
    pub(crate) x: i32,
    pub(crate) y: i32,
}

/// Something that a worker can collect or buy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Booster {
    Arm,
    Wheels,
    Drill,
    Teleport,
    Clone,
}

/// A checked task: the start is open, and every open square can be reached from it.
#[derive(Debug, Clone)]
pub(crate) struct Mine {
    /// The outline's largest x. Squares run from 0 to one less.
    pub(crate) width: i32,
    /// The outline's largest y.
    pub(crate) height: i32,
    /// Row by row from y = 0.
    pub(crate) open: Vec<bool>,
    pub(crate) start: Point,
    /// At most one on a square, and each on an open one.
    pub(crate) boosters: Vec<(Booster, Point)>,
    /// The squares marked X, where clones appear.
    pub(crate) spawn_points: Vec<Point>,
    /// In stock from the start.
    pub(crate) purchases: Vec<Booster>,
}

impl Mine {
    /// False for walls and for anything outside the bounding box.
    pub(crate) fn is_open(&self, square: Point) -> bool {
        (0..self.width).contains(&square.x)
            && (0..self.height).contains(&square.y)
            && self.open[(square.y * self.width + square.x) as usize]
    }
}
