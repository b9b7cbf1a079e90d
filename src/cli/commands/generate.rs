//! `runner generate`: prints a new task.

use crate::base::{Error, Rng};
use crate::cli::exit::Exit;
use crate::cli::render::output;
use crate::puzzles::Kind;
use crate::tasks::built_in_kind;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// wrappers, block, maze, dungeon, rectangles or troll
    #[arg(value_parser = built_in_kind)]
    kind: &'static Kind,
    /// The same seed and size always give the same task
    #[arg(long, value_name = "N")]
    seed: u64,
    /// The length of the task's side
    #[arg(long, value_name = "N")]
    size: Option<usize>,
}

pub(crate) fn run(Arguments { kind, seed, size }: Arguments) -> Result<Exit, Error> {
    let task = (kind.generate)(&mut Rng::new(seed), size).map_err(Error::cannot_start)?;
    output::line(task.strip_suffix('\n').unwrap_or(&task))?;
    Ok(Exit::Done)
}
