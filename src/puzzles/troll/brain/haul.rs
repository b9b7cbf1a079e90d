//! Chooses which block to fetch next, and which step to put it on.
//!
//! Every block that is near enough must be fetched at some time, so the nearest is not the best
//! choice. The best is the one that costs least now compared with what it would cost later.

use super::climbing::{TOP, full_height};
use super::grid::{Cell, Grid};
use super::memory::Memory;
use super::route::{Costs, Goal, Lookahead, Trip};
use super::staircase::Staircase;
use super::supply::Supply;
use crate::puzzles::troll::rules::{BLOCKS_NEEDED, DENSITY, STEPS};
use crate::puzzles::troll::senses::Action;

/// The turns that a block saves for each cell that it is nearer. A round trip takes 2. The higher
/// value sends the troll for far blocks first, and those trips reveal the most.
const ROUND_TRIP: f32 = 2.5;
/// The fraction of an unseen block's saving that is credited to seeing it now and not later.
const EXPLORATION_SHARE: f32 = 0.12;
/// The turns charged for seeking the last block among unseen cells. Earlier ones are charged less,
/// as the search also serves the trips after them.
const SEARCH_TURNS: f32 = 2.0;
/// The turns credited for each step nearer the top, where a block suits most other staircases too.
const TOP_FIRST: f32 = 0.6;
/// One cell out of the way and back is the longest detour that pays.
const LOOKAHEAD: Lookahead = Lookahead { steps: 7, detour: 2.5 };

/// Plans a trip that takes the carried block to the stairs.
pub(super) fn deliver(memory: &Memory, stairs: &Staircase) -> Trip {
    let savings = savings(&stairs.supply(memory));
    Trip::new(memory, drop_points(memory, stairs), view_values(memory, &savings), LOOKAHEAD)
}

/// Plans a trip to a block, or to an unseen cell that may hold one.
pub(super) fn fetch(memory: &Memory, stairs: &Staircase) -> Trip {
    let savings = savings(&stairs.supply(memory));
    let mut given_up = Grid::filled(0.0);
    savings.iter().for_each(|&(cell, saving)| given_up[cell] = saving);
    let way_back = WayBack::new(memory, stairs);
    let price = |cell: Cell| way_back.after_pickup(cell) + given_up[cell];
    let built = 1.0 - stairs.blocks_to_fetch(memory) as f32 / BLOCKS_NEEDED as f32;
    let search = |cell| SEARCH_TURNS * built * DENSITY / memory.hidden_block_probability(cell);
    let blocks = memory.seen().iter().copied().filter(|&cell| memory.height(cell) > 0);
    let goals = (blocks.map(|cell| (cell, 0.0)))
        .chain(memory.frontier().map(|cell| (cell, search(cell))))
        .filter(|(cell, _)| !stairs.steps.contains(cell))
        .map(|(cell, searching)| (cell, searching + price(cell)))
        .filter(|(_, charge)| charge.is_finite());
    Trip::new(memory, goals.collect(), view_values(memory, &savings), LOOKAHEAD)
}

/// The turns that it takes to deliver a block from anywhere.
struct WayBack<'a> {
    memory: &'a Memory,
    drop_points: Vec<Goal>,
    costs: Costs,
}

impl<'a> WayBack<'a> {
    fn new(memory: &'a Memory, stairs: &Staircase) -> Self {
        let drop_points = drop_points(memory, stairs);
        Self { memory, costs: Costs::to(memory, &drop_points), drop_points }
    }

    /// Taking a block lowers its cell, which may have been the way up.
    fn after_pickup(&self, cell: Cell) -> f32 {
        let (cost, height) = (self.costs.at(cell), self.memory.height(cell));
        let leads_on = |next| self.costs.at(next) < cost && self.memory.admits(next, height - 1);
        if height == 0 || cost.is_infinite() || cell.neighbours().into_iter().any(leads_on) {
            return cost;
        }
        let mut lowered = self.memory.clone();
        lowered.here = cell;
        lowered.act(Action::Pickup);
        Costs::to(&lowered, &self.drop_points).at(cell)
    }
}

/// The steps that can take the next block, each charged with the climbing that it leaves.
fn drop_points(memory: &Memory, stairs: &Staircase) -> Vec<Goal> {
    let heights = stairs.heights(memory);
    if heights == std::array::from_fn(full_height) {
        return vec![(stairs.steps[TOP], 0.0)];
    }
    let charge = |step| stairs.climbing.after_drop(&heights, step) - TOP_FIRST * step as f32;
    let points = (0..STEPS).map(|step| (stairs.steps[step], charge(step)));
    points.filter(|(_, charge)| charge.is_finite()).collect()
}

/// For each cell near the stairs, the turns that a block there spares a later trip.
fn savings(supply: &Supply) -> Vec<(Cell, f32)> {
    let saving = |&(cell, distance)| (cell, ROUND_TRIP * supply.advantage(distance));
    supply.cells.iter().map(saving).collect()
}

fn view_values(memory: &Memory, savings: &[(Cell, f32)]) -> Grid<f32> {
    let mut view_values = Grid::filled(0.0);
    for &(cell, saving) in savings {
        view_values[cell] = EXPLORATION_SHARE * memory.hidden_block_probability(cell) * saving;
    }
    view_values
}
