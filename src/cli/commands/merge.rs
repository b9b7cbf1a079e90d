//! `runner merge`: takes the better answers from folders and zips.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::Error;
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::cli::render::words::counted;
use crate::exchange::merge::{Change, MergeReport, Merged, Merger};
use crate::report::side::unmatched;
use crate::solve::{Cancel, Score};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Folders or zips of answers
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Leave behind the runs that a source folder has on record
    #[arg(long)]
    no_history: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "total")]
struct TotalLine {
    new: usize,
    improved: usize,
    unchanged: usize,
    faults: usize,
    runs: usize,
}

pub(crate) fn run(Arguments { sources, no_history, place }: Arguments) -> Result<Exit, Error> {
    let place = place.without_references();
    let folder = place.find_all()?.or_no_tasks()?;
    let merger = Merger::new(&folder, &sources)?;
    for (source, strays) in merger.strays().filter(|_| place.filter.filter().only.is_empty()) {
        unmatched(&source.to_string_lossy(), "answer", strays).into_iter().for_each(output::warn);
    }
    folder.store.allow_writing(Cancel::default(), output::warn);
    let MergeReport { tasks: merged, runs, faults } =
        merger.merge(!no_history, place.filter.filter().is_set());
    let faults: Vec<_> = merged.iter().flat_map(|task| task.faults.clone()).chain(faults).collect();
    faults.iter().for_each(output::error);

    let count = |change| merged.iter().filter(|task| task.status == change).count();
    let [new, improved, unchanged] = [Change::New, Change::Improved, Change::Unchanged].map(count);
    if place.json {
        merged.iter().try_for_each(output::json)?;
        output::json(&TotalLine { new, improved, unchanged, faults: faults.len(), runs })?;
    } else {
        if new + improved > 0 {
            output::line(format_args!("{}\n", gains(&merged)))?;
        }
        let (faults, runs) = (counted(faults.len(), "fault"), counted(runs, "run"));
        output::line(format_args!(
            "{new} new, {improved} improved, {unchanged} unchanged, {faults}; {runs} added to the history"
        ))?;
    }
    Ok(Exit::failed_if(!faults.is_empty() || !folder.unreadable.is_empty()))
}

fn gains(merged: &[Merged]) -> String {
    let shown = |score: &Option<Score>| output::or_dash(score.as_ref());
    let rows = merged.iter().filter_map(|task| {
        let name = match task.purchases.as_deref() {
            None => task.task.clone(),
            Some("") => format!("{}, nothing bought", task.task),
            Some(bought) => format!("{}, bought {bought}", task.task),
        };
        Some(vec![name, shown(&task.before), shown(&task.after), task.from.clone()?])
    });
    output::table(&["task", ">before", ">after", "from"], rows)
}
