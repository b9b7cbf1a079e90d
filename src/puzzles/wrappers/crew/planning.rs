//! Greedy rules for choosing a worker's next actions.

use super::bfs::Bfs;
use super::grid::{Cell, Grid, Pose};
use crate::puzzles::wrappers::action::Action;
use crate::solve::Budget;

/// The value of wrapping a cell, by its number of unwrapped neighbours. Favouring corners and
/// isolated cells leaves fewer of them to come back for.
const CELL_VALUE: [u32; 5] = [50, 27, 9, 3, 1];
/// Poses are compared up to this many steps beyond the first that wraps anything. One step less
/// makes answers 2.5% longer, and one more gains 2% for 50% more time.
const SLACK: u32 = 2;
/// Added to the steps that a pose costs, so that one nearby cell does not outrank a full row.
const OVERHEAD: u32 = 2;
/// The ways to turn, as anticlockwise quarters and actions, cheapest first.
const TURNS: [(usize, &[Action]); 4] = [
    (0, &[]),
    (1, &[Action::Anticlockwise]),
    (3, &[Action::Clockwise]),
    (2, &[Action::Clockwise; 2]),
];

/// The view that a strategy gets of a worker that needs a plan. At least one cell is unwrapped.
pub(crate) struct Planning<'a> {
    pub(crate) grid: &'a mut Grid,
    pub(crate) pose: Pose,
    /// To be filled, last action first.
    pub(crate) plan: &'a mut Vec<Action>,
    pub(crate) budget: &'a mut Budget,
    pub(super) bfs: &'a mut Bfs,
}

impl Planning<'_> {
    /// Plans a path to the nearby pose with the most value per step, or towards the nearest
    /// unwrapped cell.
    pub(crate) fn head_for_best_pose(&mut self) {
        if !self.approach_work() {
            self.compare_poses();
        }
    }

    /// Plans a path to the nearest unwrapped cell. This is several times faster, and gives worse
    /// answers.
    pub(crate) fn head_for_nearest_cell(&mut self) {
        let (target, _) = self.nearest_unwrapped();
        self.plan.extend(self.bfs.path_back(self.grid, target));
    }

    /// If all unwrapped cells are far away, plans a path to about an arm's length from the nearest,
    /// and returns true.
    pub(crate) fn approach_work(&mut self) -> bool {
        let near = self.pose.arms / 2 + 3;
        let (target, distance) = self.nearest_unwrapped();
        if distance as usize > near {
            self.plan.extend(self.bfs.path_back(self.grid, target).skip(near));
        }
        !self.plan.is_empty()
    }

    fn nearest_unwrapped(&mut self) -> (Cell, u32) {
        let grid = &*self.grid;
        let found =
            self.bfs.nearest(grid, self.pose.cell, u32::MAX, |cell| grid.is_unwrapped(cell));
        found.expect("every unwrapped cell can be reached")
    }

    fn compare_poses(&mut self) {
        let (grid, bfs, from) = (&*self.grid, &mut *self.bfs, self.pose);
        let (mut best_rate, mut best_cell, mut best_turns) = (0.0, from.cell, TURNS[0].1);
        let mut horizon = u32::MAX;
        bfs.start(from.cell);
        while let Some((cell, moves)) = bfs.advance(grid).filter(|&(_, moves)| moves <= horizon) {
            for (quarters, turns) in TURNS {
                let steps = moves + turns.len() as u32;
                if steps > horizon {
                    break;
                }
                let pose = Pose { cell, facing: (from.facing + quarters) % 4, ..from };
                let value: u32 =
                    grid.in_reach(pose).map(|at| CELL_VALUE[grid.unwrapped_neighbours(at)]).sum();
                let rate = value as f32 / (steps + OVERHEAD) as f32;
                if rate > best_rate {
                    (best_rate, best_cell, best_turns) = (rate, cell, turns);
                    horizon = horizon.min(steps + SLACK);
                }
            }
        }
        self.plan.extend(best_turns);
        self.plan.extend(bfs.path_back(grid, best_cell));
    }
}
