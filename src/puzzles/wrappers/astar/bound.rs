//! Admissible bounds on the steps that are still needed.

use std::collections::VecDeque;

use super::Allowance;
use super::situation::{Graph, Squares};
use crate::puzzles::wrappers::judge::FIRST_ARMS;
use crate::puzzles::wrappers::map::{Booster, Mine};

/// A table is built only for a graph up to this size.
const MAX_TABLED_SITUATIONS: usize = 20_000;
const MAX_TABLE_BYTES: usize = 8 << 20;
/// Table entries that take one unit of work to fill.
const ENTRIES_PER_UNIT: usize = 16;

pub(super) struct Bound {
    /// No step wraps more squares than this.
    squares_per_step: u32,
    table: Option<Table>,
}

impl Bound {
    /// `units` is the work that a table may take. `None` means that the allowance ran out.
    pub(super) fn new(
        mine: &Mine,
        graph: &mut Graph,
        units: u64,
        allowance: &mut Allowance,
    ) -> Option<Self> {
        let mut explored = 0;
        while explored < graph.len() && graph.len() <= MAX_TABLED_SITUATIONS.min(units as usize / 8)
        {
            graph.explore(explored as u32, allowance)?;
            explored += 1;
        }
        let mut table = None;
        if explored == graph.len() {
            let entries = (units as usize).saturating_mul(ENTRIES_PER_UNIT).min(MAX_TABLE_BYTES);
            // A table over more than a third of the squares costs more than the search it saves.
            let keys = (entries / graph.len()).max(1).ilog2().min(mine.area() as u32 / 3);
            table = Some(Table::new(graph, keys, allowance)?);
        }
        Some(Self { squares_per_step: squares_per_step(mine), table })
    }

    pub(super) fn steps(&self, graph: &Graph, situation: u32, bare: Squares) -> u32 {
        // The rest of a step that has begun is already paid for.
        let paid = 1 - graph.cost(situation);
        let by_count = bare.count_ones().div_ceil(self.squares_per_step).saturating_sub(paid);
        by_count.max(self.table.as_ref().map_or(0, |table| table.steps(situation, bare).into()))
    }
}

/// What a step could wrap if every booster were already in use by every worker.
fn squares_per_step(mine: &Mine) -> u32 {
    let workers = 1 + mine.supply(Booster::Clone);
    let parts = 1 + FIRST_ARMS.len() + mine.supply(Booster::Arm);
    // Wheels wrap on the middle square. Only with clones can the wrap before an action find more.
    let poses = 1 + usize::from(mine.supply(Booster::Wheels) > 0) + usize::from(workers > 1);
    (workers * parts * poses) as u32
}

/// A pattern database: the exact steps to wrap any subset of a few key squares, from any
/// situation. The keys are the lowest bits of [`Squares`].
struct Table {
    /// Subset by subset. A larger number of steps is stored as `u8::MAX`, which is still a bound.
    steps: Vec<u8>,
    situations: usize,
    keys: Squares,
}

impl Table {
    fn new(graph: &Graph, keys: u32, allowance: &mut Allowance) -> Option<Self> {
        let situations = graph.len();
        // The list of steps doubles as it grows.
        allowance.allocate((2 * situations) << keys)?;
        let mut sources = vec![Vec::new(); situations];
        for from in 0..situations as u32 {
            for edge in graph.edges(from) {
                sources[edge.to as usize].push((from as usize, graph.cost(from) as u8));
            }
        }
        let mut table = Self { steps: vec![0; situations], situations, keys: (1 << keys) - 1 };
        // Wrapping leads to smaller subsets, which are filled in by then.
        for subset in 1..=table.keys {
            allowance.spend(1 + (situations / ENTRIES_PER_UNIT) as u64)?;
            let by_wrapping = |from: u32| {
                let edges = graph.edges(from).iter().filter(|edge| edge.wraps & subset != 0);
                let rest = edges.map(|edge| table.steps(edge.to, subset & !edge.wraps)).min();
                rest.map_or(u8::MAX, |rest| rest.saturating_add(graph.cost(from) as u8))
            };
            let mut layer: Vec<_> = (0..situations as u32).map(by_wrapping).collect();
            spread(&mut layer, &sources);
            table.steps.extend(layer);
        }
        Some(table)
    }

    fn steps(&self, situation: u32, bare: Squares) -> u8 {
        self.steps[(bare & self.keys) as usize * self.situations + situation as usize]
    }
}

/// Lowers each situation's steps to those of any that it leads to, plus the cost of getting there.
fn spread(steps: &mut [u8], sources: &[Vec<(usize, u8)>]) {
    let mut pending: VecDeque<_> = (0..steps.len()).filter(|&to| steps[to] < u8::MAX).collect();
    while let Some(to) = pending.pop_front() {
        for &(from, cost) in &sources[to] {
            let through = steps[to].saturating_add(cost);
            if through < steps[from] {
                steps[from] = through;
                pending.push_back(from);
            }
        }
    }
}
