//! A run as it goes: bars on a terminal, plain lines anywhere else.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::bars::Bars;
use super::output;
use super::summary::{change, counted, json_row, span};
use crate::base::printable;
use crate::batch::{Event, Folder, Options, Status, TaskResult, Watcher};
use crate::store::{Conclusion, RunStart, folder_of};

#[derive(Debug, Clone, Copy)]
pub(super) struct Style {
    pub(super) quiet: bool,
    pub(super) json: bool,
}

pub(super) struct Progress<'a> {
    style: Style,
    options: &'a Options,
    bars: Option<Bars>,
    tasks: usize,
    reached: BTreeSet<usize>,
    /// A night tries a task many times, and only a change is worth a line.
    last_lines: Vec<String>,
}

impl<'a> Progress<'a> {
    pub(super) fn new(style: Style, options: &'a Options) -> Self {
        Self {
            style,
            options,
            bars: None,
            tasks: 0,
            reached: BTreeSet::new(),
            last_lines: Vec::new(),
        }
    }

    fn above_bars(&self, print: impl FnOnce()) {
        match &self.bars {
            Some(bars) => bars.suspend(print),
            None => print(),
        }
    }

    fn recorded(&mut self, result: &TaskResult) {
        if result.reached {
            self.reached.insert(result.index);
            if self.style.json {
                // A lasting fault of standard output is reported with the summary.
                self.above_bars(|| drop(output::json(&json_row(result))));
            }
        }
        let line = result.total.failure.clone().unwrap_or_else(|| describe(result));
        if line == std::mem::replace(&mut self.last_lines[result.index], line.clone()) {
            return;
        }
        if result.status() == Status::Failed {
            self.above_bars(|| output::error(line));
        } else if self.bars.is_none() && !self.style.quiet {
            output::note(format_args!(
                "[{}/{}] {}",
                self.reached.len(),
                self.tasks,
                printable(&line)
            ));
        }
    }

    fn plan(&self, start: &RunStart) -> String {
        let limit =
            match (start.work, start.seconds.map(Duration::from_secs_f64), start.night_seconds) {
                (Some(units), ..) => format!("{units} units of work each"),
                (_, Some(limit), None) => format!("up to {} each", span(limit)),
                (_, Some(limit), Some(_)) => format!("in rounds of up to {} each", span(limit)),
                (_, None, _) => "in rounds".into(),
            };
        let (tasks, cores) = (counted(start.tasks, "task"), counted(start.cores, "core"));
        let shard = self.options.shard.map_or(String::new(), |shard| format!(" (shard {shard})"));
        format!("{tasks}{shard} on {cores}, {limit}, seed {}", start.seed)
    }
}

impl Watcher for Progress<'_> {
    fn started(&mut self, folder: &Folder, start: &RunStart, expected: Option<Duration>) {
        self.tasks = folder.tasks.len();
        self.last_lines = vec![String::new(); self.tasks];
        folder.unreadable.iter().for_each(output::error);
        if self.style.json {
            let _ = output::json(&json!({
                "type": "start", "id": start.id, "name": start.name, "seed": start.seed,
                "tasks": start.tasks, "cores": start.cores,
                "solutions": folder.layout.answers().to_string_lossy(),
                "expected_seconds": expected.map(|time| time.as_secs_f64()),
            }));
        }
        if self.style.quiet {
            return;
        }
        if folder.tasks.is_empty() {
            let place = folder.layout.tasks().display();
            return output::warn(format_args!("no task to solve in {place}"));
        }
        output::note(self.plan(start));
        output::note(printable(&destination(folder)));
        output::note(expected_end(expected, start));
        self.bars = Bars::on_terminal(folder, start, expected);
    }

    fn event(&mut self, event: Event) {
        match &event {
            Event::Recorded(result) => self.recorded(result),
            Event::Warning(warning) if !self.style.quiet => {
                self.above_bars(|| output::warn(warning))
            }
            _ => {}
        }
        if let Some(bars) = &mut self.bars {
            bars.show(event);
        }
    }
}

fn describe(result: &TaskResult) -> String {
    let (task, change) = (&result.total.task, change(result));
    let remark = match (result.total.ending, result.status()) {
        (Conclusion::Skipped, _) => "proved before, skipped",
        (Conclusion::Quick, _) => "quick answer",
        (Conclusion::Cancelled, _) => "stopped",
        (_, Status::New) => "new",
        (_, Status::Improved) => "improved",
        _ => "unchanged",
    };
    let proved = if result.total.ending == Conclusion::Proved { ", proved" } else { "" };
    format!("{task}: {change}, {remark}{proved}")
}

fn destination(folder: &Folder) -> String {
    let mirrored =
        folder.tasks.iter().filter(|task| folder_of(task.slot.path()) != folder_of(&task.path));
    let places: Vec<&Path> = mirrored.map(|task| folder_of(task.slot.path())).collect();
    let Some(first) = places.first() else { return "Answers go beside their tasks".into() };
    let common = first.ancestors().find(|above| places.iter().all(|it| it.starts_with(above)));
    let rest = if places.len() < folder.tasks.len() { ", or else beside their tasks" } else { "" };
    format!("Answers go to {}{rest}", folder_of(&common.unwrap_or(first).join("-")).display())
}

fn expected_end(expected: Option<Duration>, start: &RunStart) -> String {
    let now =
        Timestamp::now().to_zoned_datetime(crate::batch::local_zone().unwrap_or(TimeZone::UTC));
    match expected.and_then(|time| Some((time, now.checked_add(time).ok()?))) {
        Some((time, end)) => {
            let end = end.checked_add(Duration::from_millis(500)).unwrap_or(end);
            let end =
                end.strftime(if end.date() == now.date() { "%H:%M:%S" } else { "%a %d %b %H:%M" });
            format!("Expected end: {end}, in {}; sooner if tasks finish early", span(time))
        }
        None if start.work.is_some() => "Expected end: when the work is done".into(),
        None => "Expected end: as soon as each task is solved".into(),
    }
}
