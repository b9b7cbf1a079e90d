//! `runner scores`: replays each task's kept answer, or lists one run's own results.

mod of_a_run;

use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::flags::purse::{self, PurseFlags};
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::words::rounded;
use crate::cli::render::{own_result, team};
use crate::results::{
    Baselines, Gaps, Holders, KeptTotal, Scoreboard, SolverResult, Task, gap, kinds_of,
    sum_of_points,
};
use crate::solve::{Formula, Score};
use crate::store::Judge;
use crate::tasks::{Folder, KeptState, StoredAnswer, TaskFile};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// This run's own results, in place of the kept answers: its name, its id or `last`
    #[arg(long, value_name = "NAME", conflicts_with = "coins")]
    run: Option<String>,
    /// The order of the run's tasks, the worst first [default: task]
    #[arg(long, value_name = "KEY", requires = "run")]
    sort: Option<of_a_run::Order>,
    #[command(flatten)]
    purse: PurseFlags,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
struct KeptLine {
    task: String,
    kind: String,
    status: KeptState,
    score: Option<Score>,
    reason: Option<String>,
    /// Whether only the solver vouches for the score.
    unchecked: bool,
    /// What the purse buys for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    purchases: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<u64>,
    /// The named solver that found the answer.
    solver: Option<String>,
    reference: Option<Score>,
    gap: Option<f64>,
    points: Option<f64>,
}

#[derive(Serialize)]
struct TotalLine {
    /// `total` for a kind, or `grand_total`.
    r#type: &'static str,
    kind: String,
    #[serde(flatten)]
    total: KeptTotal,
    proved: usize,
    unchecked: bool,
    reference: Option<Gaps>,
    points: Option<f64>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "solver")]
struct SolverLine<'a> {
    #[serde(flatten)]
    result: &'a SolverResult,
}

pub(crate) fn run(Arguments { run, sort, purse, place }: Arguments) -> Result<Exit, Error> {
    let mut folder = place.find_answers()?;
    if let Some(name) = run {
        return of_a_run::list(&folder, &name, sort.unwrap_or_default(), place.json);
    }
    folder.store.unreadable().for_each(output::warn);
    let choice = purse.spend(&mut folder)?;
    let (scoreboard, holders) = (Scoreboard::new(&folder), Holders::of(&folder));
    let has_points = folder.tasks.iter().any(|file| file.kind.formula() == Formula::Points);
    let baselines = has_points.then(|| scoreboard.known_scores());
    let rows =
        folder.map(|file| row(file, baselines.as_ref())).into_iter().zip(holders.solvers.clone());
    let rows: Vec<_> = rows.map(|(row, solver)| KeptLine { solver, ..row }).collect();
    let solvers = holders.over_all_runs(&folder);
    let totals = totals(&folder, &rows);
    if place.json {
        rows.iter().try_for_each(output::json)?;
        solvers.iter().try_for_each(|result| output::json(&SolverLine { result }))?;
        totals.iter().try_for_each(output::json)?;
    } else if rows.is_empty() {
        output::line(format_args!(
            "No tasks in {}.",
            printable(&folder.layout.tasks().to_string_lossy())
        ))?;
    } else {
        output::line(table(&rows))?;
        if !solvers.is_empty() {
            output::line(team::solvers(&solvers).join("\n") + "\n")?;
        }
        totals.iter().try_for_each(|total| output::line(sentence(total)))?;
    }
    purse::print(choice.as_ref(), place.json)?;
    let is_fault = |row: &KeptLine| matches!(row.status, KeptState::Invalid | KeptState::Error);
    let has_faulty_purchase = choice.is_some_and(|choice| !choice.warnings.is_empty());
    Ok(Exit::failed_if(
        rows.iter().any(is_fault) || has_faulty_purchase || !folder.unreadable.is_empty(),
    ))
}

