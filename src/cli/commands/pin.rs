//! `runner pin`: keeps a run's code, logs and answers for good.

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::cli::render::words::local_time;
use crate::results::runs_named;
use crate::solve::Cancel;
use crate::store::{COMMANDS_WITH_OUTPUTS, Run};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A run's name or id, `last` or `last~1`; without one, the pinned runs are listed
    run: Option<String>,
    /// Why it is kept, such as 'submitted at 14:10'
    #[arg(long, value_name = "TEXT", requires = "run")]
    note: Option<String>,
    /// Undo the pin
    #[arg(long, requires = "run", conflicts_with = "note")]
    remove: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "pin")]
struct PinLine<'a> {
    run: &'a str,
    name: Option<&'a str>,
    pinned: bool,
    note: Option<&'a str>,
}

pub(crate) fn run(Arguments { run: name, note, remove, place }: Arguments) -> Result<Exit, Error> {
    let place = place.without_references();
    let folder = place.find_all()?;
    let history = folder.history();
    let Some(name) = name else {
        let mut pinned: Vec<_> = history.runs.iter().filter(|run| run.pinned > 0).collect();
        pinned.sort_by_key(|run| run.pinned);
        return list(&pinned, place.json).map(|()| Exit::Done);
    };
    folder.store.allow_writing(Cancel::default(), output::warn);
    for run in runs_named(&history, &name)?.into_iter().rev() {
        let note = note.as_deref().or(run.start.note.as_deref()).filter(|_| !remove);
        run.pin(!remove, note)?;
        let label = printable(run.label());
        if !remove && !run.has_outputs()? {
            output::warn(format_args!(
                "{label} has no logs and answers to keep; only the last {COMMANDS_WITH_OUTPUTS} \
                 commands and the pinned runs have theirs"
            ));
        }
        match remove {
            _ if place.json => output::json(&PinLine { pinned: !remove, note, ..line(run) }),
            true if run.pinned == 0 => output::line(format_args!("{label} was not pinned.")),
            true => output::line(format_args!("{label} is no longer pinned.")),
            false => output::line(format_args!(
                "{label} is pinned, and is what `runner race` now runs against."
            )),
        }?;
    }
    Ok(Exit::Done)
}

fn line(run: &Run) -> PinLine<'_> {
    let (name, note) = (run.start.name.as_deref(), run.start.note.as_deref());
    PinLine { run: &run.start.id, name, pinned: run.pinned > 0, note }
}

fn list(runs: &[&Run], as_json: bool) -> Result<(), Error> {
    let row = |run: &&Run| {
        vec![
            run.label().into(),
            local_time(run.start.started),
            run.start.note.clone().unwrap_or_default(),
        ]
    };
    match runs {
        _ if as_json => output::json_lines(runs.iter().map(|run| line(run))),
        [] => output::line("No run is pinned."),
        _ => output::line(output::table(&["run", "started", "note"], runs.iter().map(row))),
    }
}
