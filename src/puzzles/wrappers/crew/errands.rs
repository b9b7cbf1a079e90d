//! Sends workers for the clones and arms that will save more steps than the walk costs.

use super::floor::{Cell, Floor, MAX_ARMS, Pose, arm};
use super::wave::Wave;
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::map::{Booster, Mine};

const MAX_WORKERS: usize = 64;
/// A clone is worth one step of walking for every so many bare cells in a worker's share.
const CELLS_PER_STEP_TO_CLONE: u32 = 8;
/// The same for an arm, times the arms that the worker has. From 4 to 8 do equally well.
const CELLS_PER_STEP_TO_ARM: u32 = 5;

/// The boosters of one kind that no worker has laid claim to.
///
/// A worker uses a booster only after standing on its square, or if it was bought. So the stock
/// is never short, even when another worker happens to pass there first.
struct Supply {
    bought: usize,
    /// Sorted.
    on_map: Vec<Cell>,
}

impl Supply {
    fn new(mine: &Mine, floor: &Floor, wanted: Booster) -> Self {
        let found = mine.boosters.iter().filter(|(booster, _)| *booster == wanted);
        let mut on_map: Vec<_> = found.map(|&(_, square)| floor.cell(square)).collect();
        on_map.sort_unstable();
        Self { bought: mine.supply(wanted) - on_map.len(), on_map }
    }

    /// Claims the nearest within `range`: where the walk to it ends, and the moves, last first.
    fn claim(
        &mut self,
        floor: &Floor,
        wave: &mut Wave,
        from: Cell,
        range: u32,
    ) -> Option<(Cell, Vec<Action>)> {
        if self.bought > 0 {
            self.bought -= 1;
            return Some((from, Vec::new()));
        }
        let cell = nearest_of(&self.on_map, floor, wave, from, range)?;
        self.on_map.retain(|&other| other != cell);
        Some((cell, wave.path_back(floor, cell).collect()))
    }
}

pub(super) struct Errands {
    arms: Supply,
    clones: Supply,
    /// Sorted.
    spawn_points: Vec<Cell>,
    /// The workers that exist or are on their way to being made.
    workers: usize,
}

impl Errands {
    pub(super) fn new(mine: &Mine, floor: &Floor) -> Self {
        let mut spawn_points: Vec<_> = mine.spawn_points.iter().map(|&at| floor.cell(at)).collect();
        spawn_points.sort_unstable();
        let supply = |booster| Supply::new(mine, floor, booster);
        Self {
            arms: supply(Booster::Arm),
            clones: supply(Booster::Clone),
            spawn_points,
            workers: 1,
        }
    }

    /// The actions of the next errand for a worker, last first.
    pub(super) fn next(
        &mut self,
        floor: &Floor,
        wave: &mut Wave,
        pose: Pose,
    ) -> Option<Vec<Action>> {
        let share = (floor.bare() / self.workers) as u32;
        let errand = self.clone_errand(floor, wave, pose, share);
        errand.or_else(|| self.arm_errand(floor, wave, pose, share))
    }

    fn clone_errand(
        &mut self,
        floor: &Floor,
        wave: &mut Wave,
        pose: Pose,
        share: u32,
    ) -> Option<Vec<Action>> {
        if self.workers == MAX_WORKERS || self.spawn_points.is_empty() {
            return None;
        }
        let range = share / CELLS_PER_STEP_TO_CLONE;
        let (booster, fetch) = self.clones.claim(floor, wave, pose.cell, range)?;
        let spawn_point = nearest_of(&self.spawn_points, floor, wave, booster, range)?;
        self.workers += 1;
        let carry = wave.path_back(floor, spawn_point);
        Some([Action::Clone].into_iter().chain(carry).chain(fetch).collect())
    }

    fn arm_errand(
        &mut self,
        floor: &Floor,
        wave: &mut Wave,
        pose: Pose,
        share: u32,
    ) -> Option<Vec<Action>> {
        let range = share / (CELLS_PER_STEP_TO_ARM * pose.arms as u32);
        if pose.arms == MAX_ARMS || range == 0 {
            return None;
        }
        let (_, mut errand) = self.arms.claim(floor, wave, pose.cell, range)?;
        errand.insert(0, Action::Attach(arm(pose.arms).turned(pose.facing)));
        Some(errand)
    }
}

fn nearest_of(
    sorted: &[Cell],
    floor: &Floor,
    wave: &mut Wave,
    from: Cell,
    range: u32,
) -> Option<Cell> {
    if sorted.is_empty() {
        return None;
    }
    let found = wave.nearest(floor, from, range, |cell| sorted.binary_search(&cell).is_ok());
    found.map(|(cell, _)| cell)
}
