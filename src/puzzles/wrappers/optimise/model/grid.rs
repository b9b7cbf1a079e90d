//! The mine as a flat array, padded with rock so that no move or arm needs a range check.

use super::pose::Cell;
use super::rates::Rates;
use crate::puzzles::wrappers::map::{Booster, Mine, Point};

/// The most arms that one worker attaches, so that its body and all its arms fit a 32-bit mask.
pub(crate) const MAX_ARMS: usize = 28;

/// Tables may be indexed by a cell modulo this: the stride ensures that nearby squares never
/// collide.
pub(crate) const ALIAS_CELLS: usize = 8192;
/// The least distance along an axis between two squares that collide in such a table.
const ALIAS_DISTANCE: usize = 76;

pub(crate) struct Grid {
    pub(crate) open: Vec<bool>,
    /// The open cells, in rising order.
    pub(crate) squares: Vec<Cell>,
    /// What a move right, up, left or down adds to a cell.
    pub(crate) moves: [i32; 4],
    pub(crate) start: Cell,
    pub(crate) boosters: Vec<(Booster, Cell)>,
    pub(crate) spawn_points: Vec<Cell>,
    pub(crate) purchases: Vec<Booster>,
    pub(crate) rates: Rates,
    size: Point,
    rim: i32,
    /// 2^48 over the stride, rounded up, which finds a cell's row without dividing.
    reciprocal: u64,
}

impl Grid {
    pub(crate) fn new(mine: &Mine) -> Self {
        let stride = stride_for(mine.width as usize);
        let rim = mine.supply(Booster::Arm).min(MAX_ARMS) as i32 + 4;
        let cell = |square: Point| ((square.y + rim) * stride as i32 + square.x) as Cell;
        let open_squares = (0..mine.open.len()).filter(|&index| mine.open[index]);
        let squares: Vec<_> = open_squares.map(|index| cell(mine.square(index))).collect();
        let mut open = vec![false; (mine.height + 2 * rim) as usize * stride];
        squares.iter().for_each(|&square| open[square as usize] = true);
        Self {
            rates: Rates::new(&open, &squares, stride),
            open,
            squares,
            moves: [1, stride as i32, -1, -(stride as i32)],
            start: cell(mine.start),
            boosters: mine.boosters.iter().map(|&(booster, at)| (booster, cell(at))).collect(),
            spawn_points: mine.spawn_points.iter().copied().map(cell).collect(),
            purchases: mine.purchases.clone(),
            size: Point::new(mine.width, mine.height),
            rim,
            reciprocal: (1u64 << 48).div_ceil(stride as u64),
        }
    }

    #[inline]
    pub(crate) fn is_open(&self, cell: Cell) -> bool {
        self.open[cell as usize]
    }

    /// The cells of the bounding box, to which a drill is confined.
    pub(crate) fn inside(&self) -> impl Iterator<Item = Cell> {
        let row = |y| self.cell(Point::new(0, y))..self.cell(Point::new(self.size.x, y));
        (0..self.size.y).flat_map(row)
    }

    /// The square of the bounding box that is nearest to `point`.
    pub(crate) fn clamp(&self, point: Point) -> Point {
        Point::new(point.x.clamp(0, self.size.x - 1), point.y.clamp(0, self.size.y - 1))
    }

    #[inline]
    pub(crate) fn offset(&self, by: Point) -> i32 {
        by.y * self.moves[1] + by.x
    }

    #[inline]
    pub(crate) fn cell(&self, square: Point) -> Cell {
        self.offset(Point::new(square.x, square.y + self.rim)) as Cell
    }

    #[inline]
    pub(crate) fn point(&self, cell: Cell) -> Point {
        let row = ((u64::from(cell) * self.reciprocal) >> 48) as i32;
        Point::new(cell as i32 - row * self.moves[1], row - self.rim)
    }

    #[inline]
    pub(crate) fn next(&self, cell: Cell, direction: usize) -> Cell {
        cell.wrapping_add_signed(self.moves[direction & 3])
    }

    /// The most steps that a plan may have over all its workers, which bounds a thread's memory. A
    /// single worker never needs a third as many.
    pub(crate) fn most_steps(&self) -> usize {
        6 * self.squares.len() + 500_000
    }

    pub(crate) fn sites(&self, wanted: Booster) -> impl Iterator<Item = Cell> {
        self.boosters.iter().filter(move |site| site.0 == wanted).map(|site| site.1)
    }

    /// How many of a booster lie in the mine or were bought.
    pub(crate) fn count(&self, wanted: Booster) -> usize {
        self.sites(wanted).count() + self.bought(wanted)
    }

    pub(crate) fn bought(&self, wanted: Booster) -> usize {
        self.purchases.iter().filter(|&&booster| booster == wanted).count()
    }
}

/// The smallest stride that leaves a column of rock and keeps colliding cells [`ALIAS_DISTANCE`]
/// apart.
fn stride_for(width: usize) -> usize {
    let keeps_apart = |stride: &usize| {
        let apart = ALIAS_DISTANCE..=ALIAS_CELLS - ALIAS_DISTANCE;
        (1..ALIAS_DISTANCE).all(|rows| apart.contains(&(rows * stride % ALIAS_CELLS)))
    };
    (width + 1..).find(keeps_apart).expect("some stride keeps aliases apart")
}
