//! The user's programs: their command lines, their build, and the snapshot that a run uses.
//!
//! Nothing here parses a task or an answer, or writes to the store.

mod build;
mod command;
mod generator;
mod messages;
mod overlay;
mod portable;
mod recorded;
mod scratch;
mod shell;
mod snapshot;
mod sources;
mod tester;
mod watch;

pub(crate) use build::{Build, build};
pub(crate) use command::{CommandLine, Parameters, Placeholder, Values};
pub(crate) use generator::Generator;
pub(crate) use messages::{ending_of, last_error, last_line, last_message};
pub(crate) use overlay::Overlay;
pub(crate) use portable::{cpu_features, without_dots};
pub(crate) use scratch::Scratch;
pub(crate) use snapshot::{Change, Program};
pub(crate) use sources::{FileSet, SourcePattern};
pub(crate) use tester::Tester;
pub(crate) use watch::CommandVersion;
