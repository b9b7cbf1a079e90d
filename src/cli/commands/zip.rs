//! `runner zip`: writes the checked contest submission.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::flags::purse::{self, PurseFlags};
use crate::cli::render::output;
use crate::exchange::submission::{self, Item, Status};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The archive to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    purse: PurseFlags,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "total")]
struct TotalLine<'a> {
    output: &'a str,
    tasks: usize,
    packed: usize,
}

pub(crate) fn run(Arguments { output: path, purse, place }: Arguments) -> Result<Exit, Error> {
    let place = place.without_references();
    let mut folder = place.find_answers()?.or_no_tasks()?;
    folder.store.unreadable().for_each(output::warn);
    folder.store.prefer_archive();
    let choice = purse.spend(&mut folder)?;
    let items = submission::write(&folder, &path)?;
    items.iter().for_each(warn_of);
    let (tasks, name) = (items.len(), path.to_string_lossy());
    let packed = items.iter().filter(|item| item.status == Status::Packed).count();
    if packed == 0 {
        return Err(Error::in_file(&path, "not written, as there is no valid answer"));
    }
    if place.json {
        items.iter().try_for_each(output::json)?;
        output::json(&TotalLine { output: &name, tasks, packed })?;
    } else {
        output::line(format_args!("{}: {packed} of {tasks} tasks packed", printable(&name)))?;
    }
    purse::print(choice.as_ref(), place.json)?;
    Ok(Exit::failed_if(packed < tasks || !folder.unreadable.is_empty()))
}

pub(super) fn warn_of(item: &Item) {
    let (task, reason) = (&item.task, item.reason.as_deref().unwrap_or_default());
    match item.status {
        Status::Packed if item.is_from_archive => output::warn(format_args!(
            "{task}: an archived answer or one under the contest's name beats its file, and is packed; the next run keeps it"
        )),
        Status::Packed if item.score.is_none() => {
            output::warn(format_args!("{task} is packed, though its score is not on record"));
        }
        Status::Packed => {}
        Status::Missing => output::warn(format_args!("{task} is left out: no answer")),
        Status::Invalid => output::warn(format_args!("{task} is left out: invalid: {reason}")),
        Status::Error => output::warn(format_args!("{task} is left out: {reason}")),
    }
}
