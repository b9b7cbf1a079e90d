//! A task: the mine, its boosters and the purchases.

use std::fmt;
use std::ops::{Add, Sub};

/// The largest width and height of a mine.
pub(crate) const MAX_SIDE: i32 = 2048;

/// A square, or an offset between squares. y grows upwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point {
    pub(crate) x: i32,
    pub(crate) y: i32,
}

impl Point {
    /// One square right, up, left and down.
    pub(crate) const STEPS: [Point; 4] =
        [Point::new(1, 0), Point::new(0, 1), Point::new(-1, 0), Point::new(0, -1)];

    pub(crate) const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// This offset after so many anticlockwise quarter turns.
    pub(crate) fn turned(self, quarters: usize) -> Self {
        (0..quarters % 4).fold(self, |offset, _| Self::new(-offset.y, offset.x))
    }

    /// The number of moves to `other` on an open floor.
    pub(crate) fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y)
    }

    /// The offsets that must be open for an arm at this offset to wrap, itself included: those
    /// whose inside the segment between the two centres enters.
    pub(crate) fn line_of_sight(self) -> impl Iterator<Item = Point> {
        let (across, along) = (i64::from(self.x.abs()), i64::from(self.y.abs()));
        let (mut x, mut y) = (0, 0);
        std::iter::from_fn(move || {
            if (x, y) == (across, along) {
                return None;
            }
            // Which grid line does the segment meet next? Both at once is a corner.
            let lead = (2 * x + 1) * along - (2 * y + 1) * across;
            x += i64::from(lead <= 0);
            y += i64::from(lead >= 0);
            Some(Self::new(x as i32 * self.x.signum(), y as i32 * self.y.signum()))
        })
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "({},{})", self.x, self.y)
    }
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

impl Booster {
    /// In the order of `booster as usize`.
    pub(crate) const ALL: [Self; 5] =
        [Self::Arm, Self::Wheels, Self::Drill, Self::Teleport, Self::Clone];

    pub(crate) fn letter(self) -> char {
        ['B', 'F', 'L', 'R', 'C'][self as usize]
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|booster| booster.letter() == letter)
    }

    pub(crate) fn name(self) -> &'static str {
        ["arms", "wheels", "drills", "teleports", "clones"][self as usize]
    }
}

/// A validated task: the start is open, and every open square can be reached from it.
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
        self.index(square).is_some_and(|index| self.open[index])
    }

    /// The square's place in [`Mine::open`], if it is inside the bounding box.
    #[inline]
    pub(crate) fn index(&self, square: Point) -> Option<usize> {
        let inside = (0..self.width).contains(&square.x) && (0..self.height).contains(&square.y);
        inside.then(|| (square.y * self.width + square.x) as usize)
    }

    /// The inverse of [`Mine::index`].
    pub(crate) fn square(&self, index: usize) -> Point {
        Point::new(index as i32 % self.width, index as i32 / self.width)
    }

    /// The number of squares to wrap.
    pub(crate) fn area(&self) -> usize {
        self.open.iter().filter(|&&open| open).count()
    }

    /// How many of this booster are on the map or bought.
    pub(crate) fn supply(&self, wanted: Booster) -> usize {
        let found = self.boosters.iter().map(|(booster, _)| booster);
        found.chain(&self.purchases).filter(|&&booster| booster == wanted).count()
    }

    /// Which squares a worker can walk to from the start, laid out like [`Mine::open`].
    pub(super) fn reachable(&self) -> Vec<bool> {
        let mut reached = vec![false; self.open.len()];
        let mut pending = std::collections::VecDeque::from([self.start]);
        while let Some(square) = pending.pop_front() {
            if let Some(index) = self.index(square).filter(|&at| self.open[at] && !reached[at]) {
                reached[index] = true;
                pending.extend(Point::STEPS.map(|step| square + step));
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_sight_slips_between_corners() {
        let line = |x, y| -> String {
            Point::new(x, y).line_of_sight().map(|offset| offset.to_string()).collect()
        };
        assert_eq!(line(1, 1), "(1,1)");
        assert_eq!(line(1, 2), "(0,1)(1,1)(1,2)");
        assert_eq!(line(-1, 3), "(0,1)(-1,2)(-1,3)");
        assert_eq!(line(0, -2), "(0,-1)(0,-2)");
    }
}
