//! A set of squares that is always a simple polygon, for the solver and the generator to reshape.
//!
//! The invariant is that the inside and the outside are each connected through the squares' sides.
//! Such a set has one outline, and the outline does not touch itself, even at a corner.

use super::geometry::{Area, Point};

/// The squares of a window, within one more ring of squares that stay outside. A square is an index
/// into `area`. The ring lets every other square look at its neighbours without a bounds test.
pub(super) struct Grid {
    pub(super) area: Area,
    pub(super) inside: Vec<bool>,
    /// The squares that must stay on their side.
    pub(super) fixed: Vec<bool>,
}

impl Grid {
    /// A grid whose whole `window` is inside.
    pub(super) fn filled(window: Area) -> Self {
        let area = window.padded(1);
        let mut inside = vec![false; area.square_count()];
        for row in inside.chunks_mut(area.width()).skip(1).take(window.height()) {
            row[1..=window.width()].fill(true);
        }
        Self { area, fixed: inside.iter().map(|inside| !inside).collect(), inside }
    }

    /// Fixes `square` on one side and returns its index, or `None` if it is not on the grid.
    pub(super) fn fix(&mut self, square: Point, inside: bool) -> Option<usize> {
        let index = self.area.index(square)?;
        (self.inside[index], self.fixed[index]) = (inside, true);
        Some(index)
    }

    /// What a step right, up, left and down adds to an index.
    pub(super) fn steps(&self) -> [isize; 4] {
        let stride = self.area.width() as isize;
        [1, stride, -1, -stride]
    }
}

/// A grid that keeps the invariant, with its measures kept up to date.
pub(super) struct Shape {
    grid: Grid,
    vertices: usize,
    area: usize,
    columns: Projection,
    rows: Projection,
}

impl Shape {
    /// `grid` must keep the invariant, and have a square inside.
    pub(super) fn new(grid: Grid) -> Self {
        let (stride, height) = (grid.area.width(), grid.area.height());
        let (columns, rows) = (Projection::new(stride), Projection::new(height));
        let mut shape = Self { grid, vertices: 0, area: 0, columns, rows };
        for square in stride + 1..stride * height {
            shape.vertices += usize::from(shape.has_vertex(square));
            if shape.is_inside(square) {
                shape.count(square, 1);
            }
        }
        shape
    }

    pub(super) fn grid(&self) -> &Grid {
        &self.grid
    }

    pub(super) fn vertices(&self) -> usize {
        self.vertices
    }

    pub(super) fn area(&self) -> usize {
        self.area
    }

    /// The longer side of the bounding box.
    pub(super) fn extent(&self) -> usize {
        self.columns.occupied.max(self.rows.occupied)
    }

    pub(super) fn is_inside(&self, square: usize) -> bool {
        self.grid.inside[square]
    }

    /// Whether `square` is free to change sides, and the invariant would still hold.
    ///
    /// It holds if the eight neighbours form one arc inside and one outside, and neither arc is
    /// only a corner. Digital topology calls such a square a simple point.
    pub(super) fn can_flip(&self, square: usize) -> bool {
        if self.grid.fixed[square] {
            return false;
        }
        let [right, up, left, down] = self.grid.steps();
        let ring = [right, right + up, up, up + left, left, left + down, down, down + right];
        let bit = |step| u8::from(self.is_inside(square.wrapping_add_signed(step)));
        let ring = ring.into_iter().fold(0, |bits, step| 2 * bits + bit(step));
        let beside = ring & 0b1010_1010;
        (ring ^ ring.rotate_left(1)).count_ones() == 2 && beside != 0 && beside != 0b1010_1010
    }

    /// Moves `square` to the other side. [`Shape::can_flip`] must allow it.
    pub(super) fn flip(&mut self, square: usize) {
        // Each of the square's four corners becomes a vertex, or stops being one.
        let above = square + self.grid.area.width();
        let corners = [square, square + 1, above, above + 1];
        let lost = corners.into_iter().filter(|&corner| self.has_vertex(corner)).count();
        self.vertices = self.vertices + 4 - 2 * lost;
        self.grid.inside[square] ^= true;
        self.count(square, if self.is_inside(square) { 1 } else { -1 });
    }

    /// The vertices in anticlockwise order, from the lowest one on the left.
    pub(super) fn outline(&self) -> Vec<Point> {
        let steps = self.grid.steps();
        // For each direction, the square on the left of an edge that leaves a lower left corner.
        let on_left = [0, -1, -1 + steps[3], steps[3]];
        let first = self.grid.inside.iter().position(|&inside| inside).expect("a square is inside");
        let (mut corner, mut direction, mut outline) = (first, 3, Vec::new());
        while outline.len() < self.vertices {
            if self.has_vertex(corner) {
                outline.push(self.grid.area.point(corner));
                let is_convex = !self.is_inside(corner.wrapping_add_signed(on_left[direction]));
                direction = (direction + if is_convex { 1 } else { 3 }) % 4;
            }
            corner = corner.wrapping_add_signed(steps[direction]);
        }
        outline
    }

    /// The squares on one side of the outline, as indices.
    pub(super) fn squares(&self, inside: bool) -> impl Iterator<Item = usize> {
        (0..self.grid.inside.len()).filter(move |&square| self.is_inside(square) == inside)
    }

    /// Whether the lower left corner of `square` is a vertex: one or three squares there are inside.
    fn has_vertex(&self, square: usize) -> bool {
        let (inside, below) = (&self.grid.inside, square - self.grid.area.width());
        inside[square] ^ inside[square - 1] ^ inside[below] ^ inside[below - 1]
    }

    fn count(&mut self, square: usize, change: isize) {
        let stride = self.grid.area.width();
        self.area = self.area.wrapping_add_signed(change);
        self.columns.add(square % stride, change);
        self.rows.add(square / stride, change);
    }
}

/// The number of inside squares in each row, or in each column.
struct Projection {
    counts: Vec<usize>,
    /// How many counts are not 0. The shape is connected, so this is its height or width.
    occupied: usize,
}

impl Projection {
    fn new(length: usize) -> Self {
        Self { counts: vec![0; length], occupied: 0 }
    }

    fn add(&mut self, line: usize, change: isize) {
        self.occupied -= usize::from(self.counts[line] > 0);
        self.counts[line] = self.counts[line].wrapping_add_signed(change);
        self.occupied += usize::from(self.counts[line] > 0);
    }
}
