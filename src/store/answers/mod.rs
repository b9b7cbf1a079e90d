//! Keeps each slot's file equal to the best archived answer.
//!
//! There is one path for every command. `candidates` reads a task's archived answers, `review`
//! adds the slot's file and any new answer and finds the best of them, and `save` writes what the
//! review decided. `restore` lets the user overrule it.
//!
//! A **slot** is the place of one kept answer: a task's `.sol` file, for one variant of the task.

mod candidates;
mod restore;
mod review;
mod save;
#[cfg(test)]
mod tests;

pub(crate) use restore::Archived;
pub(crate) use save::{Offered, Staged};
