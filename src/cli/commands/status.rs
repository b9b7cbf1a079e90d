//! `runner status`: what the live runs on a folder are doing, and what `on_best` has still to take.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::words::{counted, local_time, span};
use crate::cli::render::{output, team};
use crate::exchange::on_best::{self, Pending};
use crate::store::{HostStatus, Run, RunStatus};

/// A run that has not written its status for this long is suspended, or its disk is stuck.
const SILENCE: Duration = Duration::from_secs(10);

#[derive(Serialize)]
#[serde(tag = "type", rename = "status")]
struct Line<'a> {
    id: &'a str,
    name: Option<&'a str>,
    started: Timestamp,
    arguments: &'a [String],
    #[serde(flatten)]
    status: Option<RunStatus>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "pending")]
struct PendingLine<'a> {
    #[serde(flatten)]
    pending: &'a Pending,
}

pub(crate) fn run(place: Place) -> Result<Exit, Error> {
    let place = place.without_references();
    let folder = place.find()?;
    folder.store.unreadable().for_each(output::warn);
    let live = folder.store.live_runs();
    if place.json {
        for run @ Run { start, .. } in &live {
            let (id, name, arguments) = (&start.id, start.name.as_deref(), &start.arguments);
            let status = run.status();
            output::json(&Line { id, name, started: start.started, arguments, status })?;
        }
    } else if live.is_empty() {
        output::line("No run is live.")?;
    } else {
        output::line(live.iter().map(in_words).collect::<Vec<_>>().join("\n\n"))?;
    }
    let pending = on_best::pending(&folder);
    match place.json {
        true => output::json_lines(pending.iter().map(|pending| PendingLine { pending })),
        false => team::pending(&pending).iter().try_for_each(output::line),
    }
    .map(|()| Exit::Done)
}

fn in_words(run: &Run) -> String {
    let (now, start) = (Timestamp::now(), &run.start);
    let (age, command) = (span(between(start.started, now)), shell_words::join(&start.arguments));
    let mut lines = vec![format!("{}: started {age} ago, as runner {command}", run.label())];
    lines.extend(run.status().iter().flat_map(|status| details(status, now)));
    lines.iter().map(|line| printable(line.trim_end())).collect::<Vec<_>>().join("\n  ")
}

fn details(status: &RunStatus, now: Timestamp) -> Vec<String> {
    let RunStatus { pid, tasks, reached, new, improved, failed, trials, .. } = *status;
    let trials = match status.planned_trials {
        Some(planned) if planned == tasks => String::new(),
        Some(planned) => format!(", {trials} of {planned} trials"),
        None => format!(", {}", counted(trials, "trial")),
    };
    let tasks = match status.runs {
        0 | 1 => counted(tasks, "task"),
        runs => format!("{tasks} results of {runs} runs"),
    };
    let mut lines = vec![format!(
        "{reached} of {tasks}{trials}: {new} new, {improved} improved, {failed} failed"
    )];
    lines.push(match (between(status.updated, now), status.expected_end) {
        (silence, _) if silence > SILENCE => {
            format!("no news for {}: process {pid} may be suspended", span(silence))
        }
        (_, Some(end)) => {
            format!("expected end: {}, in {}", local_time(end), span(between(now, end)))
        }
        (_, None) => "expected end: not known yet".into(),
    });
    for HostStatus { name, slots, running, trials, lost } in &status.hosts {
        let slots = slots.map(|slots| format!(" of {slots}")).unwrap_or_default();
        let state =
            lost.as_ref().map_or(format!("{running}{slots} busy"), |it| format!("lost ({it})"));
        lines.push(format!("host {name}: {state}, {} done", counted(*trials, "trial")));
    }
    for work in &status.working {
        let host = work.host.as_ref().map(|host| format!(", on {host}"));
        let allowed = work.deadline.map(|end| format!(" of {}", span(between(work.since, end))));
        let best = (!work.best.is_null()).then(|| format!(", best {}", score(&work.best)));
        let (took, rest) = (span(between(work.since, now)), [allowed, best, host]);
        let rest: String = rest.into_iter().flatten().collect();
        lines.push(format!("working on {}: {took}{rest}", work.task));
    }
    for gain in &status.gains {
        lines.push(format!(
            "gain on {}: {} -> {}",
            gain.task,
            score(&gain.before),
            score(&gain.after)
        ));
    }
    lines.extend(status.failures.iter().map(|it| format!("failure: {}", it.failure)));
    lines
}

fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    Duration::try_from(later.duration_since(earlier)).unwrap_or_default()
}

fn score(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}
