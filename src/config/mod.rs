//! `runner.toml`: the user's own kinds of task, and their solvers' parameters.

mod answer_name;
mod kind;
mod parameters;
mod reader;

pub(crate) use kind::{KindConfig, Media, OnFailure, OverTime, PictureFile, Settings};
pub(crate) use parameters::{Assignment, Domain, Parameter, settings};
pub(crate) use reader::load;
