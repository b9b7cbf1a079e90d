//! Solves one task once: by a built-in `search`, or by an `outside` program.

mod choice;
mod grading;
mod once;
mod outside;
mod request;
mod search;
#[cfg(test)]
mod tests;

pub(super) use choice::Solver;
pub(crate) use once::solve_one;
pub(super) use request::{Outcome, Passes, Request, STACK_BYTES, task_seed};
pub(super) use search::Search;
