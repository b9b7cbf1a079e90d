//! The mine as a flat grid, padded with walls so that no move or arm needs a bounds check.

use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::map::{Mine, Point};

/// An index into the bordered grid.
pub(crate) type Cell = usize;

/// The most arms that a worker takes. Corridors are rarely wider.
pub(crate) const MAX_ARMS: usize = 19;
const BORDER: i32 = MAX_ARMS as i32 / 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Wall,
    Unwrapped,
    Wrapped,
}

#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub(crate) cell: Cell,
    /// Anticlockwise quarter turns from facing +x.
    pub(crate) facing: usize,
    pub(crate) arms: usize,
}

/// An arm or the body, as offsets between cells.
struct Part {
    offset: isize,
    line_of_sight: Vec<isize>,
}

pub(crate) struct Grid {
    states: Vec<State>,
    unwrapped: usize,
    stride: usize,
    /// The offsets of [`Point::STEPS`].
    steps: [isize; 4],
    /// For each facing, the body and then the arms in the order of attachment.
    parts: [Vec<Part>; 4],
}

/// The offset of a worker's `number`th arm as it faces +x: the front bar grows on alternate sides.
pub(crate) fn arm(number: usize) -> Point {
    let reach = number.div_ceil(2) as i32;
    Point::new(1, if number % 2 == 1 { reach } else { -reach })
}

impl Grid {
    pub(crate) fn new(mine: &Mine) -> Self {
        let stride = (mine.width + 2 * BORDER) as usize;
        let offset = |point: Point| point.y as isize * stride as isize + point.x as isize;
        let parts = [0, 1, 2, 3].map(|facing| {
            let points = [Point::new(0, 0)].into_iter().chain((0..MAX_ARMS).map(arm));
            let part = |point: Point| Part {
                offset: offset(point),
                line_of_sight: point.line_of_sight().map(offset).collect(),
            };
            points.map(|point| part(point.turned(facing))).collect()
        });
        let states = vec![State::Wall; stride * (mine.height + 2 * BORDER) as usize];
        let mut grid =
            Self { states, unwrapped: mine.area(), stride, steps: Point::STEPS.map(offset), parts };
        for (y, row) in (0..).zip(mine.open.chunks(mine.width as usize)) {
            let first = grid.cell(Point::new(0, y));
            for (state, &open) in grid.states[first..].iter_mut().zip(row) {
                *state = if open { State::Unwrapped } else { State::Wall };
            }
        }
        grid
    }

    pub(crate) fn cells(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn cell(&self, square: Point) -> Cell {
        (square.y + BORDER) as usize * self.stride + (square.x + BORDER) as usize
    }

    /// In the order of [`Point::STEPS`].
    #[inline]
    pub(crate) fn neighbours(&self, cell: Cell) -> [Cell; 4] {
        self.steps.map(|step| cell.wrapping_add_signed(step))
    }

    #[inline]
    pub(crate) fn is_open(&self, cell: Cell) -> bool {
        self.states[cell] != State::Wall
    }

    #[inline]
    pub(crate) fn is_unwrapped(&self, cell: Cell) -> bool {
        self.states[cell] == State::Unwrapped
    }

    /// The unwrapped cells that a worker wraps from `pose`.
    #[inline]
    pub(crate) fn in_reach(&self, pose: Pose) -> impl Iterator<Item = Cell> {
        let at = move |offset: isize| pose.cell.wrapping_add_signed(offset);
        self.parts[pose.facing][..=pose.arms]
            .iter()
            .filter(move |part| {
                self.is_unwrapped(at(part.offset))
                    && part.line_of_sight.iter().all(|&between| self.is_open(at(between)))
            })
            .map(move |part| at(part.offset))
    }

    #[inline]
    pub(crate) fn unwrapped_neighbours(&self, cell: Cell) -> usize {
        self.neighbours(cell).into_iter().filter(|&next| self.is_unwrapped(next)).count()
    }

    /// Sets an open cell's state without updating the count. The caller must restore it afterwards.
    #[inline]
    pub(crate) fn set_temporarily(&mut self, cell: Cell, unwrapped: bool) {
        self.states[cell] = if unwrapped { State::Unwrapped } else { State::Wrapped };
    }

    pub(super) fn wrap(&mut self, pose: Pose) {
        let (mut cells, mut count) = ([0; MAX_ARMS + 1], 0);
        for cell in self.in_reach(pose) {
            cells[count] = cell;
            count += 1;
        }
        for &cell in &cells[..count] {
            self.states[cell] = State::Wrapped;
        }
        self.unwrapped -= count;
    }

    /// The number of cells left to wrap.
    pub(crate) fn unwrapped(&self) -> usize {
        self.unwrapped
    }

    pub(crate) fn after(&self, pose: Pose, action: Action) -> Pose {
        let moved = |heading: usize| Pose { cell: self.neighbours(pose.cell)[heading], ..pose };
        match action {
            Action::Right => moved(0),
            Action::Up => moved(1),
            Action::Left => moved(2),
            Action::Down => moved(3),
            Action::Anticlockwise => Pose { facing: (pose.facing + 1) % 4, ..pose },
            Action::Clockwise => Pose { facing: (pose.facing + 3) % 4, ..pose },
            Action::Attach(_) => Pose { arms: pose.arms + 1, ..pose },
            _ => pose,
        }
    }
}
