//! `runner report`: writes static pages about a whole folder.

use std::path::PathBuf;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::pages::PageFlags;
use crate::cli::flags::purse;
use crate::cli::render::output;
use crate::report::contest::Contest;
use crate::report::pages::{Site, Written, write_report};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for the pages; open its index.html
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    flags: PageFlags,
}

pub(crate) fn run(Arguments { output, flags }: Arguments) -> Result<Exit, Error> {
    let (folder, as_json) = (flags.place.find()?, flags.place.json);
    let has_unreadable = !folder.unreadable.is_empty();
    if folder.tasks.is_empty() {
        let tasks = printable(&folder.layout.tasks().to_string_lossy());
        if as_json {
            output::json(&Written::default())?;
        } else {
            output::line(format_args!("No tasks in {tasks}."))?;
        }
        return Ok(Exit::failed_if(has_unreadable));
    }
    let (request, site) = (flags.request(&folder)?, Site::claim(&output, &folder)?);
    let contest = Contest::read(request.into(), folder, None)?;
    contest.choice.iter().flat_map(|choice| &choice.warnings).for_each(output::warn);
    let written = write_report(&contest, site)?;
    written.warnings.iter().for_each(output::warn);
    written.faults.iter().for_each(output::error);
    if as_json {
        output::json(&written)?;
    } else {
        let page = printable(written.page.as_deref().unwrap_or_default());
        output::line(format_args!("Wrote {page}"))?;
    }
    purse::print(contest.choice.as_ref(), as_json)?;
    Ok(Exit::failed_if(!written.faults.is_empty() || has_unreadable))
}
