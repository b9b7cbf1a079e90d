//! Weighted A* with a receding horizon, for tasks that are too large to solve exactly.
//!
//! A worker expands a fixed number of nodes, follows the first half of the path to the best one,
//! and searches again. So memory does not grow with the task. The heuristic counts the unwrapped
//! area and its perimeter, because a ragged area takes longer than a compact one.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::ops::Range;

use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::crew::{Cell, Crew, Grid, Planning, Pose, QUICK_AREA};
use crate::puzzles::wrappers::map::Mine;
use crate::solve::{Ending, SearchThread};

/// The nodes expanded in each stage of successive answers. More than this gains nothing, as
/// what is then left to gain lies in the order of regions.
const EXPANSIONS: [usize; 6] = [16, 32, 64, 128, 256, 512];
/// The heuristic's value for one unwrapped cell, and for one edge of the unwrapped area's
/// perimeter.
const ESTIMATE_PER_UNIT: i32 = 10;
/// What a step costs for each arm, in the same units. A step that wraps a full row lowers the
/// estimate by about twice its cost, so this is the weight of the search.
const COST_PER_ARM: i32 = 5;

const ACTIONS: [Action; 6] = [
    Action::Right,
    Action::Up,
    Action::Left,
    Action::Down,
    Action::Clockwise,
    Action::Anticlockwise,
];

/// Offers one answer for each entry of [`EXPANSIONS`]. If the budget ends partway through one,
/// greedy moves complete it when that is quick.
pub(super) fn improve(mine: &Mine, thread: &mut SearchThread) -> Ending {
    let mut stage = Stage::default();
    for expansions in EXPANSIONS {
        if !thread.budget.spend(0) {
            return Ending::Stopped;
        }
        let is_whole = Crew::build_answer(mine, thread, |mut planning| {
            if !planning.budget.spend(0) {
                planning.head_for_best_pose();
                return planning.grid.unwrapped() <= QUICK_AREA;
            }
            if !planning.approach_work() && !stage.plan(&mut planning, expansions) {
                planning.head_for_best_pose();
            }
            true
        });
        if !is_whole {
            return Ending::Stopped;
        }
    }
    if thread.budget.spend(0) { Ending::GaveUp } else { Ending::Stopped }
}

struct Node {
    parent: usize,
    action: Action,
    pose: Pose,
    steps: i32,
    /// How far the estimate has fallen since the root.
    progress: i32,
    /// A Zobrist hash of the cells wrapped since the root.
    hash: u64,
    /// Its own newly wrapped cells, in [`Stage::cells`].
    cells: Range<usize>,
}

#[derive(Default)]
struct Stage {
    nodes: Vec<Node>,
    cells: Vec<Cell>,
    open: BinaryHeap<(i32, Reverse<usize>)>,
    seen: HashSet<u64>,
    /// The node whose state the grid currently shows.
    shown: usize,
}

impl Stage {
    /// Fills the plan, unless the search wraps nothing.
    fn plan(&mut self, planning: &mut Planning, expansions: usize) -> bool {
        let Planning { grid, pose, plan, budget, .. } = planning;
        self.nodes.clear();
        self.cells.clear();
        self.open.clear();
        self.seen.clear();
        let (action, pose) = (Action::Wait, *pose);
        self.nodes.push(Node {
            parent: 0,
            action,
            pose,
            steps: 0,
            progress: 0,
            hash: 0,
            cells: 0..0,
        });
        self.open.push((0, Reverse(0)));
        let step_cost = COST_PER_ARM * pose.arms as i32;
        for _ in 0..expansions {
            let Some((_, Reverse(node))) = self.open.pop() else { break };
            self.show(grid, node);
            self.expand(grid, node, step_cost);
        }
        self.show(grid, 0);
        budget.spend(expansions as u64);
        // Steps weigh less in the final choice, so that a short path with a high rate does not win.
        let useful = self.nodes.iter().enumerate().filter(|(_, node)| !node.cells.is_empty());
        let Some((mut node, _)) =
            useful.max_by_key(|(_, node)| node.progress - step_cost / 5 * node.steps)
        else {
            return false;
        };
        let keep = self.nodes[node].steps / 2;
        // The part that is followed must wrap something, or a worker could loop for ever.
        while self.nodes[node].steps > keep && self.nodes[self.nodes[node].parent].hash != 0 {
            node = self.nodes[node].parent;
        }
        while node != 0 {
            plan.push(self.nodes[node].action);
            node = self.nodes[node].parent;
        }
        true
    }

    fn expand(&mut self, grid: &mut Grid, parent: usize, step_cost: i32) {
        for action in ACTIONS {
            let Node { pose, steps, mut progress, mut hash, .. } = self.nodes[parent];
            let pose = grid.after(pose, action);
            if !grid.is_open(pose.cell) {
                continue;
            }
            let first = self.cells.len();
            self.cells.extend(grid.in_reach(pose));
            for &cell in &self.cells[first..] {
                let perimeter_lost = 4 - 2 * grid.unwrapped_neighbours(cell) as i32;
                progress += ESTIMATE_PER_UNIT * (1 + perimeter_lost);
                hash ^= hash_of(cell);
                grid.set_temporarily(cell, false);
            }
            self.cells[first..].iter().for_each(|&cell| grid.set_temporarily(cell, true));
            if self.seen.insert(hash ^ hash_of(!(pose.cell * 4 + pose.facing))) {
                let (steps, cells) = (steps + 1, first..self.cells.len());
                self.open.push((progress - step_cost * steps, Reverse(self.nodes.len())));
                self.nodes.push(Node { parent, action, pose, steps, progress, hash, cells });
            } else {
                self.cells.truncate(first);
            }
        }
    }

    /// Updates the grid to the state at `node`.
    fn show(&mut self, grid: &mut Grid, node: usize) {
        // A parent has a lower index than its children, so this finds the lowest common ancestor.
        let (mut old, mut new) = (self.shown, node);
        while old != new {
            if old > new {
                old = self.paint(grid, old, true);
            } else {
                new = self.nodes[new].parent;
            }
        }
        new = node;
        while new != old {
            new = self.paint(grid, new, false);
        }
        self.shown = node;
    }

    /// Marks a node's own cells as unwrapped or wrapped, and returns its parent.
    fn paint(&self, grid: &mut Grid, node: usize, unwrapped: bool) -> usize {
        let Node { parent, cells, .. } = &self.nodes[node];
        self.cells[cells.clone()].iter().for_each(|&cell| grid.set_temporarily(cell, unwrapped));
        *parent
    }
}

/// Hashes a number to 64 bits. A collision only costs the search one node.
fn hash_of(number: usize) -> u64 {
    let relax = (number as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (relax ^ (relax >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
