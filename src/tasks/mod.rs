//! The tasks of a folder: what kind each is, how it is judged, and where its answers are kept.
//!
//! A `folder` lists each task as a `task_file`, which opens to a `task` that can judge. The `kinds`
//! are the built-in puzzles and the user's own, whose `config` names a `command` to judge with.

mod build;
mod command;
mod config;
mod features;
mod folder;
mod kinds;
mod mirror;
mod output;
mod own_kind;
mod parameters;
mod picture;
mod pin;
mod places;
mod program_files;
mod purchases;
mod purse;
mod scratch;
mod shell;
mod sources;
mod stored_answer;
mod submitted_name;
mod task;
mod task_file;
#[cfg(test)]
mod tests;
mod verdict;
mod workbench;

pub(crate) use command::{CommandLine, Placeholder, Values, ending_of, last_error};
pub(crate) use features::{Condition, Features, number_in, reported_in};
pub(crate) use folder::{Folder, Selection};
pub(crate) use kinds::{Kinds, TaskKind, built_in_kind, strategy_names};
pub(crate) use output::{Output, Product};
pub(crate) use own_kind::{OwnKind, WhenLate};
pub(crate) use parameters::{Assignment, Domain, Parameter, Parameters};
pub(crate) use picture::{Media, Picture};
pub(crate) use purchases::{purchases_for, sorted_letters};
pub(crate) use purse::{Choice, Purse, Stakes};
pub(crate) use scratch::Scratch;
pub(crate) use stored_answer::{KeptState, StoredAnswer};
pub(crate) use task::{OpenTask, contain_panic, contest_points};
pub(crate) use task_file::{Offer, TaskFile};
pub use verdict::{Judgement, check};
pub(crate) use workbench::Workbench;
