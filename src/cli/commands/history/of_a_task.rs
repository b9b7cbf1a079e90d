//! `runner history TASK`: each run's work on one task, and what changed its kept answer between them.

use jiff::Timestamp;
use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::words::{local_time, span_of};
use crate::results::{Cause, Observation, Scoreboard, Task, changes};
use crate::solve::Score;
use crate::store::{Ending, Judge, Run, TrialRecord};
use crate::tasks::{StoredAnswer, TaskFile};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum EventLine<'a> {
    /// All of one run's work on the task.
    Attempt {
        task: &'a str,
        run: &'a str,
        name: Option<&'a str>,
        started: Timestamp,
        seed: u64,
        seconds: f64,
        start: Option<&'a Score>,
        own: Option<&'a Score>,
        kept: Option<&'a Score>,
        new_best: bool,
        ending: Ending,
        failure: Option<&'a str>,
    },
    /// A better answer turned up that no recorded run found, as after merging a zip.
    Arrival { task: &'a str, kept: Option<Score> },
    /// The answer was deleted, damaged or overwritten by a worse one.
    Loss { task: &'a str, kept: Option<Score> },
    /// The user chose a worse answer and withdrew the better one, as `runner restore` does.
    Withdrawal { task: &'a str, kept: Option<Score> },
    /// Another version of the judge gives the kept answer this score.
    Rejudged { task: &'a str, kept: Option<Score> },
    /// The task or its purchases were edited, so earlier scores no longer count.
    Change { task: &'a str },
}

pub(super) fn print(scoreboard: &Scoreboard, file: &TaskFile, as_json: bool) -> Result<(), Error> {
    let StoredAnswer { task, entry, reason, .. } = StoredAnswer::of(file);
    reason.iter().filter(|_| task.is_none()).for_each(output::warn);
    let kept = entry.map(|entry| entry.score);
    let record = |run| Some((run, scoreboard.read_task(run, file).map_err(output::warn).ok()??));
    let records: Vec<_> = scoreboard.history().runs.iter().filter_map(record).collect();
    let withdrawn = task.as_ref().map(|open| file.store.withdrawn(&file.slot, open));
    let now = task.map(|open| {
        let judge = Some(Observation::judge_named(&open.version()));
        (Task::of(file, &open).digest, Observation::now(records.len(), kept.clone(), judge))
    });
    let lines = events(&file.name, &records, now, &withdrawn.unwrap_or_default());
    if as_json {
        return lines.iter().try_for_each(output::json);
    }
    if !lines.is_empty() {
        let headings = ["run", "started", ">time", ">start", ">found", ">new best", ""];
        output::line(format_args!("{}\n", output::table(&headings, lines.iter().map(row))))?;
    }
    let kept =
        kept.map_or("no valid answer is kept".into(), |it| format!("the kept answer scores {it}"));
    output::line(format_args!("{}: {kept}", printable(&file.name)))
}

/// Oldest first. `now` is the task's digest and its kept score, unless they cannot be read.
fn events<'a>(
    task: &'a str,
    records: &'a [(&Run, TrialRecord)],
    now: Option<(String, Observation<'a>)>,
    withdrawn: &[(Timestamp, Score)],
) -> Vec<EventLine<'a>> {
    let recorded = records.iter().enumerate();
    let recorded =
        recorded.map(|(step, (run, it))| (it.digest.clone(), Observation::of(step, run, it)));
    // A run that could not read the task has no digest, and says nothing of its answer.
    let seen: Vec<_> = recorded.chain(now).filter(|(digest, _)| !digest.is_empty()).collect();
    let (mut lines, mut new_bests) = (Vec::new(), vec![false; records.len()]);
    for (version, seen) in seen.chunk_by(|one, other| one.0 == other.0).enumerate() {
        lines.extend((version > 0).then(|| (seen[0].1.step, EventLine::Change { task })));
        let seen: Vec<_> = seen.iter().map(|(_, it)| it.clone()).collect();
        for change in changes(&seen, withdrawn) {
            let (step, kept) = (change.step, change.to);
            match change.cause {
                Cause::Withdrawal => lines.push((step, EventLine::Withdrawal { task, kept })),
                Cause::Run => new_bests[step] = true,
                Cause::Loss => lines.push((step, EventLine::Loss { task, kept })),
                Cause::Judge => lines.push((step, EventLine::Rejudged { task, kept })),
                Cause::Start | Cause::Arrival => {
                    lines.push((step, EventLine::Arrival { task, kept }))
                }
            }
        }
    }
    lines.extend(records.iter().zip(new_bests).enumerate().map(
        |(step, ((run, record), new_best))| {
            let attempt = EventLine::Attempt {
                task,
                run: &run.start.id,
                name: run.start.name.as_deref(),
                started: run.start.started,
                seed: record.seed,
                seconds: record.seconds,
                start: record.start.as_ref(),
                own: record.own.as_ref(),
                kept: record.kept.as_ref(),
                new_best,
                ending: record.ending,
                failure: record.failure.as_deref(),
            };
            (step, attempt)
        },
    ));
    lines.sort_by_key(|(step, _)| *step);
    lines.into_iter().map(|(_, line)| line).collect()
}

fn row(line: &EventLine) -> Vec<String> {
    let outside =
        |best: String, remark: &str| ["-", "", "", "", "", &best, remark].map(String::from).into();
    match line {
        EventLine::Attempt {
            run,
            name,
            started,
            seconds,
            start,
            own,
            kept,
            new_best,
            failure,
            ..
        } => {
            vec![
                name.unwrap_or(run).into(),
                local_time(*started),
                span_of(*seconds),
                or_dash(*start),
                or_dash(*own),
                if *new_best { or_dash(*kept) } else { String::new() },
                failure.unwrap_or_default().into(),
            ]
        }
        EventLine::Arrival { kept, .. } => {
            outside(or_dash(kept.as_ref()), "not from a recorded run")
        }
        EventLine::Loss { kept, .. } => {
            outside(or_dash(kept.as_ref()), "the kept answer was lost, or replaced by a worse one")
        }
        EventLine::Withdrawal { kept, .. } => {
            outside(or_dash(kept.as_ref()), "chosen by you; the better answer is withdrawn")
        }
        EventLine::Rejudged { kept, .. } => outside(or_dash(kept.as_ref()), "the judge changed"),
        EventLine::Change { .. } => outside(String::new(), "the task or its purchases changed"),
    }
}
