//! Exploring: find the gold by looking where it is likeliest.
//!
//! The gold lies in a clearing without walls. So each wall rules out the cells around it, and each
//! open cell makes those around it likelier.

use std::collections::VecDeque;

use super::grid::{Cell, Grid, SPAN};
use super::memory::Memory;
use super::route::{Errand, Goal, Progress, Reach};
use crate::puzzles::troll::rules::DENSITY;
use crate::puzzles::troll::senses::{Action, Direction, Tile};

/// The turns that it is worth to see a cell that surely holds the gold.
const FINDING: f32 = 120.0;
/// The same for a cell in the gold's clearing, where a wall would rule the place out.
const TESTING: f32 = 5.5;
/// How many turns away the troll is drawn by a clearing that surely holds the gold.
const PULL: f32 = 22.0;
/// While searching, almost any short walk is worth weighing.
const REACH: Reach = Reach { steps: 5, detour: 8.0 };

/// The next action of the search; `None` if the gold is nowhere within reach.
pub(super) fn next(memory: &Memory) -> Option<Action> {
    // A block from under foot spares the first trip.
    if !memory.carrying && memory.height(memory.here) == 1 {
        return Some(Action::Pickup);
    }
    match seek_gold(memory).next(memory) {
        Progress::Step(direction) => Some(Action::Go(direction)),
        // A map drawn by hand need not have its gold where the rules would put it.
        Progress::Arrived | Progress::NoWay => survey(memory).map(Action::Go),
    }
}

fn seek_gold(memory: &Memory) -> Errand {
    let candidates = gold_odds(memory);
    let mut insight = Grid::filled(0.0);
    let mut nearby = Grid::filled(0.0);
    for &(cell, odds) in &candidates {
        insight[cell] += FINDING * odds;
        for other in cell.clearing().filter(|&other| memory.is_unseen(other)) {
            insight[other] += TESTING * odds;
            nearby[other] += odds;
        }
    }
    let goals: Vec<Goal> =
        candidates.iter().map(|&(cell, _)| (cell, -PULL * nearby[cell])).collect();
    Errand::new(memory, goals, insight, REACH)
}

/// The unseen cells that can hold the gold, with odds that add up to 1.
fn gold_odds(memory: &Memory) -> Vec<(Cell, f32)> {
    let mut evidence = Grid::filled(1.0);
    for &seen in memory.seen() {
        let is_wall = memory.tile(seen) == Some(Tile::Wall);
        let factor = if is_wall { 0.0 } else { 1.0 / (1.0 - DENSITY) };
        seen.clearing().for_each(|cell| evidence[cell] *= factor);
    }
    let [columns, rows] = memory.lines_fit_for_gold();
    let mut odds: Vec<(Cell, f32)> = (0..SPAN)
        .flat_map(|y| (0..SPAN).map(move |x| (Cell::at(x, y), columns[x] * rows[y])))
        .map(|(cell, prior)| (cell, prior * evidence[cell]))
        .filter(|&(cell, odds)| odds > 0.0 && memory.is_unseen(cell) && memory.admits(cell, 0))
        .collect();
    let total: f32 = odds.iter().map(|(_, odds)| odds).sum();
    odds.iter_mut().for_each(|(_, odds)| *odds /= total);
    odds
}

/// A step towards the nearest unseen cell, whatever the odds; `None` once all in reach is seen.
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