fn row(file: &TaskFile, baselines: Option<&Baselines>) -> KeptLine {
    let StoredAnswer { state: status, entry, reason, task: open, .. } = StoredAnswer::of(file);
    let score = entry.map(|entry| entry.score);
    let unchecked = score.is_some() && file.kind.scoring().is_claimed();
    let (purchases, price) = file.chosen.clone().map(|it| (it.purchases, it.price)).unzip();
    let (task, kind) = (file.name.clone(), file.kind.name().into());
    let (reference, solver) = (file.reference.clone(), None);
    let gap =
        score.as_ref().zip(reference.as_ref()).and_then(|(score, reference)| gap(score, reference));
    let baseline = baselines.zip(open).filter(|_| file.kind.formula() == Formula::Points);
    let points = baseline
        .map(|(all, open)| all.of(&task, &open.digest().to_string()).points_for(score.as_ref()));
    KeptLine {
        task,
        kind,
        status,
        score,
        reason,
        unchecked,
        purchases,
        price,
        solver,
        reference,
        gap,
        points,
    }
}

fn totals(folder: &Folder, rows: &[KeptLine]) -> Vec<TotalLine> {
    let tasks: Vec<_> = folder.tasks.iter().map(Task::listed).collect();
    let total = |(kind, places): (&str, Vec<usize>)| {
        let rows = || places.iter().map(|&place| &rows[place]);
        TotalLine {
            r#type: own_result::total_type(kind),
            kind: kind.into(),
            total: KeptTotal::of(rows().map(|row| row.score.as_ref())),
            proved: rows().filter(|row| row.status == KeptState::Proved).count(),
            unchecked: rows().any(|row| row.unchecked),
            reference: Gaps::of(
                rows()
                    .map(|row| row.score.as_ref())
                    .zip(places.iter().map(|&it| &folder.tasks[it])),
            ),
            points: sum_of_points(rows().map(|row| row.points)),
        }
    };
    kinds_of(&tasks.iter().collect::<Vec<_>>()).into_iter().map(total).collect()
}

fn table(rows: &[KeptLine]) -> String {
    let cells = rows.iter().map(|row| {
        let reason = row.reason.as_deref().unwrap_or_default();
        let remark = match row.status {
            KeptState::Valid if row.unchecked => "unchecked".into(),
            KeptState::Valid => String::new(),
            KeptState::Proved => "proved".into(),
            KeptState::Unconfirmed => "unconfirmed".into(),
            KeptState::Missing => "no answer".into(),
            KeptState::Invalid => format!("invalid: {reason}"),
            KeptState::Error => format!("error: {reason}"),
        };
        let score = row.score.as_ref().map_or("-".into(), Score::to_string);
        let bought = row.purchases.as_ref().zip(row.price.filter(|&price| price > 0));
        let bought = bought.map(|(letters, price)| format!("bought {letters} for {price} coins"));
        let remarks: Vec<_> =
            bought.into_iter().chain(Some(remark).filter(|it| !it.is_empty())).collect();
        let figures = [
            or_dash(row.reference.as_ref()),
            or_dash(row.gap.map(team::gap)),
            or_dash(row.points.map(rounded)),
            or_dash(row.solver.as_ref()),
        ];
        [row.task.clone(), row.kind.clone(), score]
            .into_iter()
            .chain(figures)
            .chain([remarks.join(", ")])
            .collect()
    });
    let headings = ["task", "kind", ">score", ">reference", ">gap", ">points", "solver", ""];
    output::table_without_empty(&headings, 3, cells.collect()) + "\n"
}

fn sentence(
    TotalLine { kind, total, proved, unchecked, reference, points, .. }: &TotalLine,
) -> String {
    let KeptTotal { tasks, answered, sum } = total;
    let sum = sum.map_or(String::new(), |sum| format!(", total {sum}"));
    let unchecked = if *unchecked { ", unchecked: the kind has no judge" } else { "" };
    let points = points.map(|points| format!(", {} points", rounded(points))).unwrap_or_default();
    let gaps = reference
        .map(|it| format!("; gap to the reference: {}", team::gaps(it)))
        .unwrap_or_default();
    format!(
        "{}: {answered} of {tasks} answered, {proved} proved{sum}{points}{unchecked}{gaps}",
        printable(kind)
    )
}
