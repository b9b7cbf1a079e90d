//! `runner scores --run`: what one run earned on each task, whatever is kept now.

use std::cmp::Ordering;

use serde::Serialize;
use serde_json::json;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::own_result;
use crate::cli::render::words::counted;
use crate::report::compare::mean;
use crate::report::side::Recorded;
use crate::report::totals::{Field, Totals, merit};
use crate::solve::Score;
use crate::store::{Judge, TrialRecord, Verdict};
use crate::tasks::{Folder, StoredAnswer, TaskFile};

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Order {
    #[default]
    Task,
    /// By the share of the best score
    Relative,
    Score,
    Time,
    Memory,
}

/// Of several seeds: the mean score of those that have one, the mean share of them all, and the
/// worst of all else.
#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
struct Row<'a> {
    task: &'a str,
    kind: &'a str,
    status: Verdict,
    score: Option<Score>,
    best: Option<&'a Score>,
    relative: f64,
    seconds: f64,
    memory_mb: Option<f64>,
    seeds: usize,
    failed: usize,
    reason: Option<&'a str>,
    unchecked: bool,
}

pub(super) fn list(
    folder: &Folder,
    name: &str,
    order: Order,
    as_json: bool,
) -> Result<Exit, Error> {
    let history = folder.history();
    history.unreadable.iter().for_each(output::warn);
    let recorded = Recorded::named(name, &history)?;
    recorded.caveats(name).iter().for_each(output::warn);
    let tried: Vec<_> = folder.map(|file| result(&recorded, file)).into_iter().flatten().collect();

    let start = &recorded.runs.last().expect("a name has a run").start;
    let mut others = history.runs;
    others.retain(|run| run.start.id == start.id || !recorded.runs.contains(run));
    let mut field = Field::of_latest(&others);
    for (total, kept) in &tried {
        kept.iter().for_each(|kept| field.keep(total, kept.clone()));
    }
    let totals = Totals::of(&start.id, tried.iter().map(|it| it.0), &field, &folder.formulas());
    let mut rows: Vec<_> =
        tried.iter().map(|(total, kept)| row(total, kept.as_ref(), &field)).collect();
    rows.sort_by(|one, other| order.of(one, other));

    let untried = folder.tasks.len() - rows.len();
    if as_json {
        rows.iter().try_for_each(output::json)?;
        for totals in &totals {
            let mut line = json!(totals);
            (line["type"], line["run"]) = (json!("total"), json!(start.id));
            (line["name"], line["params"]) = (json!(start.name), json!(start.params));
            output::json(&line)?;
        }
    } else {
        let mut lines = Vec::from_iter((!rows.is_empty()).then(|| table(&rows) + "\n"));
        lines.extend(totals.iter().flat_map(own_result::lines));
        let settings = start.params.iter().map(|(name, it)| printable(&format!("{name}={it}")));
        let settings = settings.collect::<Vec<_>>().join(" ");
        lines.extend((!settings.is_empty()).then(|| format!("Parameters: {settings}")));
        lines.extend((untried > 0).then(|| format!("Not tried: {}", counted(untried, "task"))));
        output::line(lines.join("\n"))?;
    }
    Ok(Exit::failed_if(!folder.unreadable.is_empty()))
}

/// The run's total for a task that it tried, and the best score for the task as it was then.
fn result<'a>(recorded: &'a Recorded, file: &TaskFile) -> Option<(&'a TrialRecord, Option<Score>)> {
    let total = &recorded.finding(file).filter(|it| it.total.verdict.is_some())?.total;
    let StoredAnswer { task, entry, .. } = StoredAnswer::of(file);
    let is_same_task = task.is_some_and(|task| task.digest().to_string() == total.digest);
    Some((total, entry.filter(|_| is_same_task).map(|it| it.score).or_else(|| total.kept.clone())))
}

fn row<'a>(total: &'a TrialRecord, best: Option<&'a Score>, field: &Field) -> Row<'a> {
    let samples = total.samples();
    Row {
        task: &total.task,
        kind: &total.kind,
        status: samples.iter().map(|sample| sample.verdict).max().unwrap_or(Verdict::Unjudged),
        score: Score::mean(samples.iter().flat_map(|sample| &sample.score)),
        best,
        relative: mean(samples.iter().map(|sample| field.share(total, sample.score.as_ref()))),
        seconds: samples.iter().map(|sample| sample.seconds).fold(0.0, f64::max),
        memory_mb: samples.iter().filter_map(|sample| sample.memory_mb).reduce(f64::max),
        seeds: samples.len(),
        failed: samples.iter().filter(|sample| sample.score.is_none()).count(),
        reason: total.failure.as_deref(),
        unchecked: total.unchecked,
    }
}

impl Order {
    /// The worst comes first, and equals stay in the order of their names.
    fn of(self, one: &Row, other: &Row) -> Ordering {
        let goodness = |row: &Row| match self {
            Order::Task => 0.0,
            Order::Relative => row.relative,
            Order::Score => merit(row.score.as_ref()),
            Order::Time => -row.seconds,
            Order::Memory => -row.memory_mb.unwrap_or(0.0),
        };
        goodness(one).total_cmp(&goodness(other))
    }
}

fn table(rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let status = [
            Some(row.status.words().to_owned()),
            (row.unchecked && row.score.is_some()).then(|| "unchecked".into()),
            (row.seeds > 1)
                .then(|| format!("{} of {} seeds scored", row.seeds - row.failed, row.seeds)),
        ];
        vec![
            row.task.into(),
            or_dash(row.score.as_ref()),
            or_dash(row.best),
            own_result::percent(row.relative),
            format!("{:.3} s", row.seconds),
            or_dash(row.memory_mb.map(|megabytes| format!("{megabytes:.0} MB"))),
            status.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    });
    output::table(&["task", ">score", ">best", ">share", ">time", ">memory", "status"], cells)
}
