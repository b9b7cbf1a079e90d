//! `runner scores --run`: what one run earned on each task, whatever is kept now.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::own_result;
use crate::cli::render::words::{counted, rounded};
use crate::program::Parameters;
use crate::results::{NamedRuns, RunTotals, Scoreboard, TaskResults, Totals};
use crate::solve::Score;
use crate::store::Verdict;
use crate::tasks::{Folder, TaskFile};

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

/// One task's line. With several seeds it has the mean score of those that scored, the mean share
/// of all, and the worst value of each other field.
#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
struct ResultLine<'a> {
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
    data: BTreeMap<&'a str, f64>,
    solver: Option<&'a str>,
}

#[derive(Serialize)]
struct TotalLine<'a> {
    /// `total` for a kind, or `grand_total`.
    r#type: &'static str,
    run: &'a str,
    name: Option<&'a str>,
    params: &'a Parameters,
    #[serde(flatten)]
    totals: &'a Totals,
}

pub(super) fn list(
    folder: &Folder,
    name: &str,
    order: Order,
    as_json: bool,
) -> Result<Exit, Error> {
    let scoreboard = Scoreboard::new(folder);
    scoreboard.history().unreadable.iter().for_each(output::warn);
    let runs = NamedRuns::find(&scoreboard, name)?;
    runs.warnings(name).iter().for_each(output::warn);
    let result = |file: &TaskFile| {
        runs.record(&file.name)?;
        let (task, _) = scoreboard.open(file).ok()?;
        let result = runs.result(file, &task);
        result.is_tried().then(|| TaskResults::new(task, vec![result]))
    };
    let mut tried: Vec<_> = scoreboard.map(result).into_iter().flatten().collect();
    let totals = RunTotals::of(tried.iter().map(|it| (&it.task, &it.results[0])));
    tried.sort_by(|one, other| order.of(one, other));
    let rows: Vec<_> = tried.iter().map(|results| line(results, &runs)).collect();

    let start = &runs.latest().start;
    if as_json {
        rows.iter().try_for_each(output::json)?;
        let (run, name, params) = (&start.id, start.name.as_deref(), &start.params);
        for totals in totals.all() {
            let r#type = own_result::total_type(&totals.kind);
            output::json(&TotalLine { r#type, run, name, params, totals })?;
        }
    } else {
        let mut lines = Vec::from_iter((!rows.is_empty()).then(|| table(&rows) + "\n"));
        lines.extend(totals.all().flat_map(own_result::lines));
        let settings = start.params.iter().map(|(name, it)| printable(&format!("{name}={it}")));
        let settings = settings.collect::<Vec<_>>().join(" ");
        lines.extend((!settings.is_empty()).then(|| format!("Parameters: {settings}")));
        let untried = folder.tasks.len() - rows.len();
        let untried = (untried > 0).then(|| counted(untried, "task"));
        lines.extend(untried.map(|tasks| format!("Not tried: {tasks}, or changed since")));
        output::line(lines.join("\n"))?;
    }
    Ok(Exit::failed_if(!folder.unreadable.is_empty()))
}

fn line<'a>(TaskResults { task, results }: &'a TaskResults, runs: &'a NamedRuns) -> ResultLine<'a> {
    let (result, (_, record)) = (&results[0], runs.record(&task.name).expect("it was tried"));
    ResultLine {
        task: &task.name,
        kind: &task.kind,
        status: result.verdict().unwrap_or(Verdict::Unjudged),
        score: result.score(),
        best: task.baseline.best(),
        relative: task.share(result),
        seconds: result.seconds(),
        memory_mb: result.memory_mb(),
        seeds: result.seeds.len(),
        failed: result.failed(),
        reason: record.failure.as_deref(),
        unchecked: record.unchecked,
        data: result.data(),
        solver: record.solver.as_deref(),
    }
}

impl Order {
    /// The worst comes first, and equals stay in the order of their names.
    fn of(self, one: &TaskResults, other: &TaskResults) -> Ordering {
        let [own, theirs] = [&one.results[0], &other.results[0]];
        match self {
            Order::Task => Ordering::Equal,
            Order::Relative => one.order_by_share(other, 0),
            Order::Score => one.order_by_score(other, 0),
            Order::Time => theirs.seconds().total_cmp(&own.seconds()),
            Order::Memory => {
                theirs.memory_mb().unwrap_or(0.0).total_cmp(&own.memory_mb().unwrap_or(0.0))
            }
        }
    }
}

fn table(rows: &[ResultLine]) -> String {
    let names: BTreeSet<_> = rows.iter().flat_map(|row| row.data.keys()).collect();
    let cells = rows.iter().map(|row| {
        let status = [
            Some(row.status.words().to_owned()),
            row.solver.map(|name| format!("by {name}")),
            (row.unchecked && row.score.is_some()).then(|| "unchecked".into()),
            (row.seeds > 1)
                .then(|| format!("{} of {} seeds scored", row.seeds - row.failed, row.seeds)),
        ];
        let mut cells = vec![
            row.task.into(),
            or_dash(row.score.as_ref()),
            or_dash(row.best),
            own_result::percent(row.relative),
            format!("{:.3} s", row.seconds),
            or_dash(row.memory_mb.map(|megabytes| format!("{megabytes:.0} MB"))),
        ];
        cells.extend(names.iter().map(|name| or_dash(row.data.get(*name).copied().map(rounded))));
        cells.push(status.into_iter().flatten().collect::<Vec<_>>().join(", "));
        cells
    });
    let data: Vec<_> = names.iter().map(|name| format!(">{}", printable(name))).collect();
    let usual = ["task", ">score", ">best", ">share", ">time", ">memory"].into_iter();
    let headings: Vec<_> = usual.chain(data.iter().map(String::as_str)).chain(["status"]).collect();
    output::table(&headings, cells)
}
