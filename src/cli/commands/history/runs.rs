//! `runner history`: a line for each recorded run.

use std::cell::LazyCell;

use serde::Serialize;

use crate::base::Error;
use crate::cli::render::output;
use crate::cli::render::own_result;
use crate::cli::render::words::{counted, local_time, span_of};
use crate::results::{
    RunState, RunTotals, Scoreboard, StatusCounts, Totals, TuningOutcome, race_ending,
};
use crate::store::{RaceRecord, Run, RunStart, Tuned};

#[derive(Serialize)]
#[serde(tag = "type", rename = "run")]
struct RunLine<'a> {
    #[serde(flatten)]
    start: &'a RunStart,
    /// A live run is `unfinished`.
    state: &'static str,
    live: bool,
    /// From start to end, in seconds.
    elapsed: Option<f64>,
    attempted: usize,
    #[serde(flatten)]
    counts: StatusCounts,
    #[serde(flatten)]
    totals: RunTotals,
    /// Why it has no totals, if another version of the judge scored it.
    unscored: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tuned: Option<Tuned>,
    #[serde(skip_serializing_if = "Option::is_none")]
    race: Option<&'a RaceRecord>,
    pinned: bool,
}

pub(super) fn print(scoreboard: &Scoreboard, as_json: bool) -> Result<(), Error> {
    // Only totals need the tasks, and runs of the built-in search seldom have any.
    let tasks = LazyCell::new(|| scoreboard.tasks());
    let line = |run| -> Result<_, Error> {
        let (Run { start, end, .. }, records) = (run, scoreboard.read(run)?);
        let (state, (attempted, counts)) = (RunState::of(run), StatusCounts::of_run(&records));
        let totals = match records.values().any(|record| record.verdict.is_some()) {
            true => scoreboard
                .with_present_judge(run, records)
                .map(|it| scoreboard.totals(&tasks, run, &it)),
            false => Ok(RunTotals::default()),
        };
        Ok(RunLine {
            start,
            state: state.min(RunState::Unfinished).words(),
            live: state == RunState::Live,
            elapsed: end.as_ref().map(|end| end.seconds),
            attempted,
            counts,
            unscored: totals.as_ref().err().map(Error::to_string),
            totals: totals.unwrap_or_default(),
            race: race_ending(run, &scoreboard.folder.kinds),
            pinned: run.pinned > 0,
            tuned: TuningOutcome::of(run, scoreboard.folder).and_then(|it| it.tuned),
        })
    };
    let runs = &scoreboard.history().runs;
    let mut lines = runs.iter().filter_map(|run| line(run).map_err(output::warn).ok());
    match runs[..] {
        _ if as_json => lines.try_for_each(|line| output::json(&line)),
        [] => output::line("No runs on record."),
        _ => output::line(table(&lines.collect::<Vec<_>>())),
    }
}

fn table(lines: &[RunLine]) -> String {
    let has_totals =
        lines.iter().any(|line| !line.totals.totals.is_empty() || line.unscored.is_some());
    let rows = lines.iter().map(|line| {
        let RunLine { start, state, attempted, counts, totals, .. } = line;
        let took = match line.elapsed.map(span_of) {
            _ if line.live => RunState::Live.words().into(),
            Some(took) if *state == RunState::Finished.words() => took,
            Some(took) => format!("{took}, {state}"),
            None => state.to_string(),
        };
        let mut row = vec![start.label().into(), local_time(start.started), took];
        row.extend(
            [*attempted, counts.new, counts.improved, counts.failed].map(|it| it.to_string()),
        );
        if has_totals {
            let shown =
                totals.grand_total.as_ref().map_or(&totals.totals[..], std::slice::from_ref);
            let each = |words: fn(&Totals) -> String| {
                shown.iter().map(words).collect::<Vec<_>>().join("; ")
            };
            let tasks = shown.iter().map(|totals| totals.tasks).sum();
            let part =
                (1..*attempted).contains(&tasks).then(|| format!(" on {}", counted(tasks, "task")));
            row.push(each(|it| own_result::total(it)) + &part.unwrap_or_default());
            row.push(
                line.unscored
                    .as_ref()
                    .map_or(each(own_result::verdicts), |_| "by another judge".into()),
            );
            row.push(each(|it| format!("{:.3} s", it.slowest_seconds)));
        }
        let race = line.race.filter(|race| race.run == start.id).and_then(|race| race.verdict);
        let outcome = line.tuned.as_ref().map(|it| &*it.set).or(race.map(|it| it.word()));
        let outcome = outcome.map(|outcome| format!("  => {outcome}"));
        let note = start.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let pin = line.pinned.then(|| format!("  (pinned{note})"));
        row.push(
            [Some(shell_words::join(&start.arguments)), outcome, pin]
                .into_iter()
                .flatten()
                .collect(),
        );
        row
    });
    let mut headings = vec!["run", "started", ">took", ">tasks", ">new", ">improved", ">failed"];
    headings.extend([">total", "verdicts", ">slowest"].iter().filter(|_| has_totals));
    headings.push("arguments");
    output::table(&headings, rows)
}
