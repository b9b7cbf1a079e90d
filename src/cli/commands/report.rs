//! `runner report`: writes static pages about a whole folder.

use std::path::PathBuf;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::flags::purse;
use crate::cli::render::output;
use crate::report::pages::{Request, Written, write_report};
use crate::report::side::Side;
use crate::results::Scoreboard;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for the pages; open its index.html
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// Show each task's ratio to a folder of answers, a zip, a run's name or a CSV table
    #[arg(long, value_name = "SIDE")]
    against: Option<String>,
    /// Show what N coins buy among the kept answers: for the margin over --against, if it is given
    #[arg(long, value_name = "N", value_parser = purse::coins, allow_negative_numbers = true)]
    coins: Option<u64>,
    #[command(flatten)]
    place: Place,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let mut folder = arguments.place.find()?;
    if folder.tasks.is_empty() {
        let tasks = printable(&folder.layout.tasks().to_string_lossy());
        if arguments.place.json {
            output::json(&Written::default())?;
        } else {
            output::line(format_args!("No tasks in {tasks}."))?;
        }
        return Ok(Exit::failed_if(!folder.unreadable.is_empty()));
    }
    let flags = flags_for(&arguments.place);
    let against = arguments.against.map(|side| Side::open(&side, &folder)).transpose()?;
    against.iter().flat_map(|side| &side.warnings).for_each(output::warn);
    let choice = purse::spend(arguments.coins, against.as_ref(), &mut folder)?;
    let scoreboard = &Scoreboard::new(&folder);
    scoreboard.history().unreadable.iter().for_each(output::warn);
    let request =
        Request { scoreboard, against: against.as_ref(), choice: choice.as_ref(), flags: &flags };
    let written = write_report(&request, &arguments.output)?;
    written.warnings.iter().for_each(output::warn);
    written.faults.iter().for_each(output::error);
    if arguments.place.json {
        output::json(&written)?;
    } else {
        output::line(format_args!(
            "Wrote {}",
            printable(written.page.as_deref().unwrap_or_default())
        ))?;
    }
    purse::print(choice.as_ref(), arguments.place.json)?;
    Ok(Exit::failed_if(!written.faults.is_empty() || !folder.unreadable.is_empty()))
}

/// The flags with which another command finds the same tasks and answers.
fn flags_for(Place { directory, solutions, config, .. }: &Place) -> Vec<String> {
    let flags = [("--directory", directory), ("--solutions", solutions), ("--config", config)];
    let words = |(flag, path): (&str, &Option<PathBuf>)| {
        let path = path.as_ref()?.to_string_lossy();
        Some([flag.into(), format!("{}{path}", if path.starts_with('-') { "./" } else { "" })])
    };
    flags.into_iter().filter_map(words).flatten().collect()
}
