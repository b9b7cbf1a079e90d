//! `runner compare`: pairs each side with the first, task by task.

mod findings;
mod records;
mod tables;

use self::findings::Findings;
use super::exit::Exit;
use super::output;
use super::place::Place;
use crate::base::Error;
use crate::report::compare::{Comparison, Pairing};
use crate::report::side::{Outcome, Side};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Each is a folder of answers, a zip, a run's name or a CSV with the columns task,time.
    /// The first is the baseline
    #[arg(required = true, num_args = 2.., value_name = "SIDE")]
    sides: Vec<String>,
    /// One row per task and side, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    place: Place,
}

pub(super) fn run(Arguments { sides: labels, csv, place }: Arguments) -> Result<Exit, Error> {
    let folder = place.find()?;
    let sides = Side::open_all(&labels, &folder)?;
    let comparison = Comparison::new(&folder, &sides)?;
    let pairings: Vec<_> =
        (1..sides.len()).map(|side| Pairing::new(&comparison.rows, side)).collect();
    let findings = Findings { labels: &labels, comparison: &comparison, pairings };
    if place.json {
        records::json(&findings).iter().try_for_each(output::json)?;
    } else if csv {
        output::print(records::csv(&findings).map_err(Error::failed)?)?;
    } else {
        output::line(tables::render(&findings))?;
    }

    comparison.errors.iter().for_each(output::error);
    sides.iter().flat_map(|side| &side.warnings).for_each(output::warn);
    for (label, pairing) in findings.challengers() {
        for inequality in pairing.inequalities() {
            output::warn(format_args!("{} and {label} had {inequality}", labels[0]));
        }
    }
    let mut marks = comparison.rows.iter().flat_map(|row| &row.marks);
    let any_invalid = marks.any(|mark| matches!(mark.outcome, Outcome::Invalid(_)));
    Ok(Exit::failed_if(
        any_invalid || !comparison.errors.is_empty() || !folder.unreadable.is_empty(),
    ))
}
