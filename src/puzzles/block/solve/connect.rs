//! Builds a simple polygon that has the included squares inside and the excluded ones outside.
//!
//! At first the whole window is inside, and each excluded square is a hole. The outside and the
//! inside then take turns to become connected. Each joins its cut-off squares to its main component
//! by the cheapest corridors through the other side, which may in turn cut that side. A square
//! costs more each time that it changes sides, so corridors that compete for it move apart. This is
//! negotiated congestion routing, as used for circuits. A round takes time linear in the area, plus
//! a search for each corridor; the organisers' puzzles need a few rounds.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::super::conditions::Conditions;
use super::super::geometry::{Area, Point};
use super::super::shape::{Grid, Shape};
use super::work::spend;
use crate::solve::SearchThread;

/// After so many rounds, a restart is more likely to succeed than another round.
const MAX_ROUNDS: usize = 300;
const UNREACHED: u32 = u32::MAX;

/// Returns `None` if the two sides cannot be untangled in this window, or the budget runs out.
pub(super) fn connect(
    conditions: &Conditions,
    window: Area,
    thread: &mut SearchThread,
) -> Option<Shape> {
    let mut grid = Grid::filled(window);
    let mut fix = |squares: &[Point], inside| -> Vec<usize> {
        squares.iter().filter_map(|&square| grid.fix(square, inside)).collect()
    };
    let mut excluded = fix(&conditions.excluded, false);
    let mut included = fix(&conditions.included, true);
    let mut router = Router::new(grid);
    for _ in 0..MAX_ROUNDS {
        // Square 0 is on the ring around the window.
        router.connect_side(0, &mut excluded, thread)?;
        let root = router.square_of_largest_inside_component()?;
        if router.connect_side(root, &mut included, thread)? == 0 {
            return Some(Shape::new(router.grid));
        }
    }
    None
}

struct Router {
    grid: Grid,
    /// The squares known to be in the main component of the side whose turn it is.
    connected: Vec<bool>,
    /// How often a corridor has taken each square from the other side.
    history: Vec<u16>,
    /// For the path search: each square's cost, and the direction in which it was entered.
    costs: Vec<u32>,
    directions: Vec<u8>,
    /// The squares whose cost the last path search set.
    reached: Vec<u32>,
}

impl Router {
    fn new(grid: Grid) -> Self {
        let count = grid.inside.len();
        Self {
            grid,
            connected: vec![false; count],
            history: vec![0; count],
            costs: vec![UNREACHED; count],
            directions: vec![0; count],
            reached: Vec::new(),
        }
    }

    /// Makes the side of `root` connected: its `terminals` get corridors, and its other cut-off
    /// squares go to the other side. Returns the number of corridors. Without any, the other side
    /// has only gained squares beside it, so it is still connected if it was.
    fn connect_side(
        &mut self,
        root: usize,
        terminals: &mut [usize],
        thread: &mut SearchThread,
    ) -> Option<usize> {
        let side = self.grid.inside[root];
        self.connected.fill(false);
        self.flood(root);
        thread.rng.shuffle(terminals);
        let mut corridors = 0;
        for &terminal in &*terminals {
            if !self.connected[terminal] {
                let end = self.find_corridor(terminal)?;
                self.dig(terminal, end);
                self.flood(terminal);
                corridors += 1;
                // A square costs the path search several times what it costs a flood fill.
                spend(thread, 4 * self.reached.len()).then_some(())?;
            }
        }
        for (inside, &connected) in self.grid.inside.iter_mut().zip(&self.connected) {
            *inside = connected == side;
        }
        spend(thread, self.connected.len()).then_some(corridors)
    }

    /// Returns `None` if no square is inside.
    fn square_of_largest_inside_component(&mut self) -> Option<usize> {
        self.connected.fill(false);
        let mut largest = None;
        for square in 0..self.connected.len() {
            if self.grid.inside[square] && !self.connected[square] {
                largest = largest.max(Some((self.flood(square), square)));
            }
        }
        largest.map(|(_, square)| square)
    }

    /// Marks the component of `start` as connected, and returns how many squares were new.
    fn flood(&mut self, start: usize) -> usize {
        let (side, steps) = (self.grid.inside[start], self.grid.steps());
        let (mut queue, mut count) = (VecDeque::from([start]), 0);
        self.connected[start] = true;
        while let Some(square) = queue.pop_front() {
            count += 1;
            // A step off the ring's left or right end lands on the ring again, which is harmless.
            for next in steps.map(|step| square.wrapping_add_signed(step)) {
                if self.grid.inside.get(next) == Some(&side) && !self.connected[next] {
                    self.connected[next] = true;
                    queue.push_back(next);
                }
            }
        }
        count
    }

    /// Dijkstra's search from `start` to a connected square, which it returns.
    ///
    /// Squares of the start's own side are free. A bend adds vertices, so it costs as much as the
    /// longest straight corridor. Each square keeps one direction only, so bends are not always
    /// fewest, but a path is found if there is one.
    fn find_corridor(&mut self, start: usize) -> Option<usize> {
        for square in self.reached.drain(..) {
            self.costs[square as usize] = UNREACHED;
        }
        let (side, bend_cost) = (self.grid.inside[start], self.grid.area.width() as u32);
        let mut queue = BinaryHeap::from([Reverse((0, start as u32))]);
        self.costs[start] = 0;
        self.reached.push(start as u32);
        while let Some(Reverse((cost, square))) = queue.pop() {
            let square = square as usize;
            if self.connected[square] {
                return Some(square);
            } else if cost > self.costs[square] {
                continue;
            }
            for (direction, step) in (0..).zip(self.grid.steps()) {
                let next = square.wrapping_add_signed(step);
                let step_cost = if self.grid.inside[next] == side {
                    0
                } else if self.grid.fixed[next] {
                    continue;
                } else {
                    let bends =
                        self.grid.inside[square] != side && self.directions[square] != direction;
                    1 + bend_cost * (u32::from(bends) + u32::from(self.history[next]))
                };
                let cost = cost.saturating_add(step_cost);
                if cost < self.costs[next] {
                    (self.costs[next], self.directions[next]) = (cost, direction);
                    self.reached.push(next as u32);
                    queue.push(Reverse((cost, next as u32)));
                }
            }
        }
        None
    }

    /// Moves the squares of the path just found to the side of `start`.
    fn dig(&mut self, start: usize, end: usize) {
        let (side, steps) = (self.grid.inside[start], self.grid.steps());
        let mut square = end;
        while square != start {
            self.history[square] += u16::from(self.grid.inside[square] != side);
            self.grid.inside[square] = side;
            square = square.wrapping_add_signed(-steps[usize::from(self.directions[square])]);
        }
    }
}
