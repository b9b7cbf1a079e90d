//! `runner dashboard`: serves the pages on this machine, and keeps them up to date.

use serde::Serialize;

use crate::base::Error;
use crate::cli::exit::Exit;
use crate::cli::flags::pages::PageFlags;
use crate::cli::render::output;
use crate::cli::signals::Interrupt;
use crate::dashboard::Dashboard;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The port on 127.0.0.1; default: a free one
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    flags: PageFlags,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "dashboard")]
struct Line<'a> {
    url: &'a str,
}

pub(crate) fn run(Arguments { port, flags }: Arguments) -> Result<Exit, Error> {
    let folder = flags.place.find()?.or_no_tasks()?;
    let request = flags.request(&folder)?;
    let dashboard = Dashboard::open((flags.place.selection(), folder), request, port.unwrap_or(0))?;
    let interrupt = Interrupt::listen()?;
    if flags.place.json {
        output::json(&Line { url: &dashboard.url })?;
    } else {
        output::line(&dashboard.url)?;
        output::note("Open this address in a browser. Ctrl-C stops the dashboard.");
    }
    dashboard.serve(&interrupt.cancel);
    Ok(interrupt.exit().unwrap_or(Exit::Done))
}
