//! Prints a run's progress: bars on a terminal, and plain lines anywhere else.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::bars::Bars;
use super::output::{self, Style};
use super::own_result;
use super::summary::{self, by, change, json_row};
use super::words::{counted, in_local_zone, span};
use crate::base::{Error, folder_of, printable};
use crate::batch::{Prepared, Summary, TaskResult, Update};
use crate::program::Parameters;
use crate::results::{Baselines, Scoreboard, Status};
use crate::store::{Ending, RunStart};
use crate::tasks::Folder;

/// The first JSON line of a run or a tuning.
#[derive(Serialize)]
#[serde(tag = "type", rename = "start")]
pub(crate) struct StartLine {
    id: String,
    name: Option<String>,
    seed: u64,
    tasks: usize,
    cores: usize,
    params: Parameters,
    solutions: String,
    expected_seconds: Option<f64>,
}

impl StartLine {
    pub(crate) fn of(start: &RunStart, prepared: &Prepared) -> Self {
        Self {
            id: start.id.clone(),
            name: start.name.clone(),
            seed: start.seed,
            tasks: start.tasks,
            cores: prepared.options.effort.cores,
            params: start.params.clone(),
            solutions: prepared.folder.layout.answers().to_string_lossy().into(),
            expected_seconds: prepared.expected.map(|time| time.as_secs_f64()),
        }
    }
}

pub(crate) struct Progress {
    /// The scores that were known at the start, which a task's share is measured against.
    baselines: Baselines,
    style: Style,
    /// What is said at the start: as errors, as JSON, and in words.
    opening: (Vec<Error>, Vec<StartLine>, Vec<String>),
    /// The names of a sweep's runs; empty for any other command.
    settings: Vec<String>,
    tasks: usize,
    night: Option<Duration>,
    bars: Option<Bars>,
    /// The last line printed for each row. A night tries a task many times, so a line is printed
    /// only if it differs.
    last_lines: HashMap<usize, (String, bool)>,
    /// The rows of which a failure has been shown.
    told_failures: HashSet<usize>,
    reached: usize,
}

impl Progress {
    /// Prints nothing yet.
    pub(crate) fn new(style: Style, prepared: &Prepared) -> Self {
        let Prepared { folder, runs, expected, .. } = prepared;
        let start = &runs[0];
        let settings: Vec<_> =
            runs.iter().filter(|_| runs.len() > 1).map(|it| it.label().into()).collect();
        let words = match folder.tasks.is_empty() {
            true => {
                vec![format!("warning: no task to solve in {}", folder.layout.tasks().display())]
            }
            false => {
                vec![plan(start, runs.len()), destination(folder), expected_end(*expected, start)]
            }
        };
        Self {
            baselines: Scoreboard::new(folder).known_scores(),
            style,
            opening: (
                folder.unreadable.clone(),
                runs.iter().map(|it| StartLine::of(it, prepared)).collect(),
                words,
            ),
            settings,
            tasks: folder.tasks.len() * runs.len(),
            night: expected.filter(|_| start.night_seconds.is_some()),
            bars: None,
            last_lines: HashMap::new(),
            told_failures: HashSet::new(),
            reached: 0,
        }
    }

    pub(crate) fn begin(&mut self) {
        let (unreadable, json, words) = &self.opening;
        unreadable.iter().for_each(output::error);
        if self.style.json && self.settings.is_empty() {
            // If standard output keeps failing, that is reported with the summary.
            let _ = output::json(&json[0]);
        }
        if !self.style.quiet {
            words.iter().for_each(|line| output::note(printable(line)));
            self.bars =
                Bars::on_terminal(self.night, !self.settings.is_empty()).filter(|_| self.tasks > 0);
        }
    }

    pub(crate) fn show(&mut self, update: &Update) {
        if !self.style.quiet && !update.warnings.is_empty() {
            self.above_bars(|| update.warnings.iter().for_each(output::warn));
        }
        update.results.iter().for_each(|result| self.recorded(result));
        if let Some(bars) = &mut self.bars {
            bars.show(update);
        }
    }

    pub(crate) fn hide_bars(&mut self) {
        self.bars = None;
    }

