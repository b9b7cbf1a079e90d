//! Brings a shape's vertices, area and extent into range, by a Metropolis search on a penalty.
//!
//! One move flips a square on the outline, which adds or removes up to four vertices. The other
//! pushes a whole edge until it lines up with another, which removes vertices. Both keep the shape
//! a simple polygon, and the listed squares on their sides.

use super::super::conditions::Conditions;
use super::super::shape::Shape;
use super::work::spend;
use crate::solve::SearchThread;

/// A flip that is two vertices worse is accepted about once in 50 tries.
const TEMPERATURE: f32 = 0.5;
/// The search gives up after this many visits to each square without a new lowest penalty.
const PATIENCE: usize = 200;
/// Moves between two charges to the budget.
const BATCH: usize = 64;

/// Returns whether `shape` now meets the conditions.
pub(super) fn reshape(
    conditions: &Conditions,
    shape: &mut Shape,
    thread: &mut SearchThread,
) -> bool {
    let square_count = shape.grid().inside.len();
    let (mut lowest, mut visits_since_lowest) = (penalty(conditions, shape), 0);
    let mut search = Search { conditions, shape, flipped: Vec::new(), visits: 0 };
    while visits_since_lowest < PATIENCE * square_count {
        for _ in 0..BATCH {
            if lowest == 0 {
                return true;
            }
            if let Some(penalty) = search.try_move(thread.rng.below(square_count), thread)
                && penalty < lowest
            {
                (lowest, visits_since_lowest) = (penalty, 0);
            }
        }
        let visits = BATCH + std::mem::take(&mut search.visits);
        visits_since_lowest += visits;
        if !spend(thread, visits) {
            break;
        }
    }
    lowest == 0
}

/// How far the shape is from the conditions; 0 if it meets them.
fn penalty(conditions: &Conditions, shape: &Shape) -> usize {
    let too_few = conditions.min_vertices.saturating_sub(shape.vertices());
    let too_many = shape.vertices().saturating_sub(conditions.max_vertices);
    too_few + too_many + missing_size(conditions, shape)
}

/// The area and extent that the shape lacks. Every booster needs a square of its own.
fn missing_size(conditions: &Conditions, shape: &Shape) -> usize {
    let area = conditions.min_area().max(conditions.booster_count());
    area.saturating_sub(shape.area()) + conditions.min_extent().saturating_sub(shape.extent())
}

struct Search<'a> {
    conditions: &'a Conditions,
    shape: &'a mut Shape,
    /// The squares flipped by the current shift of an edge, so that it can be undone.
    flipped: Vec<usize>,
    /// Squares that shifts have visited since the budget was last charged.
    visits: usize,
}

impl Search<'_> {
    /// Tries a move at `square`. Returns the penalty after it, or `None` if there is no move there.
    fn try_move(&mut self, square: usize, thread: &mut SearchThread) -> Option<usize> {
        if !self.shape.can_flip(square) {
            return None;
        }
        if self.shape.vertices() >= self.conditions.min_vertices && thread.rng.one_in(2) {
            self.push_edge(square, thread);
        } else {
            let before = penalty(self.conditions, self.shape);
            self.shape.flip(square);
            let increase = penalty(self.conditions, self.shape).saturating_sub(before);
            if increase as f32 > -TEMPERATURE * thread.rng.unit().ln() {
                self.shape.flip(square);
            }
        }
        Some(penalty(self.conditions, self.shape))
    }

    /// Pushes an edge beside `square` across it and onwards, until the number of vertices changes.
    fn push_edge(&mut self, mut square: usize, thread: &mut SearchThread) {
        let (steps, direction) = (self.shape.grid().steps(), thread.rng.below(4));
        let (forward, along) = (steps[direction], steps[(direction + 1) % 4]);
        let along = if thread.rng.one_in(2) { along } else { -along };
        let vertices = self.shape.vertices();
        // An edge that cannot line up with another still moves, which may make way for one that can.
        for _ in 0..thread.rng.between(1, self.conditions.size) {
            if !self.shift_edge(square, forward, along) || self.shape.vertices() != vertices {
                return;
            }
            square = square.wrapping_add_signed(forward);
        }
    }

    /// Shifts the edge behind `square` one step `forward`, flipping squares in the order `along`.
    /// If that breaks the shape or raises the penalty, it changes nothing and returns false.
    fn shift_edge(&mut self, mut square: usize, forward: isize, along: isize) -> bool {
        let side = self.shape.is_inside(square);
        let is_on_edge = |shape: &Shape, square: usize| {
            let side_of = |square| shape.grid().inside.get(square).copied();
            side_of(square) == Some(side)
                && side_of(square.wrapping_add_signed(-forward)) == Some(!side)
        };
        if !is_on_edge(self.shape, square) {
            return false;
        }
        while is_on_edge(self.shape, square.wrapping_add_signed(-along)) {
            square = square.wrapping_add_signed(-along);
            self.visits += 1;
        }
        let before = penalty(self.conditions, self.shape);
        self.flipped.clear();
        while is_on_edge(self.shape, square) && self.shape.can_flip(square) {
            self.shape.flip(square);
            self.flipped.push(square);
            square = square.wrapping_add_signed(along);
        }
        self.visits += self.flipped.len();
        let is_kept =
            !is_on_edge(self.shape, square) && penalty(self.conditions, self.shape) <= before;
        if !is_kept {
            self.flipped.iter().rev().for_each(|&square| self.shape.flip(square));
        }
        is_kept
    }
}
