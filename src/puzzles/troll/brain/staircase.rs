//! Chooses the staircase: the path of six cells from the gold that is cheapest to finish.

use super::climbing::{Climbing, Heights, TOP, full_height};
use super::grid::Cell;
use super::memory::Memory;
use super::supply::Supply;
use crate::puzzles::troll::rules::{BLOCKS_NEEDED, STEPS};

/// A candidate is dropped once its estimate is this many turns worse than the best.
const CANDIDATE_MARGIN: f32 = 30.0;
/// The turns charged for each step on an unseen cell, which may be a wall.
const UNSEEN_STEP: f32 = 0.5;
/// A factor on the share of blocks that can be delivered from the side. It is above 1 because the
/// low layers get the blocks that gain most from that.
const SIDE_DELIVERY: f32 = 1.2;
/// The turns charged for each block besides the walk: picking up, dropping and some searching.
const HANDLING: f32 = 2.6;

#[derive(Clone, Copy)]
pub(super) struct Staircase {
    /// From the foot to the top, which touches the gold.
    pub(super) steps: [Cell; STEPS],
    pub(super) climbing: &'static Climbing,
}

impl Staircase {
    pub(super) fn heights(&self, memory: &Memory) -> Heights {
        self.steps.map(|step| memory.height(step))
    }

    /// The blocks that are neither in the stairs nor in the troll's hands.
    pub(super) fn blocks_to_fetch(&self, memory: &Memory) -> u32 {
        let in_place: u32 = self.heights(memory).iter().sum();
        (BLOCKS_NEEDED as u32).saturating_sub(in_place + u32::from(memory.carrying))
    }

    /// The blocks to fetch, by their distance from the foot.
    pub(super) fn supply(&self, memory: &Memory) -> Supply {
        Supply::around(memory, &self.steps[..1], &self.steps, self.blocks_to_fetch(memory))
    }

    /// False once a step has turned out to be a wall.
    pub(super) fn has_no_wall(&self, memory: &Memory) -> bool {
        self.steps.iter().all(|&step| memory.planned_level(step).is_some())
    }

    /// The expected turns to finish; infinite if it cannot be done.
    fn estimate(&self, memory: &Memory) -> f32 {
        let climbing = self.climbing.remaining(&self.heights(memory));
        if climbing.is_infinite() || !self.has_no_wall(memory) {
            return f32::INFINITY;
        }
        let handling = HANDLING * self.blocks_to_fetch(memory) as f32;
        let unseen = self.steps.iter().filter(|&&step| memory.is_unseen(step)).count();
        climbing + 2.0 * self.hauling_distance(memory) + handling + UNSEEN_STEP * unseen as f32
    }

    /// The expected total distance of the blocks. The two lowest layers can be delivered from any
    /// side, and the rest only through the foot.
    fn hauling_distance(&self, memory: &Memory) -> f32 {
        let to_foot = self.supply(memory).total_distance();
        let heights = self.heights(memory);
        let low_gap = |step| full_height(step).min(2).saturating_sub(heights[step]);
        let low_blocks: u32 = (0..STEPS).map(low_gap).sum();
        if low_blocks == 0 {
            return to_foot;
        }
        let needed = self.blocks_to_fetch(memory);
        let to_any_side = Supply::around(memory, &self.steps, &self.steps, needed).total_distance();
        let share = (SIDE_DELIVERY * low_blocks as f32 / needed.max(1) as f32).min(1.0);
        share * to_any_side + (1.0 - share) * to_foot
    }
}

/// The remaining candidate staircases. The choice can change cheaply while they share steps.
#[derive(Default)]
pub(super) struct Candidates(Vec<Staircase>);

impl Candidates {
    /// The best staircase by what is known now, if any can be finished.
    pub(super) fn choose(&mut self, memory: &Memory, gold: Cell) -> Option<Staircase> {
        self.narrow(memory).or_else(|| {
            self.0.clear();
            self.add_paths(memory, &mut vec![gold]);
            self.narrow(memory)
        })
    }

    fn narrow(&mut self, memory: &Memory) -> Option<Staircase> {
        let mut ranked: Vec<(f32, Staircase)> =
            self.0.iter().map(|stairs| (stairs.estimate(memory), *stairs)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let limit = ranked.first()?.0 + CANDIDATE_MARGIN;
        self.0 = ranked.iter().filter(|entry| entry.0 < limit).map(|entry| entry.1).collect();
        self.0.first().copied()
    }

    /// Adds every staircase that continues `path`, which leads down from the gold.
    fn add_paths(&mut self, memory: &Memory, path: &mut Vec<Cell>) {
        if path.len() > STEPS {
            let steps = std::array::from_fn(|step| path[1 + TOP - step]);
            return self.0.push(Staircase { steps, climbing: Climbing::of(&steps) });
        }
        for next in path[path.len() - 1].neighbours() {
            if memory.planned_level(next).is_some() && !path.contains(&next) {
                path.push(next);
                self.add_paths(memory, path);
                path.pop();
            }
        }
    }
}
