//! Walks to the cheapest of several goals, preferring paths that reveal useful cells.

use std::collections::VecDeque;

use super::grid::{Cell, Grid};
use super::memory::Memory;
use crate::puzzles::troll::senses::Direction;

/// The extra turns charged for entering an unseen cell, which may be a wall.
const UNSEEN_PENALTY: f32 = 0.4;
/// The discount per step on the value of seeing a cell.
const DISCOUNT: f32 = 0.95;

/// A place where a walk may end, and the turns charged for ending it there.
pub(super) type Goal = (Cell, f32);

/// The turns from each cell to its best goal, that goal's charge included.
pub(super) struct Costs(Grid<f32>);

impl Costs {
    pub(super) fn to(memory: &Memory, goals: &[Goal]) -> Self {
        let mut costs = Grid::filled(f32::INFINITY);
        let mut goals = goals.to_vec();
        goals.sort_by(|a, b| a.1.total_cmp(&b.1));
        goals.iter().rev().for_each(|&(cell, charge)| costs[cell] = charge);
        // Steps cost nearly the same, so a plain queue seldom sees a cell twice.
        let mut pending: VecDeque<Cell> = goals.iter().map(|goal| goal.0).collect();
        while let Some(cell) = pending.pop_front() {
            let cost = costs[cell] + step_cost(memory, cell);
            let level = memory.height(cell);
            for next in cell.neighbours() {
                if cost < costs[next] && memory.admits(next, level) {
                    costs[next] = cost;
                    pending.push_back(next);
                }
            }
        }
        Self(costs)
    }

    pub(super) fn at(&self, cell: Cell) -> f32 {
        self.0[cell]
    }
}

fn step_cost(memory: &Memory, onto: Cell) -> f32 {
    if memory.is_unseen(onto) { 1.0 + UNSEEN_PENALTY } else { 1.0 }
}

/// The limits of the lookahead in [`Trip::next`].
#[derive(Clone, Copy)]
pub(super) struct Lookahead {
    pub(super) steps: usize,
    /// The most turns that a walk may add to the shortest one.
    pub(super) detour: f32,
}

pub(super) enum Progress {
    Step(Direction),
    Arrived,
    NoWay,
}

/// Goals to walk to, and the value of seeing cells on the way. It is valid until the memory
/// changes.
pub(super) struct Trip {
    goals: Vec<Goal>,
    costs: Costs,
    /// The turns that seeing each unseen cell is expected to save.
    view_values: Grid<f32>,
    lookahead: Lookahead,
}

impl Trip {
    pub(super) fn new(
        memory: &Memory,
        goals: Vec<Goal>,
        view_values: Grid<f32>,
        lookahead: Lookahead,
    ) -> Self {
        Self { costs: Costs::to(memory, &goals), goals, view_values, lookahead }
    }

    /// Chooses the next step by trying every short walk. The rest of the best walk is still
    /// available in the next turn, and is then a step cheaper, so the troll cannot loop.
    pub(super) fn next(&mut self, memory: &Memory) -> Progress {
        let here = memory.here;
        let limit = self.costs.at(here) + self.lookahead.detour;
        if limit == f32::INFINITY {
            return Progress::NoWay;
        }
        let staying = self.goals.iter().find(|goal| goal.0 == here);
        let staying = staying.map_or(f32::INFINITY, |goal| goal.1);
        match self.best_walk(memory, here, self.lookahead.steps, limit, 1.0) {
            Some((direction, cost)) if cost < staying => Progress::Step(direction),
            _ => Progress::Arrived,
        }
    }

    /// The first step and the net cost of the best walk of 1 to `steps` steps within `limit`.
    fn best_walk(
        &mut self,
        memory: &Memory,
        from: Cell,
        steps: usize,
        limit: f32,
        weight: f32,
    ) -> Option<(Direction, f32)> {
        let mut best: Option<(Direction, f32)> = None;
        for direction in Direction::ALL {
            let cell = from.towards(direction);
            let step = step_cost(memory, cell);
            let mut onward = self.costs.at(cell);
            if step + onward > limit || !memory.admits(cell, memory.height(from)) {
                continue;
            }
            // The values of the cells that this step reveals are zeroed during the recursion, so
            // they count once.
            let shown =
                cell.neighbours().map(|next| (next, std::mem::take(&mut self.view_values[next])));
            if steps > 1 {
                let rest = self.best_walk(memory, cell, steps - 1, limit - step, weight * DISCOUNT);
                onward = rest.map_or(onward, |(_, cost)| cost.min(onward));
            }
            let mut cost = step + onward;
            for (next, value) in shown {
                self.view_values[next] = value;
                cost -= weight * value;
            }
            if best.is_none_or(|(_, least)| cost < least) {
                best = Some((direction, cost));
            }
        }
        best
    }
}
