//! The tasks of a folder: what kind each is, how it is judged, and where its answers are kept.
//!
//! A `folder` lists each task as a `task_file`, which opens to a `task` that can judge. Each kind
//! is a `problem`: either `built_in`, or `user_defined` in `runner.toml`.
//!
//! Finding and reading tasks changes no file. An answer is saved only through the store.

mod built_in;
mod check;
mod condition;
mod features;
mod folder;
mod generation;
mod kinds;
mod layout;
pub(crate) mod names;
mod output;
mod picture;
mod places;
mod problem;
mod selection;
mod stored_answer;
pub(crate) mod table;
mod task;
mod task_file;
mod user_defined;
pub(crate) mod variant;

#[cfg(test)]
pub(crate) use built_in::built_in;
pub(crate) use built_in::{contain_panic, strategy_names};
pub use check::{Judgement, check};
pub(crate) use condition::Condition;
pub(crate) use features::{Features, Quantity, number_in, reported_in};
pub(crate) use folder::Folder;
pub(crate) use generation::Generation;
pub(crate) use kinds::{Kinds, longest_grace};
pub(crate) use layout::{Layout, answer_name};
pub(crate) use output::OutputFile;
pub(crate) use picture::Picture;
pub(crate) use problem::TaskKind;
pub(crate) use selection::{Filter, Scope, Selection};
pub(crate) use stored_answer::{KeptState, StoredAnswer};
pub(crate) use task::{OpenTask, contest_points};
pub(crate) use task_file::TaskFile;
