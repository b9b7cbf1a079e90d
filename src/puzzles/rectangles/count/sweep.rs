//! Counts by frontier dynamic programming (a transfer-matrix method): it sweeps across a part, and
//! merges the partial tilings that cover the same frontier cells.
//!
//! This suits boards with very many tilings. The cost depends strongly and unpredictably on the
//! direction, so all directions run in turn. Each runs until its layer passes a size limit, which
//! then doubles.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::rc::Rc;

use num_bigint::BigUint;

use super::cover::Cover;
use super::layer::{Halt, Layer, first_layer};
use super::memory::{Quota, SweepMemory};
use super::order::{DIRECTIONS, SweepOrder};
use super::partial::Allowance;
use crate::solve::Budget;

const FIRST_SIZE_LIMIT: usize = 32 << 10;
/// From this size limit on, only the most advanced straight sweep and diagonal sweep continue.
const TWO_SWEEPS_FROM: usize = 256 << 10;
/// From this size limit on, one sweep runs at a time. The straight one is first, as its layers peak
/// lower.
const ONE_SWEEP_FROM: usize = 64 << 20;
/// An upper bound on the memory for a state of a beam sweep and its successors.
const BYTES_PER_STATE: usize = 200;

struct Sweep {
    order: Rc<SweepOrder>,
    /// `None` once a step has been abandoned.
    layer: Option<Box<dyn Layer>>,
    taken: usize,
}

impl Sweep {
    fn new(order: &Rc<SweepOrder>) -> Self {
        Self { order: Rc::clone(order), layer: Some(first_layer(order.width)), taken: 0 }
    }

    fn bytes_held(&self) -> usize {
        self.layer.as_ref().map_or(0, |layer| layer.bytes_held())
    }

    fn is_below(&self, size_limit: usize) -> bool {
        self.layer.as_ref().is_some_and(|layer| layer.bytes_used() < size_limit)
    }

    /// Takes one step, and gives the count if that was the last.
    fn step(&mut self, memory: Quota, budget: &mut Budget) -> Result<Option<BigUint>, Halt> {
        let layer = self.layer.take().ok_or(Halt::OutOfMemory)?;
        let layer =
            self.layer.insert(layer.advance(&self.order.steps[self.taken], memory, budget)?);
        self.taken += 1;
        Ok((self.taken == self.order.steps.len()).then(|| layer.total()))
    }
}

pub(super) struct Sweeps {
    orders: Vec<Rc<SweepOrder>>,
    running: Vec<Sweep>,
    /// Sweep orders that were dropped. They restart one at a time if the others run out of memory.
    dropped: VecDeque<Rc<SweepOrder>>,
    /// The size of layer, in bytes, at which a sweep waits for the others.
    size_limit: usize,
    /// The memory of all sweeps together.
    memory: SweepMemory,
}

impl Sweeps {
    pub(super) fn new<const WORDS: usize>(cover: &Cover<WORDS>, budget: &Budget) -> Self {
        let memory = SweepMemory::new(budget);
        let plan =
            |direction| Rc::new(SweepOrder::new(&cover.rectangles, &cover.distinct, direction));
        let orders = DIRECTIONS.map(plan).to_vec();
        let running = orders.iter().map(Sweep::new).collect();
        Self { orders, running, dropped: VecDeque::new(), size_limit: FIRST_SIZE_LIMIT, memory }
    }

    /// Resumes the sweeps, and returns the exact count if one finishes within the allowance.
    pub(super) fn run(&mut self, allowance: &mut Allowance) -> Option<BigUint> {
        while allowance.spend(0) {
            if self.running.is_empty() {
                self.running.push(Sweep::new(&self.dropped.pop_front()?));
            }
            let Some(index) = self.running.iter().position(|sweep| sweep.is_below(self.size_limit))
            else {
                self.raise_size_limit();
                continue;
            };
            let memory = self.memory.without(self.bytes_held() - self.running[index].bytes_held());
            match self.running[index].step(memory, allowance.budget) {
                Ok(None) => {}
                Ok(count) => return count,
                Err(_) => drop(self.running.remove(index)),
            }
        }
        None
    }

    fn bytes_held(&self) -> usize {
        self.running.iter().map(Sweep::bytes_held).sum()
    }

    fn raise_size_limit(&mut self) {
        self.running
            .sort_by_key(|sweep| (sweep.order.direction.is_diagonal(), Reverse(sweep.taken)));
        if self.size_limit >= TWO_SWEEPS_FROM {
            self.running.dedup_by(|behind, ahead| {
                let is_alike =
                    behind.order.direction.is_diagonal() == ahead.order.direction.is_diagonal();
                self.dropped.extend(is_alike.then(|| Rc::clone(&behind.order)));
                is_alike
            });
        }
        if self.size_limit >= ONE_SWEEP_FROM {
            self.running.drain(1..).for_each(|sweep| self.dropped.push_front(sweep.order));
        }
        self.size_limit *= 2;
    }

    /// A lower bound for about `units` of work, from beam sweeps: a narrow one in each direction,
    /// then a wide one in the best direction.
    pub(super) fn lower_bound(&mut self, units: u64, budget: &mut Budget) -> BigUint {
        let mut memory = self.memory.without(self.bytes_held());
        // A state takes up to 1/64 of a unit a step.
        let affordable = (units as usize).saturating_mul(64) / self.orders[0].steps.len();
        let mut beam = affordable.min(memory.limit() / BYTES_PER_STATE);
        while beam > 0 && !memory.claim(beam * BYTES_PER_STATE) {
            beam /= 2;
        }
        let trial = |order| (beam_sweep(order, beam / 16, memory.without(0), budget), order);
        let best_trial = self.orders.iter().map(Rc::as_ref).map(trial);
        let (best_trial, order) =
            best_trial.max_by(|a, b| a.0.cmp(&b.0)).expect("there are directions");
        best_trial.max(beam_sweep(order, beam, memory, budget))
    }
}

/// A lower bound on the count, from a sweep that keeps the `beam` states with the highest counts.
pub(super) fn beam_sweep(
    order: &SweepOrder,
    beam: usize,
    mut memory: Quota,
    budget: &mut Budget,
) -> BigUint {
    let last = order.steps.iter().try_fold(first_layer(order.width), |mut layer, step| {
        layer.trim(beam, budget);
        layer.advance(step, memory.without(0), budget)
    });
    last.map_or(BigUint::ZERO, |layer| layer.total())
}
