//! Finds the gold by a Bayesian search.
//!
//! The gold lies in a clearing without walls. So each wall rules out the cells around it, and each
//! open cell makes those around it more probable.

use std::collections::VecDeque;

use super::grid::{Cell, Grid, SPAN};
use super::memory::Memory;
use super::route::{Goal, Lookahead, Progress, Trip};
use crate::puzzles::troll::rules::DENSITY;
use crate::puzzles::troll::senses::{Action, Direction, Tile};

/// The value, in turns, of seeing a cell that certainly holds the gold.
const GOLD_VIEW_VALUE: f32 = 120.0;
/// The same for a cell in the gold's clearing, where a wall would rule the place out.
const CLEARING_VIEW_VALUE: f32 = 5.5;
/// The bonus, in turns, for a goal in a clearing that certainly holds the gold.
const GOAL_BONUS: f32 = 22.0;
/// During the search for the gold, almost any short walk is worth evaluating.
const LOOKAHEAD: Lookahead = Lookahead { steps: 5, detour: 8.0 };

/// The next action of the search; `None` if the gold is nowhere within reach.
pub(super) fn next(memory: &Memory) -> Option<Action> {
    // Picking up a block on the way saves the first trip.
    if !memory.carrying && memory.height(memory.here) == 1 {
        return Some(Action::Pickup);
    }
    match seek_gold(memory).next(memory) {
        Progress::Step(direction) => Some(Action::Go(direction)),
        // A map drawn by hand need not have its gold where the rules would put it.
        Progress::Arrived | Progress::NoWay => survey(memory).map(Action::Go),
    }
}

fn seek_gold(memory: &Memory) -> Trip {
    let candidates = gold_probabilities(memory);
    let mut view_values = Grid::filled(0.0);
    let mut nearby = Grid::filled(0.0);
    for &(cell, probability) in &candidates {
        view_values[cell] += GOLD_VIEW_VALUE * probability;
        for other in cell.clearing().filter(|&other| memory.is_unseen(other)) {
            view_values[other] += CLEARING_VIEW_VALUE * probability;
            nearby[other] += probability;
        }
    }
    let goals: Vec<Goal> =
        candidates.iter().map(|&(cell, _)| (cell, -GOAL_BONUS * nearby[cell])).collect();
    Trip::new(memory, goals, view_values, LOOKAHEAD)
}

/// The unseen cells that can hold the gold, with probabilities that add up to 1.
fn gold_probabilities(memory: &Memory) -> Vec<(Cell, f32)> {
    let mut evidence = Grid::filled(1.0);
    for &seen in memory.seen() {
        let is_wall = memory.tile(seen) == Some(Tile::Wall);
        let factor = if is_wall { 0.0 } else { 1.0 / (1.0 - DENSITY) };
        seen.clearing().for_each(|cell| evidence[cell] *= factor);
    }
    let [columns, rows] = memory.lines_fit_for_gold();
    let mut probability: Vec<(Cell, f32)> = (0..SPAN)
        .flat_map(|y| (0..SPAN).map(move |x| (Cell::at(x, y), columns[x] * rows[y])))
        .map(|(cell, prior)| (cell, prior * evidence[cell]))
        .filter(|&(cell, probability)| {
            probability > 0.0 && memory.is_unseen(cell) && memory.admits(cell, 0)
        })
        .collect();
    let total: f32 = probability.iter().map(|(_, probability)| probability).sum();
    probability.iter_mut().for_each(|(_, probability)| *probability /= total);
    probability
}

/// A step towards the nearest unseen cell. `None` once every reachable cell has been seen.
pub(super) fn survey(memory: &Memory) -> Option<Direction> {
    let mut queued = Grid::filled(false);
    let mut queue = VecDeque::from([(memory.here, None)]);
    while let Some((cell, first_step)) = queue.pop_front() {
        for direction in Direction::ALL {
            let next = cell.towards(direction);
            if memory.is_unseen(next) {
                return first_step;
            }
            if memory.admits(next, memory.height(cell)) && !queued[next] {
                queued[next] = true;
                queue.push_back((next, first_step.or(Some(direction))));
            }
        }
    }
    None
}
