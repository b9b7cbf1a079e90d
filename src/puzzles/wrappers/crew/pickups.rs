//! Sends workers to the clones and arms that are expected to save more steps than the walk costs.

use super::bfs::Bfs;
use super::grid::{Cell, Grid, MAX_ARMS, Pose, arm};
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::map::{Booster, Mine};

const MAX_WORKERS: usize = 64;
/// A clone justifies one step of walking for every this many unwrapped cells per worker.
const CELLS_PER_STEP_TO_CLONE: u32 = 8;
/// The same for an arm, times the arms that the worker has. From 4 to 8 do equally well.
const CELLS_PER_STEP_TO_ARM: u32 = 5;

/// The boosters of one kind that no worker has reserved.
///
/// A worker uses a booster only after visiting its square, or if it was bought. So the stock is
/// never short, even when another worker passes that square first.
struct Supply {
    bought: usize,
    /// Sorted.
    on_map: Vec<Cell>,
}

impl Supply {
    fn new(mine: &Mine, grid: &Grid, wanted: Booster) -> Self {
        let found = mine.boosters.iter().filter(|(booster, _)| *booster == wanted);
        let mut on_map: Vec<_> = found.map(|&(_, square)| grid.cell(square)).collect();
        on_map.sort_unstable();
        Self { bought: mine.supply(wanted) - on_map.len(), on_map }
    }

    /// Reserves the nearest booster within `range`. Returns its cell, and the moves to it in
    /// reverse order.
    fn claim(
        &mut self,
        grid: &Grid,
        bfs: &mut Bfs,
        from: Cell,
        range: u32,
    ) -> Option<(Cell, Vec<Action>)> {
        if self.bought > 0 {
            self.bought -= 1;
            return Some((from, Vec::new()));
        }
        let cell = nearest_of(&self.on_map, grid, bfs, from, range)?;
        self.on_map.retain(|&other| other != cell);
        Some((cell, bfs.path_back(grid, cell).collect()))
    }
}

pub(super) struct Pickups {
    arms: Supply,
    clones: Supply,
    /// Sorted.
    spawn_points: Vec<Cell>,
    /// The number of workers, including those whose spawn is planned.
    workers: usize,
}

impl Pickups {
    pub(super) fn new(mine: &Mine, grid: &Grid) -> Self {
        let mut spawn_points: Vec<_> = mine.spawn_points.iter().map(|&at| grid.cell(at)).collect();
        spawn_points.sort_unstable();
        let supply = |booster| Supply::new(mine, grid, booster);
        Self {
            arms: supply(Booster::Arm),
            clones: supply(Booster::Clone),
            spawn_points,
            workers: 1,
        }
    }

    /// The actions of a worker's next pickup, in reverse order.
    pub(super) fn next(&mut self, grid: &Grid, bfs: &mut Bfs, pose: Pose) -> Option<Vec<Action>> {
        let share = (grid.unwrapped() / self.workers) as u32;
        let pickup = self.clone_pickup(grid, bfs, pose, share);
        pickup.or_else(|| self.arm_pickup(grid, bfs, pose, share))
    }

    fn clone_pickup(
        &mut self,
        grid: &Grid,
        bfs: &mut Bfs,
        pose: Pose,
        share: u32,
    ) -> Option<Vec<Action>> {
        if self.workers == MAX_WORKERS || self.spawn_points.is_empty() {
            return None;
        }
        let range = share / CELLS_PER_STEP_TO_CLONE;
        let (booster, fetch) = self.clones.claim(grid, bfs, pose.cell, range)?;
        let spawn_point = nearest_of(&self.spawn_points, grid, bfs, booster, range)?;
        self.workers += 1;
        let carry = bfs.path_back(grid, spawn_point);
        Some([Action::Clone].into_iter().chain(carry).chain(fetch).collect())
    }

    fn arm_pickup(
        &mut self,
        grid: &Grid,
        bfs: &mut Bfs,
        pose: Pose,
        share: u32,
    ) -> Option<Vec<Action>> {
        let range = share / (CELLS_PER_STEP_TO_ARM * pose.arms as u32);
        if pose.arms == MAX_ARMS || range == 0 {
            return None;
        }
        let (_, mut pickup) = self.arms.claim(grid, bfs, pose.cell, range)?;
        pickup.insert(0, Action::Attach(arm(pose.arms).turned(pose.facing)));
        Some(pickup)
    }
}

fn nearest_of(sorted: &[Cell], grid: &Grid, bfs: &mut Bfs, from: Cell, range: u32) -> Option<Cell> {
    if sorted.is_empty() {
        return None;
    }
    let found = bfs.nearest(grid, from, range, |cell| sorted.binary_search(&cell).is_ok());
    found.map(|(cell, _)| cell)
}
