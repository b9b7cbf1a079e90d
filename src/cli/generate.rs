//! `runner generate`: prints a new task.

use super::exit::Exit;
use super::output;
use crate::base::{Error, Rng};
use crate::catalog::built_in_kind;
use crate::puzzles::Kind;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// wrappers, maze, dungeon, rectangles or troll
    #[arg(value_parser = built_in_kind)]
    kind: &'static Kind,
    /// The same seed and size always give the same task
    #[arg(long, value_name = "N")]
    seed: u64,
    /// The length of the task's side
    #[arg(long, value_name = "N")]
    size: Option<usize>,
}

pub(super) fn run(Arguments { kind, seed, size }: Arguments) -> Result<Exit, Error> {
    let task = (kind.generate)(&mut Rng::new(seed), size).map_err(Error::cannot_start)?;
    output::line(task.strip_suffix('\n').unwrap_or(&task))?;
    Ok(Exit::Done)
}
