//! Weighted A* for tasks that are too big to prove.
//!
//! A worker searches from where it stands until it has expanded a fixed number of nodes, takes
//! the first part of the way to the most promising one, and searches again. So memory does not
//! grow with the task. The estimate of what is left counts the bare area and its perimeter,
//! since a ragged area takes longer than a compact one.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::ops::Range;

use crate::puzzles::wrappers::Mine;
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::crew::{Cell, Crew, Floor, Planning, Pose, QUICK_AREA};
use crate::solve::{Ending, SearchThread};

/// The nodes expanded in each stage of successive answers. More than this gains nothing, as
/// what is then left to gain lies in the order of regions.
const EXPANSIONS: [usize; 6] = [16, 32, 64, 128, 256, 512];
/// What one bare cell, and one edge of the bare area's perimeter, add to the estimate.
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
        let is_whole = Crew::work(mine, thread, |mut planning| {
            if !planning.budget.spend(0) {
                planning.head_for_best_pose();
                return planning.floor.bare() <= QUICK_AREA;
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
    /// A digest of all cells wrapped since the root, whatever their order.
    digest: u64,
    /// Its own newly wrapped cells, in [`Stage::cells`].
    cells: Range<usize>,
}

#[derive(Default)]
struct Stage {
    nodes: Vec<Node>,
    cells: Vec<Cell>,
    open: BinaryHeap<(i32, Reverse<usize>)>,
    seen: HashSet<u64>,
    /// The node whose cells, and whose ancestors' cells, the floor shows as wrapped.
    shown: usize,
}

impl Stage {
    /// Fills the plan, unless the search wraps nothing.
    fn plan(&mut self, planning: &mut Planning, expansions: usize) -> bool {
        let Planning { floor, pose, plan, budget, .. } = planning;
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
            digest: 0,
            cells: 0..0,
        });
        self.open.push((0, Reverse(0)));
        let step_cost = COST_PER_ARM * pose.arms as i32;
        for _ in 0..expansions {
            let Some((_, Reverse(node))) = self.open.pop() else { break };
            self.show(floor, node);
            self.expand(floor, node, step_cost);
        }
        self.show(floor, 0);
        budget.spend(expansions as u64);
        // Steps count for less in the final choice, so that a short lucky dash does not win.
        let useful = self.nodes.iter().enumerate().filter(|(_, node)| !node.cells.is_empty());
        let Some((mut node, _)) =
            useful.max_by_key(|(_, node)| node.progress - step_cost / 5 * node.steps)
        else {
            return false;
        };
        let keep = self.nodes[node].steps / 2;
        // The part that is taken must wrap something, or a worker could pace for ever.
        while self.nodes[node].steps > keep && self.nodes[self.nodes[node].parent].digest != 0 {
            node = self.nodes[node].parent;
        }
        while node != 0 {
            plan.push(self.nodes[node].action);
            node = self.nodes[node].parent;
        }
        true
    }

    fn expand(&mut self, floor: &mut Floor, parent: usize, step_cost: i32) {
        for action in ACTIONS {
            let Node { pose, steps, mut progress, mut digest, .. } = self.nodes[parent];
            let pose = floor.after(pose, action);
            if !floor.is_open(pose.cell) {
                continue;
            }
            let first = self.cells.len();
            self.cells.extend(floor.in_reach(pose));
            for &cell in &self.cells[first..] {
                let perimeter_lost = 4 - 2 * floor.bare_sides(cell) as i32;
                progress += ESTIMATE_PER_UNIT * (1 + perimeter_lost);
                digest ^= scramble(cell);
                floor.pretend(cell, false);
            }
            self.cells[first..].iter().for_each(|&cell| floor.pretend(cell, true));
            if self.seen.insert(digest ^ scramble(!(pose.cell * 4 + pose.facing))) {
                let (steps, cells) = (steps + 1, first..self.cells.len());
                self.open.push((progress - step_cost * steps, Reverse(self.nodes.len())));
                self.nodes.push(Node { parent, action, pose, steps, progress, digest, cells });
            } else {
                self.cells.truncate(first);
            }
        }
    }

    /// Makes the floor look as it does at `node`.
    fn show(&mut self, floor: &mut Floor, node: usize) {
        // A parent is older than its children, so stepping back the newer one finds where they meet.
        let (mut old, mut new) = (self.shown, node);
        while old != new {
            if old > new {
                old = self.paint(floor, old, true);
            } else {
                new = self.nodes[new].parent;
            }
        }
        new = node;
        while new != old {
            new = self.paint(floor, new, false);
        }
        self.shown = node;
    }

    /// Lays a node's own cells bare or wraps them, and returns its parent.
    fn paint(&self, floor: &mut Floor, node: usize, bare: bool) -> usize {
        let Node { parent, cells, .. } = &self.nodes[node];
        self.cells[cells.clone()].iter().for_each(|&cell| floor.pretend(cell, bare));
        *parent
    }
}

/// Spreads a number over 64 bits. A clash of digests only costs the search one node.
fn scramble(number: usize) -> u64 {
    let spread = (number as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (spread ^ (spread >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
