//! What each worker has done, and the answer that this makes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Write;

use crate::puzzles::wrappers::action::Action;

/// A place in a route.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    actions: usize,
    bytes: usize,
}

impl Mark {
    /// The same place, once so many actions of one letter before it are gone.
    fn sooner_by(self, letters: usize) -> Self {
        Self { actions: self.actions - letters, bytes: self.bytes - letters }
    }
}

/// One worker's route, as text, which takes a twelfth of the room of a list of actions.
#[derive(Default)]
pub(super) struct Log {
    text: String,
    actions: usize,
    /// The end of the last action that wrapped anything.
    useful: Mark,
    /// Where each of its `C` actions ends, and the worker that this made.
    clones: Vec<(Mark, usize)>,
}

impl Log {
    pub(super) fn is_empty(&self) -> bool {
        self.actions == 0
    }

    pub(super) fn push(&mut self, action: Action, has_wrapped: bool) {
        write!(self.text, "{action}").expect("a string takes any text");
        self.actions += 1;
        if has_wrapped {
            self.useful = self.end();
        }
    }

    /// Notes that the last action made this worker.
    pub(super) fn has_cloned(&mut self, number: usize) {
        self.clones.push((self.end(), number));
    }

    /// Whether more than half of all actions come after their worker's last useful one.
    pub(super) fn are_mostly_idle(logs: &[Self]) -> bool {
        let idle: usize = logs.iter().map(|log| log.actions - log.useful.actions).sum();
        2 * idle > logs.iter().map(|log| log.actions).sum()
    }

    /// Ends each route with its last useful action, and unmakes the clones that have none. What is
    /// wrapped does not depend on timing, nor does the stock: a worker fetches what it uses.
    pub(super) fn trim(logs: &mut [Self]) {
        // A clone comes after its maker, and so is trimmed first.
        for number in (0..logs.len()).rev() {
            let mut log = std::mem::take(&mut logs[number]);
            let is_needed = |&(_, clone): &(Mark, usize)| !logs[clone].is_empty();
            let last_needed = log.clones.iter().copied().rfind(is_needed).map(|(mark, _)| mark);
            log.useful = log.useful.max(last_needed.unwrap_or_default());
            let mut unmade = 0;
            for (mark, clone) in std::mem::take(&mut log.clones) {
                let mark = mark.sooner_by(unmade);
                if is_needed(&(mark, clone)) {
                    log.clones.push((mark, clone));
                } else if mark < log.useful {
                    log.text.remove(mark.bytes - 1);
                    (log.useful, unmade) = (log.useful.sooner_by(1), unmade + 1);
                } else if mark == log.useful {
                    // Its maker wraps as it appears, and needs a turn for that.
                    log.text.replace_range(mark.bytes - 1..mark.bytes, "Z");
                }
            }
            log.text.truncate(log.useful.bytes);
            logs[number] = Self { actions: log.useful.actions, ..log };
        }
    }

    /// The routes in the order in which their workers appear, and the steps that they take.
    pub(super) fn in_order(logs: &[Self]) -> (Vec<&str>, u64) {
        // A worker's birth, its maker's place in the order, and its own log.
        let mut unborn = BinaryHeap::from([Reverse((0, 0, 0))]);
        let (mut routes, mut steps) = (Vec::new(), 0);
        while let Some(Reverse((birth, _, number))) = unborn.pop() {
            let log: &Self = &logs[number];
            let born = |&(mark, clone): &(Mark, _)| (birth + mark.actions, routes.len(), clone);
            unborn.extend(log.clones.iter().map(born).map(Reverse));
            routes.push(log.text.as_str());
            steps = steps.max(birth + log.actions);
        }
        (routes, steps as u64)
    }

    fn end(&self) -> Mark {
        Mark { actions: self.actions, bytes: self.text.len() }
    }
}
