//! Prints a run's summary: its counts, largest gains and failures. The lists are cut short, so that
//! it fits a screen.

use serde::Serialize;
use serde_json::Value;

use super::output::{self, Style};
use super::words::{counted, rounded, span};
use super::{own_result, team};
use crate::base::{Error, printable};
use crate::batch::{Summary, TaskResult};
use crate::exchange::on_best::Pending;
use crate::results::{Baselines, Gaps, RunTotals, SolverResult, Status};
use crate::solve::Score;
use crate::store::{Ending, Verdict};
use crate::tasks::Features;

const MOST_GAINS: usize = 5;
const MOST_FAILURES: usize = 5;
const MOST_NAMES: usize = 4;

pub(crate) fn print(summary: &Summary, baselines: &Baselines, style: Style) -> Result<(), Error> {
    if style.json {
        let mut unreported = summary.results.iter().filter(|result| !result.reached);
        unreported.try_for_each(|result| output::json(&json_row(result, baselines)))?;
        return output::json(&json_totals(summary));
    }
    if style.quiet {
        return Ok(());
    }
    let own = summary.totals.all().flat_map(own_result::lines).collect();
    let sections = [
        totals(summary),
        own,
        gains(summary),
        team::solvers(&summary.solvers),
        not_reached(summary),
        failures(summary),
        team::pending(&summary.pending),
    ];
    let sections = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    output::line(sections.collect::<Vec<_>>().join("\n\n"))
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
pub(crate) struct TaskLine<'a> {
    task: &'a str,
    kind: &'a str,
    status: Status,
    start: Option<&'a Score>,
    own: Option<&'a Score>,
    score: Option<&'a Score>,
    proved: bool,
    reached: bool,
    points_gained: Option<Value>,
    seed: u64,
    seconds: f64,
    failure: Option<&'a str>,
    repeat: Option<&'a str>,
    log: Option<&'a str>,
    verdict: Option<Verdict>,
    share: Option<f64>,
    unchecked: bool,
    solver_seconds: Option<f64>,
    memory_mb: Option<f64>,
    data: &'a Features,
    solver: Option<&'a str>,
    host: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "summary")]
struct SummaryLine<'a> {
    tasks: usize,
    new: usize,
    improved: usize,
    unchanged: usize,
    skipped: usize,
    failed: usize,
    not_reached: usize,
    unreadable: usize,
    passed_over: usize,
    points_gained: Value,
    seconds: f64,
    cancelled: bool,
    solvers: &'a [SolverResult],
    reference: Option<Gaps>,
    pending: &'a [Pending],
    #[serde(flatten)]
    totals: &'a RunTotals,
}

pub(crate) fn json_row<'a>(result: &'a TaskResult, baselines: &Baselines) -> TaskLine<'a> {
    let total = &result.total;
    let (seed, share) = own_result::latest(total, baselines).unzip();
    TaskLine {
        task: &total.task,
        kind: &total.kind,
        status: result.status(),
        start: total.start.as_ref(),
        own: total.own.as_ref(),
        score: total.kept.as_ref(),
        proved: is_proved(result),
        reached: result.reached,
        points_gained: result.points_gained().map(json_points),
        seed: total.seed,
        seconds: total.seconds,
        failure: total.failure.as_deref(),
        repeat: total.repeat.as_deref(),
        log: total.log.as_deref(),
        verdict: seed.map(|seed| seed.verdict),
        share,
        unchecked: total.unchecked,
        solver_seconds: total.solver_seconds,
        memory_mb: total.memory_mb,
        data: &total.data,
        solver: total.solver.as_deref(),
        host: total.host.as_deref(),
    }
}

fn json_totals(summary: &Summary) -> SummaryLine<'_> {
    SummaryLine {
        tasks: summary.results.len(),
        new: summary.count(Status::New),
        improved: summary.count(Status::Improved),
        unchanged: summary.count(Status::Unchanged),
        skipped: summary.count(Status::Skipped),
        failed: summary.count(Status::Failed),
        not_reached: summary.count(Status::NotReached),
        unreadable: summary.unreadable.len(),
        passed_over: summary.passed_over,
        points_gained: json_points(
            summary.results.iter().filter_map(TaskResult::points_gained).sum(),
        ),
        seconds: summary.elapsed.as_secs_f64(),
        cancelled: summary.cancelled,
        solvers: &summary.solvers,
        reference: summary.gaps,
        pending: &summary.pending,
        totals: &summary.totals,
    }
}

/// Whole points have no decimal point.
fn json_points(points: f64) -> Value {
    let whole = points as i64;
    if whole as f64 == points { whole.into() } else { points.into() }
}

fn is_proved(result: &TaskResult) -> bool {
    matches!(result.total.ending, Ending::Proved | Ending::Skipped)
}

