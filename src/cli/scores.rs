//! `runner scores`: replays each task's kept answer.

use std::collections::BTreeMap;

use serde::Serialize;

use super::place::Place;
use super::{Exit, output};
use crate::base::{Error, printable};
use crate::batch::TaskFile;
use crate::solve::Score;
use crate::store::{Kept, Standing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Valid,
    Proved,
    /// A count or "impossible" that no note vouches for.
    Unconfirmed,
    Missing,
    Invalid,
    Error,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "task")]
struct Row {
    task: String,
    kind: String,
    status: Status,
    score: Option<Score>,
    reason: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(tag = "type", rename = "total")]
struct Total {
    kind: String,
    tasks: usize,
    answered: usize,
    proved: usize,
    /// Of the scores that are numbers to add; None if the kind has none.
    sum: Option<f64>,
}

pub(super) fn run(place: Place) -> Result<Exit, Error> {
    let folder = place.find()?;
    let rows = folder.map(row);
    let totals = totals(&rows);
    if place.json {
        rows.iter().try_for_each(output::json)?;
        totals.iter().try_for_each(output::json)?;
    } else if rows.is_empty() {
        output::line(format_args!(
            "No tasks in {}.",
            printable(&folder.layout.tasks().to_string_lossy())
        ))?;
    } else {
        output::line(table(&rows))?;
        totals.iter().try_for_each(|total| output::line(sentence(total)))?;
    }
    let is_fault = |row: &Row| matches!(row.status, Status::Invalid | Status::Error);
    Ok(Exit::failed_if(rows.iter().any(is_fault) || !folder.unreadable.is_empty()))
}

fn row(file: &TaskFile) -> Row {
    let (status, score, reason) = match file.open().and_then(|task| file.slot.load(&task)) {
        Ok(Kept::Valid(entry)) => match entry.standing {
            Standing::Proved => (Status::Proved, Some(entry.score), None),
            _ if entry.is_trusted() => (Status::Valid, Some(entry.score), None),
            _ => (Status::Unconfirmed, Some(entry.score), None),
        },
        Ok(Kept::Missing) => (Status::Missing, None, None),
        Ok(Kept::Invalid(reason)) => (Status::Invalid, None, Some(reason)),
        Err(error) => (Status::Error, None, Some(error.to_string())),
    };
    Row { task: file.name.clone(), kind: file.kind.name().into(), status, score, reason }
}

fn totals(rows: &[Row]) -> Vec<Total> {
    let mut totals = BTreeMap::new();
    for row in rows {
        let empty = || Total { kind: row.kind.clone(), ..Total::default() };
        let total = totals.entry(&row.kind).or_insert_with(empty);
        total.tasks += 1;
        total.answered += usize::from(row.score.is_some());
        total.proved += usize::from(row.status == Status::Proved);
        if let Some(value) = row.score.as_ref().and_then(Score::value) {
            *total.sum.get_or_insert(0.0) += value;
        }
    }
    totals.into_values().collect()
}

fn table(rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let reason = row.reason.as_deref().unwrap_or_default();
        let remark = match row.status {
            Status::Valid => String::new(),
            Status::Proved => "proved".into(),
            Status::Unconfirmed => "unconfirmed".into(),
            Status::Missing => "no answer".into(),
            Status::Invalid => format!("invalid: {reason}"),
            Status::Error => format!("error: {reason}"),
        };
        let score = row.score.as_ref().map_or("-".into(), Score::to_string);
        vec![row.task.clone(), row.kind.clone(), score, remark]
    });
    output::table(&["task", "kind", ">score", ""], cells) + "\n"
}

fn sentence(Total { kind, tasks, answered, proved, sum }: &Total) -> String {
    // Rounding hides the noise of adding decimals.
    let sum = sum.map_or(String::new(), |sum| {
        format!(", total {}", format!("{sum:.6}").trim_end_matches('0').trim_end_matches('.'))
    });
    format!("{}: {answered} of {tasks} answered, {proved} proved{sum}", printable(kind))
}
