//! The queue of turns. Idle workers are not in it, so the time of a replay depends only on the
//! answer's length.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// A step, and the number of a worker. Turns are taken in this order.
type Slot = (u64, usize);

#[derive(Default)]
pub(super) struct TurnQueue {
    /// Workers that continue from their last turn. They are pushed in sorted order.
    continuing: VecDeque<Slot>,
    /// Workers that are new or have been woken.
    added: BinaryHeap<Reverse<Slot>>,
}

impl TurnQueue {
    #[inline]
    pub(super) fn next(&mut self) -> Option<Slot> {
        match self.added.peek() {
            Some(Reverse(added)) if self.continuing.front().is_none_or(|first| added < first) => {
                self.added.pop().map(|Reverse(slot)| slot)
            }
            _ => self.continuing.pop_front(),
        }
    }

    /// Gives the worker that has just had its turn another in the next step.
    #[inline]
    pub(super) fn push_next_step(&mut self, (step, number): Slot) {
        self.continuing.push_back((step + 1, number));
    }

    /// Gives a turn to a worker that has none coming.
    pub(super) fn add(&mut self, slot: Slot) {
        self.added.push(Reverse(slot));
    }
}
