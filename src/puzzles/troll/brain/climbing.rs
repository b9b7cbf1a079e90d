//! A dynamic programming table of the turns spent on a staircase, for each stage of building it.
//!
//! The turns depend only on which steps touch each other, so one table serves all stairs of a
//! shape.

use std::sync::OnceLock;

use super::grid::Cell;
use crate::puzzles::troll::rules::STEPS;

/// The pairs of steps that can touch without following each other.
const SHORTCUTS: [(usize, usize); 4] = [(0, 3), (1, 4), (2, 5), (0, 5)];
/// Step i is 0 to i + 1 high, which makes 2 x 3 x ... x 7 stages.
const STAGES: usize = 5040;
pub(super) const TOP: usize = STEPS - 1;

/// The height of each step, from the foot to the top.
pub(super) type Heights = [u32; STEPS];

pub(super) fn full_height(step: usize) -> u32 {
    step as u32 + 1
}

pub(super) struct Climbing {
    touching: Vec<(usize, usize)>,
    /// By stage; infinite where the stairs cannot be finished.
    remaining: Vec<f32>,
}

impl Climbing {
    pub(super) fn of(steps: &[Cell; STEPS]) -> &'static Climbing {
        const SHAPES: usize = 1 << SHORTCUTS.len();
        static TABLES: [OnceLock<Climbing>; SHAPES] = [const { OnceLock::new() }; SHAPES];
        let touch = |&(low, high): &(usize, usize)| steps[low].neighbours().contains(&steps[high]);
        let shape = SHORTCUTS.iter().fold(0, |shape, pair| 2 * shape + usize::from(touch(pair)));
        TABLES[shape].get_or_init(|| {
            let in_order = (0..TOP).map(|step| (step, step + 1));
            Self::compute(in_order.chain(SHORTCUTS.into_iter().filter(touch)).collect())
        })
    }

    /// The turns still to be walked on stairs of these heights, by a troll that is off them.
    pub(super) fn remaining(&self, heights: &Heights) -> f32 {
        stage_of(heights).map_or(f32::INFINITY, |stage| self.remaining[stage])
    }

    /// The same for a troll that stands on `step` and drops a block there.
    pub(super) fn after_drop(&self, heights: &Heights, step: usize) -> f32 {
        let mut raised = *heights;
        raised[step] += 1;
        match self.remaining(&raised) {
            f32::INFINITY => f32::INFINITY,
            remaining => remaining + self.depths(&raised)[step],
        }
    }

    /// A drop leads to a later stage, so the table is filled backwards from the finished stairs.
    fn compute(touching: Vec<(usize, usize)>) -> Self {
        let mut table = Self { touching, remaining: vec![f32::INFINITY; STAGES] };
        table.remaining[STAGES - 1] = table.depths(&heights_at(STAGES - 1))[TOP];
        for stage in (0..STAGES - 1).rev() {
            let heights = heights_at(stage);
            // If neighbouring steps differ by at most 1, the stairs can be climbed from the foot,
            // even between walls.
            if heights.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1) {
                let depths = table.depths(&heights);
                let trips = (0..STEPS).map(|step| depths[step] + table.after_drop(&heights, step));
                table.remaining[stage] = trips.fold(f32::INFINITY, f32::min);
            }
        }
        table
    }

    /// The turns between each step and the nearest one that is low enough to step off.
    fn depths(&self, heights: &Heights) -> [f32; STEPS] {
        let mut depths = heights.map(|height| if height <= 1 { 0.0 } else { f32::INFINITY });
        loop {
            let before = depths;
            for &(low, high) in &self.touching {
                if heights[low].abs_diff(heights[high]) <= 1 {
                    depths[high] = depths[high].min(depths[low] + 1.0);
                    depths[low] = depths[low].min(depths[high] + 1.0);
                }
            }
            if depths == before {
                return depths;
            }
        }
    }
}

/// Reads the heights as the digits of a number; `None` if a step is too high.
fn stage_of(heights: &Heights) -> Option<usize> {
    (0..STEPS).rev().try_fold(0, |stage, step| {
        let (height, full) = (heights[step] as usize, full_height(step) as usize);
        (height <= full).then(|| stage * (full + 1) + height)
    })
}

fn heights_at(mut stage: usize) -> Heights {
    std::array::from_fn(|step| {
        let base = full_height(step) as usize + 1;
        let height = stage % base;
        stage /= base;
        height as u32
    })
}
