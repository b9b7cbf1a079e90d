//! `runner diff`: what differs between two runs' sources and parameters.

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::report::diff::{FileDiff, RunDiff};
use crate::results::runs_named;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier run: a name, an id, `last` or `last~1`
    #[arg(default_value = "last~1")]
    old: String,
    /// The later run
    #[arg(default_value = "last")]
    new: String,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "diff")]
struct DiffLine<'a> {
    runs: [&'a str; 2],
    #[serde(flatten)]
    diff: &'a RunDiff,
}

pub(crate) fn run(Arguments { old, new, place }: Arguments) -> Result<Exit, Error> {
    let place = place.without_references();
    let history = place.find_all()?.history();
    let runs = [runs_named(&history, &old)?[0], runs_named(&history, &new)?[0]];
    let diff = RunDiff::of(runs)?;
    if place.json {
        output::json(&DiffLine { runs: runs.map(|run| &*run.start.id), diff: &diff })?;
        return Ok(Exit::Done);
    }
    for (name, values) in diff.settings.iter().chain(&diff.params) {
        let [old, new] = values.each_ref().map(|value| value.as_deref().unwrap_or("unset"));
        output::line(printable(&format!("{name}: {old} -> {new}")))?;
    }
    for FileDiff { path, change, patch } in &diff.files {
        match patch {
            Some(patch) => output::print_program_text(patch.as_bytes()),
            None => output::line(printable(&format!("{path}: {change}"))),
        }?;
    }
    let unsaved = runs.iter().zip(diff.has_sources).find(|(_, has_sources)| !has_sources);
    let programs = if diff.programs_differ { "differ" } else { "are the same" };
    match unsaved {
        Some((run, _)) => output::line(printable(&format!(
            "The programs {programs}. {} saved no sources; name them with the key `sources`.",
            run.label()
        )))?,
        None if !diff.files.is_empty() => {}
        None if diff.programs_differ && diff.settings.is_empty() => output::line(
            "The sources are the same, but the programs differ: in their build, or in a file outside `sources`.",
        )?,
        None if diff.params.is_empty() => {
            output::line("The sources and the parameters are the same.")?
        }
        None => output::line("The sources are the same.")?,
    }
    Ok(Exit::Done)
}
