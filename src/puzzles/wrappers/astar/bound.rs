//! Admissible heuristics: lower bounds on the steps that are still needed.

use std::collections::VecDeque;

use super::allowance::Allowance;
use super::config::{Graph, Squares};
use crate::puzzles::wrappers::judge::FIRST_ARMS;
use crate::puzzles::wrappers::map::{Booster, Mine};

/// A table is built only for a graph up to this size.
const MAX_TABLED_CONFIGS: usize = 20_000;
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
        while explored < graph.len() && graph.len() <= MAX_TABLED_CONFIGS.min(units as usize / 8) {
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

    pub(super) fn steps(&self, graph: &Graph, config: u32, unwrapped: Squares) -> u32 {
        // The rest of a step that has begun is already paid for.
        let paid = 1 - graph.cost(config);
        let by_count = unwrapped.count_ones().div_ceil(self.squares_per_step).saturating_sub(paid);
        by_count.max(self.table.as_ref().map_or(0, |table| table.steps(config, unwrapped).into()))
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
/// configuration. The keys are the lowest bits of [`Squares`].
struct Table {
    /// Indexed by subset, then by configuration. Larger values are stored as `u8::MAX`, which is
    /// still a lower bound.
    steps: Vec<u8>,
    configs: usize,
    keys: Squares,
}

impl Table {
    fn new(graph: &Graph, keys: u32, allowance: &mut Allowance) -> Option<Self> {
        let configs = graph.len();
        // The list of steps doubles as it grows.
        allowance.allocate((2 * configs) << keys)?;
        let mut sources = vec![Vec::new(); configs];
        for from in 0..configs as u32 {
            for edge in graph.edges(from) {
                sources[edge.to as usize].push((from as usize, graph.cost(from) as u8));
            }
        }
        let mut table = Self { steps: vec![0; configs], configs, keys: (1 << keys) - 1 };
        // Wrapping leads to smaller subsets, which are filled in by then.
        for subset in 1..=table.keys {
            allowance.spend(1 + (configs / ENTRIES_PER_UNIT) as u64)?;
            let by_wrapping = |from: u32| {
                let edges = graph.edges(from).iter().filter(|edge| edge.wraps & subset != 0);
                let rest = edges.map(|edge| table.steps(edge.to, subset & !edge.wraps)).min();
                rest.map_or(u8::MAX, |rest| rest.saturating_add(graph.cost(from) as u8))
            };
            let mut layer: Vec<_> = (0..configs as u32).map(by_wrapping).collect();
            relax(&mut layer, &sources);
            table.steps.extend(layer);
        }
        Some(table)
    }

    fn steps(&self, config: u32, unwrapped: Squares) -> u8 {
        self.steps[(unwrapped & self.keys) as usize * self.configs + config as usize]
    }
}

/// Relaxes the edges backwards until each configuration has its shortest distance.
fn relax(steps: &mut [u8], sources: &[Vec<(usize, u8)>]) {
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
