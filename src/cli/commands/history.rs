//! `runner history`: lists past runs, or how one task's best came about.

use std::time::Duration;

use serde_json::{Value, json};

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::{Place, any_name};
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::own_result;
use crate::cli::render::words::{local_time, span};
use crate::exchange::names::find_task;
use crate::report::history::{Event, RunBrief, State, story};
use crate::report::totals::{Field, Totals};
use crate::store::History;
use crate::tasks::{Folder, TaskFile};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Show how this task's best came about; its extension may be left out
    #[arg(value_parser = any_name())]
    task: Option<String>,
    #[command(flatten)]
    place: Place,
}

pub(crate) fn run(Arguments { task, place }: Arguments) -> Result<Exit, Error> {
    let folder = place.find()?;
    let task = task.map(|name| find_task(&folder, &name)).transpose()?;
    let history = folder.history();
    history.unreadable.iter().for_each(output::warn);
    match task {
        Some(file) => print_story(&history, file, place.json)?,
        None => print_runs(&history, &folder, place.json)?,
    }
    Ok(Exit::failed_if(!folder.unreadable.is_empty()))
}

fn print_runs(history: &History, folder: &Folder, as_json: bool) -> Result<(), Error> {
    let (field, formulas) = (Field::of(&history.runs), folder.formulas());
    let briefs = history.runs.iter().map(|run| RunBrief::of(run, &field, &formulas));
    let briefs = briefs.filter_map(|brief| brief.map_err(output::warn).ok());
    if as_json {
        return briefs.into_iter().try_for_each(|brief| output::json(&brief));
    }
    if history.runs.is_empty() {
        return output::line("No runs on record.");
    }
    let briefs: Vec<_> = briefs.collect();
    let has_totals = briefs.iter().any(|brief| !brief.totals.is_empty());
    let rows = briefs.into_iter().map(|brief| {
        let RunBrief {
            start,
            state,
            elapsed,
            attempted,
            new,
            improved,
            failed,
            live,
            totals,
            tuned,
        } = brief;
        let took = match (state, elapsed.map(seconds)) {
            (State::Finished, Some(took)) => took,
            (_, Some(took)) => format!("{took}, stopped"),
            (_, None) if live => "running".into(),
            (_, None) => "unfinished".into(),
        };
        let mut row = vec![start.label().into(), local_time(start.started), took];
        row.extend([attempted, new, improved, failed].map(|count| count.to_string()));
        let each =
            |words: fn(&Totals) -> String| totals.iter().map(words).collect::<Vec<_>>().join("; ");
        let slowest = |it: &Totals| format!("{:.3} s", it.slowest_seconds);
        row.extend(
            [own_result::total, own_result::verdicts, slowest]
                .map(each)
                .into_iter()
                .filter(|_| has_totals),
        );
        let choice = tuned.map_or(String::new(), |tuned| format!("  => {}", tuned.set));
        row.push(shell_words::join(&start.arguments) + &choice);
        row
    });
    let mut headings = vec!["run", "started", ">took", ">tasks", ">new", ">improved", ">failed"];
    headings.extend([">total", "verdicts", ">slowest"].iter().filter(|_| has_totals));
    headings.push("arguments");
    output::line(output::table(&headings, rows))
}

fn print_story(history: &History, file: &TaskFile, as_json: bool) -> Result<(), Error> {
    let kept =
        file.open().and_then(|task| file.slot.load(&task)).inspect_err(|it| output::warn(it));
    let kept = kept.ok().and_then(|kept| kept.valid()).map(|entry| entry.score);
    let events = story(history, file, kept.as_ref(), output::warn);
    if as_json {
        return events.iter().try_for_each(|event| output::json(&event_json(&file.name, event)));
    }
    if !events.is_empty() {
        let headings = ["run", "started", ">time", ">start", ">found", ">new best", ""];
        output::line(format_args!("{}\n", output::table(&headings, events.iter().map(event_row))))?;
    }
    let kept =
        kept.map_or("no valid answer is kept".into(), |it| format!("the kept answer scores {it}"));
    output::line(format_args!("{}: {kept}", printable(&file.name)))
}

fn event_row(event: &Event) -> Vec<String> {
    let outside =
        |best: String, remark: &str| ["-", "", "", "", "", &best, remark].map(String::from).into();
    match event {
        Event::Run { run, total, is_best } => vec![
            run.label().into(),
            local_time(run.start.started),
            seconds(total.seconds),
            or_dash(total.start.as_ref()),
            or_dash(total.own.as_ref()),
            if *is_best { or_dash(total.gained()) } else { String::new() },
            total.failure.clone().unwrap_or_default(),
        ],
        Event::Arrived(score) => outside(score.to_string(), "not from a recorded run"),
        Event::Changed => outside(String::new(), "the task or its purchases changed"),
    }
}

fn event_json(task: &str, event: &Event) -> Value {
    match event {
        Event::Run { run, total, is_best } => json!({
            "type": "attempt", "task": task, "run": run.start.id, "name": run.start.name,
            "started": run.start.started.to_string(), "seed": total.seed, "seconds": total.seconds,
            "start": total.start, "own": total.own, "kept": total.kept, "new_best": is_best,
            "ending": total.ending, "failure": total.failure,
        }),
        Event::Arrived(score) => json!({"type": "arrival", "task": task, "kept": score}),
        Event::Changed => json!({"type": "change", "task": task}),
    }
}

fn seconds(seconds: f64) -> String {
    span(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}
