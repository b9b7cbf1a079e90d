//! The graph of all that can happen in a small task, apart from which squares are wrapped.
//!
//! What a worker may do never depends on what is wrapped, so each turn is worked out once, by the
//! judge, and the search only clears bits. Every action of the rules is tried.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Allowance;
use crate::puzzles::wrappers::action::Action;
use crate::puzzles::wrappers::judge::{Changes, Observer, Worker, first_stock, try_turn};
use crate::puzzles::wrappers::map::{Booster, Mine, Point};

/// A set of the mine's open squares.
pub(super) type Squares = u128;

/// The graph's memory cap.
const MAX_SITUATIONS: usize = 40_000;
/// With its edges.
const BYTES_PER_SITUATION: usize = 1000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Situation {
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

/// Situations are numbered as they are found, from 0 for the start.
pub(super) struct Graph<'a> {
    mine: &'a Mine,
    /// The bit of each square in the bounding box; none for a wall.
    bits: Vec<Squares>,
    /// Only answers of fewer steps matter.
    limit: u32,
    situations: IndexSet<Situation>,
    edges: Vec<Option<Box<[Edge]>>>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(mine: &'a Mine, limit: u32) -> Self {
        let mut bits = vec![0; mine.open.len()];
        for (bit, index) in spread_out(mine).into_iter().enumerate() {
            bits[index] = 1 << bit;
        }
        let changes = Changes { stock: first_stock(mine), ..Changes::default() };
        let start =
            Situation { workers: vec![Worker::new(mine.start)], turn: 0, newcomers: 0, changes };
        Self { mine, bits, limit, situations: IndexSet::from([start]), edges: vec![None] }
    }

    /// The squares that are not wrapped as the first step begins.
    pub(super) fn bare_at_start(&self) -> Squares {
        let (_, wraps) = self.play(&self.situations[0], Action::Wait).expect("waiting is allowed");
        self.bits.iter().sum::<Squares>() & !wraps
    }

    pub(super) fn len(&self) -> usize {
        self.situations.len()
    }

    /// Whose turn it is.
    pub(super) fn turn(&self, situation: u32) -> usize {
        self.situations[situation as usize].turn
    }

    /// The cost of any turn from here: a step is paid for when its first worker acts.
    pub(super) fn cost(&self, situation: u32) -> u32 {
        u32::from(self.turn(situation) == 0)
    }

    /// The turns from a situation; none until it is explored.
    pub(super) fn edges(&self, situation: u32) -> &[Edge] {
        self.edges[situation as usize].as_deref().unwrap_or_default()
    }

    /// Works out the turns from a situation, unless memory or the allowance has run out.
    pub(super) fn explore(&mut self, number: u32, allowance: &mut Allowance) -> Option<()> {
        if self.edges[number as usize].is_some() {
            return Some(());
        }
        if self.len() > MAX_SITUATIONS {
            return None;
        }
        let situation = self.situations[number as usize].clone();
        let mut edges = Vec::new();
        for action in self.actions(&situation) {
            allowance.spend(1 + self.bits.len() as u64 / 2000)?;
            if let Some((next, wraps)) = self.play(&situation, action) {
                edges.push(Edge { action, wraps, to: self.situations.insert_full(next).0 as u32 });
            }
        }
        allowance.allocate((self.len() - self.edges.len()) * BYTES_PER_SITUATION)?;
        self.edges.resize(self.len(), None);
        self.edges[number as usize] = Some(edges.into());
        Some(())
    }

    /// Every action that might be valid, and some that the judge will refuse.
    fn actions(&self, situation: &Situation) -> Vec<Action> {
        let mut actions = Action::MOVES.to_vec();
        actions.extend([Action::Clockwise, Action::Anticlockwise, Action::Wait]);
        actions.extend([Action::Wheels, Action::Drill, Action::Beacon, Action::Clone]);
        actions.extend(situation.changes.beacons.iter().copied().map(Action::Teleport));
        let worker = &situation.workers[situation.turn];
        let parts = worker.arms.iter().copied().chain([Point::new(0, 0)]);
        let offsets: BTreeSet<_> = parts.flat_map(|at| Point::STEPS.map(|to| at + to)).collect();
        actions.extend(offsets.into_iter().map(Action::Attach));
        let at_hand = |booster: Booster| {
            situation.changes.stock[booster as usize] > 0
                || self.mine.boosters.contains(&(booster, worker.position))
        };
        actions.retain(|action| action.booster().is_none_or(at_hand));
        actions
    }

    fn play(&self, situation: &Situation, action: Action) -> Option<(Situation, Squares)> {
        let mut next = situation.clone();
        let mut effects = Effects { graph: self, wraps: 0, changes: &mut next.changes };
        let worker = &mut next.workers[situation.turn];
        let stock = try_turn(self.mine, &situation.changes, worker, action, &mut effects).ok()?;
        let wraps = effects.wraps;
        next.changes.stock = stock;
        // Situations that no short answer can tell apart are made equal.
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

/// The open squares, each as far as can be from the start and from those before it. The first
/// few are the hardest to wrap together, which makes them the ones to build a bound on.
fn spread_out(mine: &Mine) -> Vec<usize> {
    let open = (0..mine.open.len()).filter(|&index| mine.open[index]);
    let mut gaps: Vec<_> = open.map(|at| (mine.square(at).distance(mine.start), at)).collect();
    let mut order = Vec::new();
    while let Some(farthest) = (0..gaps.len()).max_by_key(|&place| gaps[place]) {
        let (_, chosen) = gaps.swap_remove(farthest);
        order.push(chosen);
        for (gap, other) in &mut gaps {
            *gap = mine.square(*other).distance(mine.square(chosen)).min(*gap);
        }
    }
    order
}
