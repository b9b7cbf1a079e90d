//! Points and boxes of squares. As in a mine, y grows upwards.

use std::fmt;

/// A vertex, or the square whose lower left corner it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub(super) x: i32,
    pub(super) y: i32,
}

impl Point {
    pub(super) fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub(super) fn plus(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "({},{})", self.x, self.y)
    }
}

/// The points as a file lists them: `(3,4),(7,1)`.
pub(super) fn list(points: &[Point]) -> String {
    points.iter().map(Point::to_string).collect::<Vec<_>>().join(",")
}

/// A box of squares, from `start` up to but not including `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Area {
    pub(super) start: Point,
    pub(super) end: Point,
}

impl Area {
    pub(super) fn square(start: Point, side: i32) -> Self {
        Self { start, end: start.plus(side, side) }
    }

    /// The bounding box of `squares`, or `None` if there are none.
    pub(super) fn around(squares: &[Point]) -> Option<Self> {
        let (&first, others) = squares.split_first()?;
        Some(others.iter().fold(Self::square(first, 1), |area, &square| area.including(square)))
    }

    /// The smallest box that holds this one and `square`.
    pub(super) fn including(self, square: Point) -> Self {
        Self {
            start: Point::new(self.start.x.min(square.x), self.start.y.min(square.y)),
            end: Point::new(self.end.x.max(square.x + 1), self.end.y.max(square.y + 1)),
        }
    }

    /// This box with `margin` more squares on each side.
    pub(super) fn padded(self, margin: i32) -> Self {
        Self { start: self.start.plus(-margin, -margin), end: self.end.plus(margin, margin) }
    }

    pub(super) fn width(self) -> usize {
        (self.end.x - self.start.x) as usize
    }

    pub(super) fn height(self) -> usize {
        (self.end.y - self.start.y) as usize
    }

    pub(super) fn longer_side(self) -> usize {
        self.width().max(self.height())
    }

    pub(super) fn square_count(self) -> usize {
        self.width() * self.height()
    }

    pub(super) fn contains(self, square: Point) -> bool {
        (self.start.x..self.end.x).contains(&square.x)
            && (self.start.y..self.end.y).contains(&square.y)
    }

    /// A square's index, row by row from the bottom, or `None` if it is not in the box.
    pub(super) fn index(self, square: Point) -> Option<usize> {
        let Point { x, y } = square.plus(-self.start.x, -self.start.y);
        self.contains(square).then(|| y as usize * self.width() + x as usize)
    }

    /// The inverse of [`Area::index`].
    pub(super) fn point(self, index: usize) -> Point {
        self.start.plus((index % self.width()) as i32, (index / self.width()) as i32)
    }
}