fn totals(summary: &Summary) -> Vec<String> {
    let count = |status| summary.count(status);
    let [new, improved, unchanged, failed] =
        [Status::New, Status::Improved, Status::Unchanged, Status::Failed].map(count);
    let mut counts =
        format!("{new} new, {improved} improved, {unchanged} unchanged, {failed} failed");
    for (status, words) in
        [(Status::Skipped, "skipped as proved"), (Status::NotReached, "not reached")]
    {
        if count(status) > 0 {
            counts += &format!(", {} {words}", count(status));
        }
    }
    let (tasks, time) = (counted(summary.results.len(), "task"), span(summary.elapsed));
    let when =
        if summary.cancelled || summary.given_up.is_some() { ", stopped after" } else { " in" };
    let mut lines = vec![format!("{tasks}{when} {time}: {counts}")];
    lines.extend(points(summary));
    lines.extend(
        summary
            .gaps
            .map(|gaps| format!("Gap of the kept answers to the reference: {}", team::gaps(gaps))),
    );
    if !summary.bought.is_empty() {
        let count = |status| summary.bought.iter().filter(|it| it.status() == status).count();
        let (sets, new, improved) =
            (summary.bought.len(), count(Status::New), count(Status::Improved));
        lines.push(format!(
            "With purchases: {} tried, {new} new, {improved} improved",
            counted(sets, "set")
        ));
    }
    let proved = summary.results.iter().filter(|it| it.total.ending == Ending::Proved).count();
    if proved > 0 {
        lines.push(format!("Proved in this run: {}", counted(proved, "task")));
    }
    if summary.passed_over > 0 {
        lines.push(format!(
            "Passed over: {} of no known kind",
            counted(summary.passed_over, "file")
        ));
    }
    if summary.results.iter().any(|it| it.total.solver_seconds.is_some()) {
        lines.push(format!(
            "The solver's standard error and answers: runner log {} TASK",
            summary.id
        ));
    }
    lines
}

fn points(summary: &Summary) -> Option<String> {
    let sum = |had_answer: bool| -> Option<f64> {
        let results = summary.results.iter().filter(|it| it.total.start.is_some() == had_answer);
        results.filter_map(TaskResult::points_gained).reduce(|sum, points| sum + points)
    };
    Some(match (sum(false), sum(true)) {
        (None, None) => return None,
        (Some(new), None) => format!("Points gained: {}, all by first answers", rounded(new)),
        (None, Some(better)) => format!("Points gained: {}", rounded(better)),
        (Some(new), Some(better)) => {
            let [all, new, better] = [new + better, new, better].map(rounded);
            format!("Points gained: {all} ({new} by first answers, {better} by better ones)")
        }
    })
}

/// The largest gains, and then first answers if there is room.
fn gains(summary: &Summary) -> Vec<String> {
    let mut gains: Vec<_> = summary.results.iter().filter(|it| it.gained().is_some()).collect();
    let size = |it: &TaskResult| {
        let percent = it.relative_gain().unwrap_or(0.0).to_bits();
        (
            it.total.start.is_some(),
            it.points_gained().map(|points| points.max(0.0).to_bits()),
            percent,
        )
    };
    gains.sort_by_key(|result| std::cmp::Reverse(size(result)));
    let relative: Vec<_> = gains.iter().filter_map(|result| result.relative_gain()).collect();
    let heading = match relative.len() {
        _ if gains.is_empty() => return Vec::new(),
        0 => "Largest gains:".into(),
        count => {
            let mean = 100.0 * relative.iter().sum::<f64>() / count as f64;
            let better = counted(count, "better answer");
            format!("Largest gains of the kept answers ({better}, by {mean:.2}% on average):")
        }
    };
    let rows = gains.iter().take(MOST_GAINS).map(|result| {
        let points = result.points_gained().map_or(String::new(), |points| {
            format!("{}{} points", if points < 0.0 { "" } else { "+" }, rounded(points))
        });
        let new = if result.total.start.is_none() { " (new)" } else { "" };
        vec![format!("  {}", result.total.task), change(result) + new, points, by(result)]
    });
    let table = output::table(&["", "", ">", ""], rows);
    [heading].into_iter().chain(table.lines().skip(1).map(String::from)).collect()
}

fn not_reached(summary: &Summary) -> Vec<String> {
    let left = summary.results.iter().filter(|it| !it.reached && it.total.failure.is_none());
    let names: Vec<_> = left.map(|result| printable(&result.total.task)).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let (shown, rest) = names.split_at(names.len().min(MOST_NAMES));
    let rest = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    vec![format!("Not reached or cut short, and first in the next run: {}{rest}", shown.join(", "))]
}

pub(super) fn failures(summary: &Summary) -> Vec<String> {
    let results = summary.results.iter().chain(&summary.bought);
    let failed: Vec<_> = results.filter(|it| it.total.failure.is_some()).collect();
    let mut lines: Vec<_> =
        summary.unreadable.iter().take(MOST_FAILURES).map(|it| format!("  {it}")).collect();
    for attempt in failed.iter().take(MOST_FAILURES).map(|result| &result.total) {
        lines.extend(attempt.failure.iter().map(|failure| format!("  {failure}")));
        lines.extend(attempt.log.iter().map(|log| format!("    standard error: {log}")));
        lines.extend(attempt.repeat.iter().map(|command| format!("    repeat: {command}")));
    }
    if failed.len() > MOST_FAILURES {
        let (rest, id) = (failed.len() - MOST_FAILURES, &summary.id);
        lines.push(format!(
            "  and {rest} more, each with its command: runner export {id} --output DIR"
        ));
    }
    if !lines.is_empty() {
        lines.insert(0, "Failed:".into());
    }
    lines.iter().map(|line| printable(line)).collect()
}

/// The kept score, with where it came from if this run improved it.
pub(crate) fn change(result: &TaskResult) -> String {
    let kept = result.total.kept.as_ref().map_or("no answer".into(), Score::to_string);
    match (&result.total.start, result.gained(), result.relative_gain()) {
        (Some(start), Some(_), Some(gain)) => format!("{start} -> {kept} ({:.2}%)", 100.0 * gain),
        (Some(start), Some(_), None) => format!("{start} -> {kept}"),
        _ => kept,
    }
}

/// The named solver that gave the run's new best, as "by NAME", or nothing.
pub(crate) fn by(result: &TaskResult) -> String {
    result
        .gained()
        .and(result.total.solver.as_ref())
        .map(|name| format!("by {name}"))
        .unwrap_or_default()
}
