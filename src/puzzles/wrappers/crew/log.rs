//! Records each worker's actions, and assembles the answer from them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Write;

use crate::puzzles::wrappers::action::Action;

/// A position in a route, counted in actions and in bytes of text.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    actions: usize,
    bytes: usize,
}

impl Position {
    /// The same position after `letters` one-letter actions before it are removed.
    fn sooner_by(self, letters: usize) -> Self {
        Self { actions: self.actions - letters, bytes: self.bytes - letters }
    }
}

/// One worker's route. It is stored as text, which takes a twelfth of the memory of a list of
/// actions.
#[derive(Default)]
pub(super) struct Log {
    text: String,
    actions: usize,
    /// The end of the last action that wrapped anything.
    useful: Position,
    /// Where each of its `C` actions ends, and the worker that this made.
    clones: Vec<(Position, usize)>,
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

    /// Records that the last action spawned the worker `number`.
    pub(super) fn has_cloned(&mut self, number: usize) {
        self.clones.push((self.end(), number));
    }

    /// Whether more than half of all actions come after their worker's last useful one.
    pub(super) fn are_mostly_idle(logs: &[Self]) -> bool {
        let idle: usize = logs.iter().map(|log| log.actions - log.useful.actions).sum();
        2 * idle > logs.iter().map(|log| log.actions).sum()
    }

    /// Truncates each route after its last useful action, and removes the clones that have none.
    /// The answer stays valid: coverage does not depend on timing, and each worker collects its own
    /// boosters.
    pub(super) fn trim(logs: &mut [Self]) {
        // A clone has a higher number than its parent, so it is trimmed first.
        for number in (0..logs.len()).rev() {
            let mut log = std::mem::take(&mut logs[number]);
            let is_needed = |&(_, clone): &(Position, usize)| !logs[clone].is_empty();
            let last_needed =
                log.clones.iter().copied().rfind(is_needed).map(|(position, _)| position);
            log.useful = log.useful.max(last_needed.unwrap_or_default());
            let mut removed = 0;
            for (position, clone) in std::mem::take(&mut log.clones) {
                let position = position.sooner_by(removed);
                if is_needed(&(position, clone)) {
                    log.clones.push((position, clone));
                } else if position < log.useful {
                    log.text.remove(position.bytes - 1);
                    (log.useful, removed) = (log.useful.sooner_by(1), removed + 1);
                } else if position == log.useful {
                    // The parent wrapped something during this action, so it still needs a turn.
                    log.text.replace_range(position.bytes - 1..position.bytes, "Z");
                }
            }
            log.text.truncate(log.useful.bytes);
            logs[number] = Self { actions: log.useful.actions, ..log };
        }
    }

    /// The routes in the order in which their workers appear, and the steps that they take.
    pub(super) fn in_order(logs: &[Self]) -> (Vec<&str>, u64) {
        // Entries are a worker's start time, its parent's position in the order, and its log's
        // index.
        let mut pending = BinaryHeap::from([Reverse((0, 0, 0))]);
        let (mut routes, mut steps) = (Vec::new(), 0);
        while let Some(Reverse((start_time, _, number))) = pending.pop() {
            let log: &Self = &logs[number];
            let entry = |&(position, clone): &(Position, _)| {
                (start_time + position.actions, routes.len(), clone)
            };
            pending.extend(log.clones.iter().map(entry).map(Reverse));
            routes.push(log.text.as_str());
            steps = steps.max(start_time + log.actions);
        }
        (routes, steps as u64)
    }

    fn end(&self) -> Position {
        Position { actions: self.actions, bytes: self.text.len() }
    }
}
