//! The greedy ways to choose what a worker wraps next.

use super::floor::{Cell, Floor, Pose};
use super::wave::Wave;
use crate::puzzles::wrappers::action::Action;
use crate::solve::Budget;

/// What wrapping a cell is worth, by its number of bare neighbours. Favouring corners and scraps
/// leaves fewer of them to come back for.
const WORTH: [u32; 5] = [50, 27, 9, 3, 1];
/// Poses are weighed up to this many steps past the first that wraps anything. One step less
/// makes answers 2.5% longer; one more gains 2% for half as much time again.
const SLACK: u32 = 2;
/// Added to the steps that a pose costs, so that a near crumb does not outweigh a full row.
const OVERHEAD: u32 = 2;
/// The ways to turn, as anticlockwise quarters and actions, cheapest first.
const TURNS: [(usize, &[Action]); 4] = [
    (0, &[]),
    (1, &[Action::Anticlockwise]),
    (3, &[Action::Clockwise]),
    (2, &[Action::Clockwise; 2]),
];

/// A worker that needs a plan, in a mine with at least one bare cell.
pub(crate) struct Planning<'a> {
    pub(crate) floor: &'a mut Floor,
    pub(crate) pose: Pose,
    /// To be filled, last action first.
    pub(crate) plan: &'a mut Vec<Action>,
    pub(crate) budget: &'a mut Budget,
    pub(super) wave: &'a mut Wave,
}

impl Planning<'_> {
    /// Plans the way to the nearby pose with the most worth per step, or towards the nearest work.
    pub(crate) fn head_for_best_pose(&mut self) {
        if !self.approach_work() {
            self.weigh_poses();
        }
    }

    /// Plans the way onto the nearest bare cell: several times quicker to find, and a worse choice.
    pub(crate) fn head_for_nearest_cell(&mut self) {
        let (target, _) = self.nearest_bare();
        self.plan.extend(self.wave.path_back(self.floor, target));
    }

    /// If all work is far off, plans a walk to about an arm's length from it and returns true.
    pub(crate) fn approach_work(&mut self) -> bool {
        let near = self.pose.arms / 2 + 3;
        let (target, distance) = self.nearest_bare();
        if distance as usize > near {
            self.plan.extend(self.wave.path_back(self.floor, target).skip(near));
        }
        !self.plan.is_empty()
    }

    fn nearest_bare(&mut self) -> (Cell, u32) {
        let floor = &*self.floor;
        let found = self.wave.nearest(floor, self.pose.cell, u32::MAX, |cell| floor.is_bare(cell));
        found.expect("every bare cell can be reached")
    }

    fn weigh_poses(&mut self) {
        let (floor, wave, from) = (&*self.floor, &mut *self.wave, self.pose);
        let (mut best_rate, mut best_cell, mut best_turns) = (0.0, from.cell, TURNS[0].1);
        let mut horizon = u32::MAX;
        wave.start(from.cell);
        while let Some((cell, moves)) = wave.advance(floor).filter(|&(_, moves)| moves <= horizon) {
            for (quarters, turns) in TURNS {
                let steps = moves + turns.len() as u32;
                if steps > horizon {
                    break;
                }
                let pose = Pose { cell, facing: (from.facing + quarters) % 4, ..from };
                let worth: u32 = floor.in_reach(pose).map(|at| WORTH[floor.bare_sides(at)]).sum();
                let rate = worth as f32 / (steps + OVERHEAD) as f32;
                if rate > best_rate {
                    (best_rate, best_cell, best_turns) = (rate, cell, turns);
                    horizon = horizon.min(steps + SLACK);
                }
            }
        }
        self.plan.extend(best_turns);
        self.plan.extend(wave.path_back(floor, best_cell));
    }
}
