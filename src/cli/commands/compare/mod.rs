//! `runner compare`: pairs each side with the first, task by task.

mod findings;
mod json;
mod spreadsheet;
mod tables;

use std::time::Duration;

use self::findings::Findings;
use crate::base::Error;
use crate::cli::exit::Exit;
use crate::cli::flags::effort::duration;
use crate::cli::flags::place::Place;
use crate::cli::flags::purse::{self, PurseFlags};
use crate::cli::render::output;
use crate::cli::render::words::span;
use crate::report::compare::SideBySide;
use crate::report::side::Side;
use crate::results::{Attempt, Grouping, Scoreboard};
use crate::solve::Goal;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each is a folder of answers, a zip, a run's name or a CSV with the columns task,time.
    /// The first is the baseline
    #[arg(required = true, num_args = 2.., value_name = "SIDE")]
    sides: Vec<String>,
    /// Add rows by a feature: N, N:3 for three groups, or N:10,50 for their upper ends; may be repeated
    #[arg(long, value_name = "FEATURE[:GROUPS]")]
    by: Vec<Grouping>,
    /// Compare the runs as they stood after so many seconds on each task
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| duration(text, 1.0))]
    at: Option<Duration>,
    /// Which way is better, for tables without their tasks [default: min]
    #[arg(long, value_parser = ["min", "max"])]
    goal: Option<String>,
    /// One row per task and side, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    purse: PurseFlags,
    #[command(flatten)]
    place: Place,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { sides, by, at, goal, csv, purse, place } = arguments;
    let folder = place.find()?;
    let has_tasks = !folder.tasks.is_empty();
    if has_tasks && goal.is_some() {
        return Err(Error::cannot_start("--goal is for tables alone; these tasks have their own"));
    } else if !has_tasks && !by.is_empty() {
        return Err(folder.no_tasks().with("--by needs their features"));
    }
    let scoreboard = Scoreboard::new(&folder);
    let table_goal = if goal.as_deref() == Some("max") { Goal::Max } else { Goal::Min };
    let sides = sides.iter().map(|spec| Side::open_on(&scoreboard, spec, table_goal));
    let mut sides = sides.collect::<Result<Vec<_>, _>>()?;
    let choices = purse.spend_for(&mut sides, &place)?;
    let mut all = SideBySide::new(&scoreboard, &sides, table_goal)?;
    if let Some(time) = at {
        if sides.iter().all(|side| side.runs().is_none()) {
            return Err(Error::cannot_start(
                "--at is for runs; a folder, a zip or a table has no times",
            ));
        }
        all.tasks = all.tasks.into_iter().map(|task| task.at(time.as_secs_f64())).collect();
    }
    let findings = Findings::new(&sides, &all, all.splits(&folder, &by)?);
    if place.json {
        json::print(&findings)?;
    } else if csv {
        output::print(spreadsheet::csv(&findings))?;
    } else {
        if let Some(time) = at {
            output::line(format_args!(
                "The runs as they stood after {} on each task\n",
                span(time)
            ))?;
        }
        output::line(tables::render(&findings))?;
    }

    for choice in choices.iter().filter(|_| !csv) {
        purse::print(Some(choice), place.json)?;
    }
    if !has_tasks && goal.is_none() {
        let note =
            "With no task to give the goal, lower counts as better; --goal max turns that round.";
        if place.json || csv { output::note(note) } else { output::line(format!("\n{note}"))? }
    }
    all.errors.iter().for_each(output::error);
    sides.iter().flat_map(|side| &side.warnings).for_each(output::warn);
    for (_, label, pairing) in findings.challengers() {
        for inequality in pairing.inequalities() {
            output::warn(format_args!("{} and {label} had {inequality}", findings.baseline()));
        }
    }
    let mut results = all.tasks.iter().flat_map(|task| &task.results);
    let any_invalid = results.any(|result| matches!(result.attempt, Attempt::Invalid(_)));
    Ok(Exit::failed_if(any_invalid || !all.errors.is_empty() || !folder.unreadable.is_empty()))
}
