//! `runner history`: lists past runs, or how one task's best came about.

mod of_a_task;
mod runs;

use crate::base::Error;
use crate::cli::exit::Exit;
use crate::cli::flags::filter::any_name;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::results::Scoreboard;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Show how this task's best came about; its extension may be left out
    #[arg(value_parser = any_name())]
    task: Option<String>,
    #[command(flatten)]
    place: Place,
}

pub(crate) fn run(Arguments { task, place }: Arguments) -> Result<Exit, Error> {
    let folder = if task.is_some() { place.find_all() } else { place.find() }?;
    let task = task.map(|name| folder.task_named(&name)).transpose()?;
    let scoreboard = Scoreboard::new(&folder);
    scoreboard.history().unreadable.iter().for_each(output::warn);
    match task {
        Some(file) => of_a_task::print(&scoreboard, file, place.json)?,
        None => runs::print(&scoreboard, place.json)?,
    }
    Ok(Exit::failed_if(!folder.unreadable.is_empty()))
}