    /// Prints the summaries. A sweep's trials are interleaved, so the JSON lines of each of its
    /// runs come together only now.
    pub(crate) fn finish(self, summaries: &[Summary]) -> Result<(), Error> {
        summaries[0].given_up.iter().for_each(output::error);
        for (place, summary) in summaries.iter().enumerate() {
            match self.settings.get(place) {
                Some(_) if self.style.json => {
                    output::json(&self.opening.1[place])?;
                    let mut reached = summary.results.iter().filter(|result| result.reached);
                    reached
                        .try_for_each(|result| output::json(&json_row(result, &self.baselines)))?;
                }
                Some(name) if !self.style.quiet => {
                    let (number, count) = (place + 1, summaries.len());
                    output::line(format_args!(
                        "\nSetting {number} of {count}: {}",
                        printable(name)
                    ))?;
                }
                _ => {}
            }
            summary::print(summary, &self.baselines, self.style)?;
        }
        Ok(())
    }

    fn above_bars(&self, print: impl FnOnce()) {
        match &self.bars {
            Some(bars) => bars.suspend(print),
            None => print(),
        }
    }

    fn recorded(&mut self, result: &TaskResult) {
        if result.reached && self.style.json && self.settings.is_empty() {
            self.above_bars(|| drop(output::json(&json_row(result, &self.baselines))));
        }
        // Of several seeds, only the one that failed is shown as a failure.
        let has_scored = result.total.pooled.last().is_some_and(|seed| seed.score.is_some());
        let failure = result.total.failure.clone().filter(|_| !has_scored);
        let of_its_run = |line: String| {
            self.settings.get(result.run).map_or(line.clone(), |name| format!("{name}: {line}"))
        };
        // One solver's failure does not hide what the others go on to gain.
        let is_one_of_several = result.status() != Status::Failed;
        if let Some(failure) = failure.as_ref().filter(|_| is_one_of_several)
            && self.told_failures.insert(result.index)
        {
            self.above_bars(|| output::error(of_its_run(failure.clone())));
        }
        let failure = failure.filter(|_| !is_one_of_several);
        self.told_failures.extend(failure.as_ref().map(|_| result.index));
        let line = of_its_run(
            failure
                .clone()
                .unwrap_or_else(|| describe(result, &self.baselines, self.night.is_some())),
        );
        let last = self.last_lines.insert(result.index, (line.clone(), result.reached));
        let (last_line, was_reached) = last.unwrap_or_default();
        self.reached += usize::from(result.reached && !was_reached && result.variant_of.is_none());
        if line == last_line {
            return;
        }
        let is_a_result = result.total.verdict.is_some() && self.night.is_none();
        if failure.is_some() {
            self.above_bars(|| output::error(line));
        } else if (self.bars.is_none() || is_a_result) && !self.style.quiet {
            let line = format!("[{}/{}] {}", self.reached, self.tasks, printable(&line));
            self.above_bars(|| output::note(line));
        }
    }
}

fn plan(start: &RunStart, runs: usize) -> String {
    let limit = match (start.work, start.seconds.map(Duration::from_secs_f64), start.night_seconds)
    {
        (Some(units), ..) => format!("{units} units of work each"),
        (_, Some(limit), None) => format!("up to {} each", span(limit)),
        (_, Some(limit), Some(_)) => format!("as a night, up to {} a trial", span(limit)),
        (_, None, _) => "as a night".into(),
    };
    let (tasks, cores) = (counted(start.tasks, "task"), counted(start.cores, "core"));
    let shard = start.shard.as_ref().map_or(String::new(), |shard| format!(" (shard {shard})"));
    let repeats = start.repeats.map_or(String::new(), |count| format!(" with {count} seeds each"));
    let params: String = start.params.iter().map(|(name, it)| format!(", {name}={it}")).collect();
    let params = if runs > 1 { format!(", for each of {runs} settings") } else { params };
    format!("{tasks}{shard}{repeats} on {cores}, {limit}, seed {}{params}", start.seed)
}

fn describe(result: &TaskResult, baselines: &Baselines, is_night: bool) -> String {
    let (task, change) = (&result.total.task, change(result));
    let remark = match (result.total.ending, result.status()) {
        (Ending::Skipped, _) => "proved before, skipped",
        (Ending::Quick, _) => "quick answer",
        (Ending::Cancelled, _) => "stopped",
        (_, Status::New) => "new",
        (_, Status::Improved) => "improved",
        _ => "unchanged",
    };
    let remark = format!("{remark} {}", by(result));
    let remark = remark.trim_end();
    let proved = if result.total.ending == Ending::Proved { ", proved" } else { "" };
    match own_result::of_a_task(&result.total, baselines).filter(|_| !is_night) {
        Some(own) => format!("{task}: {own}; kept: {change}, {remark}{proved}"),
        None => format!("{task}: {change}, {remark}{proved}"),
    }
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
    let now = in_local_zone(Timestamp::now());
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
