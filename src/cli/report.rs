//! `runner report`: writes static pages about a whole folder.

use std::path::PathBuf;

use super::exit::Exit;
use super::output;
use super::place::Place;
use crate::base::{Error, printable};
use crate::report::pages::write_report;
use crate::report::side::Side;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder for the pages; open its index.html
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    /// Show each task's ratio to a folder of answers, a zip, a run's name or a CSV table
    #[arg(long, value_name = "SIDE")]
    against: Option<String>,
    #[command(flatten)]
    place: Place,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let folder = arguments.place.find()?;
    let against = arguments.against.map(|side| Side::open(&side, &folder)).transpose()?;
    against.iter().flat_map(|side| &side.warnings).for_each(output::warn);
    let history = folder.history();
    history.unreadable.iter().for_each(output::warn);
    let written = write_report(&folder, &history.runs, against.as_ref(), &arguments.output)?;
    written.warnings.iter().for_each(output::warn);
    written.faults.iter().for_each(output::error);
    if arguments.place.json {
        output::json(&written)?;
    } else {
        output::line(format_args!("Wrote {}", printable(&written.page)))?;
    }
    Ok(Exit::failed_if(!written.faults.is_empty() || !folder.unreadable.is_empty()))
}
