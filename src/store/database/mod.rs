//! The SQLite database of one answer folder. `schema.sql` has its tables.
//!
//! The answer files never depend on it: if it is missing or damaged, no kept answer is lost.

mod archive;
mod connection;
mod contents;
mod copy;
mod file;
mod prune;
mod runs;
mod session;

pub(super) use archive::{
    AnswerRow, Change, Judgement, RETRIES, SlotRow, TaskKey, score_from_column,
};
pub(super) use connection::{FORMAT, failure};
pub(super) use contents::object_path;
pub(crate) use copy::CopySelection;
pub(super) use copy::merge;
pub(crate) use file::has_store;
pub(super) use file::{Database, Migration, OnWarning};
pub(crate) use prune::COMMANDS_WITH_OUTPUTS;
pub(super) use runs::OutputRole;
pub(super) use session::{Json, Session, now};
