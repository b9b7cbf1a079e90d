//! The flags of the commands that show the pages.

use std::env;
use std::path::PathBuf;

use super::place::Place;
use super::purse;
use crate::base::Error;
use crate::cli::render::output;
use crate::report::contest::Request;
use crate::report::side::Side;
use crate::tasks::Folder;

#[derive(clap::Args)]
pub(crate) struct PageFlags {
    /// Show each task's ratio to a folder of answers, a zip, a run's name or a CSV table
    #[arg(long, value_name = "SIDE")]
    against: Option<String>,
    /// Show what N coins buy among the kept answers: for the margin over --against, if it is given
    #[arg(long, value_name = "N", value_parser = purse::coins, allow_negative_numbers = true)]
    coins: Option<u64>,
    #[command(flatten)]
    pub(crate) place: Place,
}

impl PageFlags {
    pub(crate) fn request(&self, folder: &Folder) -> Result<Request, Error> {
        let against = self.against.as_ref().map(|side| Side::open(side, folder)).transpose()?;
        against.iter().flat_map(|side| &side.warnings).for_each(output::warn);
        Ok(Request {
            purse: self.coins.map(|coins| purse::purse(coins, against.as_ref(), folder)),
            against,
            flags: flags_for(&self.place),
            arguments: env::args_os().map(|word| word.to_string_lossy().into()).collect(),
        })
    }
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
