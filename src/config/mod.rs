//! Reads and edits `runner.toml`: the user's own kinds of task, and their solvers' parameters.
//!
//! The whole file is checked when it is read, and every error names its line.

mod answer_name;
mod edit;
mod hosts;
mod kind;
mod mistakes;
mod parameters;
mod reader;
mod tables;
mod team;
mod values;

pub(crate) use edit::{NewDefault, write_defaults};
pub(crate) use hosts::{HostList, NamedHost};
pub(crate) use kind::{KindConfig, Media, OnFailure, OverTime, PictureFile, Settings};
pub(crate) use parameters::{Assignment, Domain, Parameter, settings};
pub(crate) use reader::load;
pub(crate) use team::{BUILT_IN_SOLVER, DEFAULT_SOLVER, Reference};
