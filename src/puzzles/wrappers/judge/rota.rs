//! Whose turn comes next. Turns that can change nothing are left out, so that a replay takes time
//! by the answer's length, however many workers stand idle.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// A step, and the number of a worker. Turns are taken in this order.
type Slot = (u64, usize);

#[derive(Default)]
pub(super) struct Rota {
    /// The workers that go on from their last turn, and so are in order.
    regular: VecDeque<Slot>,
    /// Those that are new or have been woken.
    called: BinaryHeap<Reverse<Slot>>,
}

impl Rota {
    #[inline]
    pub(super) fn next(&mut self) -> Option<Slot> {
        match self.called.peek() {
            Some(Reverse(called)) if self.regular.front().is_none_or(|first| called < first) => {
                self.called.pop().map(|Reverse(slot)| slot)
            }
            _ => self.regular.pop_front(),
        }
    }

    /// Gives the worker that has just had its turn another in the next step.
    #[inline]
    pub(super) fn go_on(&mut self, (step, number): Slot) {
        self.regular.push_back((step + 1, number));
    }

    /// Gives a turn to a worker that has none coming.
    pub(super) fn call(&mut self, slot: Slot) {
        self.called.push(Reverse(slot));
    }
}
