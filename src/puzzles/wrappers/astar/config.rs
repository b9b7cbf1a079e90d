//! The graph of a small task's *configurations*: the whole game state except which squares are
//! wrapped.
//!
//! The legal actions never depend on what is wrapped. So the judge computes each transition once,
//! and the search only clears bits. Every action that the rules allow is tried.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::allowance::Allowance;
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::judge::{Changes, Observer, Worker, first_stock, try_turn};
use crate::puzzles::wrappers::map::{Booster, Mine, Point};

/// A set of the mine's open squares.
pub(super) type Squares = u128;

/// The graph's memory cap.
const MAX_CONFIGS: usize = 40_000;
/// The memory for a configuration and its edges.
const BYTES_PER_CONFIG: usize = 1000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Config {
    workers: Vec<Worker>,
    /// Whose turn it is.
    turn: usize,
    /// The workers that were made in this step, and act from the next.
    newcomers: usize,
    changes: Changes,
}

/// One worker's turn.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) action: Action,
    pub(super) wraps: Squares,
    pub(super) to: u32,
}

/// Configurations are numbered in order of discovery, from 0 for the start.
pub(super) struct Graph<'a> {
    mine: &'a Mine,
    /// The bit of each square in the bounding box; none for a wall.
    bits: Vec<Squares>,
    /// Only answers of fewer steps matter.
    limit: u32,
    configs: IndexSet<Config>,
    edges: Vec<Option<Box<[Edge]>>>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(mine: &'a Mine, limit: u32) -> Self {
        let mut bits = vec![0; mine.open.len()];
        for (bit, index) in farthest_point_order(mine).into_iter().enumerate() {
            bits[index] = 1 << bit;
        }
        let changes = Changes { stock: first_stock(mine), ..Changes::default() };
        let start =
            Config { workers: vec![Worker::new(mine.start)], turn: 0, newcomers: 0, changes };
        Self { mine, bits, limit, configs: IndexSet::from([start]), edges: vec![None] }
    }

    /// The squares that are not wrapped as the first step begins.
    pub(super) fn unwrapped_at_start(&self) -> Squares {
        let (_, wraps) = self.play(&self.configs[0], Action::Wait).expect("waiting is allowed");
        self.bits.iter().sum::<Squares>() & !wraps
    }

    pub(super) fn len(&self) -> usize {
        self.configs.len()
    }

    /// Whose turn it is.
    pub(super) fn turn(&self, config: u32) -> usize {
        self.configs[config as usize].turn
    }

    /// The cost of any turn from here: a step is paid for when its first worker acts.
    pub(super) fn cost(&self, config: u32) -> u32 {
        u32::from(self.turn(config) == 0)
    }

    /// The edges from a configuration. The list is empty until [`Graph::explore`] has been called.
    pub(super) fn edges(&self, config: u32) -> &[Edge] {
        self.edges[config as usize].as_deref().unwrap_or_default()
    }

    /// Computes the edges from a configuration. `None` if memory or the allowance runs out.
    pub(super) fn explore(&mut self, number: u32, allowance: &mut Allowance) -> Option<()> {
        if self.edges[number as usize].is_some() {
            return Some(());
        }
        if self.len() > MAX_CONFIGS {
            return None;
        }
        let config = self.configs[number as usize].clone();
        let mut edges = Vec::new();
        for action in self.actions(&config) {
            allowance.spend(1 + self.bits.len() as u64 / 2000)?;
            if let Some((next, wraps)) = self.play(&config, action) {
                edges.push(Edge { action, wraps, to: self.configs.insert_full(next).0 as u32 });
            }
        }
        allowance.allocate((self.len() - self.edges.len()) * BYTES_PER_CONFIG)?;
        self.edges.resize(self.len(), None);
        self.edges[number as usize] = Some(edges.into());
        Some(())
    }

    /// Every action that might be valid, and some that the judge will refuse.
    fn actions(&self, config: &Config) -> Vec<Action> {
        let mut actions = Action::MOVES.to_vec();
        actions.extend([Action::Clockwise, Action::Anticlockwise, Action::Wait]);
        actions.extend([Action::Wheels, Action::Drill, Action::Beacon, Action::Clone]);
        actions.extend(config.changes.beacons.iter().copied().map(Action::Teleport));
        let worker = &config.workers[config.turn];
        let parts = worker.arms.iter().copied().chain([Point::new(0, 0)]);
        let offsets: BTreeSet<_> = parts.flat_map(|at| Point::STEPS.map(|to| at + to)).collect();
        actions.extend(offsets.into_iter().map(Action::Attach));
        let at_hand = |booster: Booster| {
            config.changes.stock[booster as usize] > 0
                || self.mine.boosters.contains(&(booster, worker.position))
        };
        actions.retain(|action| action.booster().is_none_or(at_hand));
        actions
    }

    fn play(&self, config: &Config, action: Action) -> Option<(Config, Squares)> {
        let mut next = config.clone();
        let mut effects = Effects { graph: self, wraps: 0, changes: &mut next.changes };
        let worker = &mut next.workers[config.turn];
        let stock = try_turn(self.mine, &config.changes, worker, action, &mut effects).ok()?;
        let wraps = effects.wraps;
        next.changes.stock = stock;
        // Merges configurations that no answer within the limit can tell apart.
        worker.arms.sort_unstable();
        for timer in [&mut worker.wheels, &mut worker.drill] {
            if *timer > 0 && *timer + 1 >= self.limit {
                *timer = self.limit;
            }
        }
        let position = worker.position;
        if action == Action::Beacon {
            next.changes.beacons.insert(position);
        } else if action == Action::Clone {
            next.workers.push(Worker::new(position));
            next.newcomers += 1;
        }
        next.turn += 1;
        if next.turn + next.newcomers == next.workers.len() {
            (next.turn, next.newcomers) = (0, 0);
        }
        Some((next, wraps))
    }
}

struct Effects<'a> {
    graph: &'a Graph<'a>,
    wraps: Squares,
    changes: &'a mut Changes,
}

impl Observer for Effects<'_> {
    fn wrapped(&mut self, square: Point) {
        self.wraps |= self.graph.mine.index(square).map_or(0, |index| self.graph.bits[index]);
    }

    fn drilled(&mut self, square: Point) {
        self.changes.drilled.insert(square);
    }

    fn collected(&mut self, _booster: Booster, square: Point) {
        self.changes.collected.insert(square);
    }
}

/// The open squares in farthest-point order from the start. The first few are the hardest to wrap
/// together, so they make the best keys for the pattern database.
fn farthest_point_order(mine: &Mine) -> Vec<usize> {
    let open = (0..mine.open.len()).filter(|&index| mine.open[index]);
    let mut distances: Vec<_> = open.map(|at| (mine.square(at).distance(mine.start), at)).collect();
    let mut order = Vec::new();
    while let Some(farthest) = (0..distances.len()).max_by_key(|&place| distances[place]) {
        let (_, chosen) = distances.swap_remove(farthest);
        order.push(chosen);
        for (distance, other) in &mut distances {
            *distance = mine.square(*other).distance(mine.square(chosen)).min(*distance);
        }
    }
    order
}
