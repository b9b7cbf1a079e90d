//! Finds tasks and solves them: the only threads and child processes.

mod kinds;

pub(crate) use kinds::{built_in_kind, detect_built_in};
