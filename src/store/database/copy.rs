//! Copies rows from one database to another.
//!
//! Each table has a rule for a row that both have. The rules do not depend on which side a row
//! comes from, so copies can be made in any order and any number of times.

use std::collections::{BTreeSet, HashSet};

use rusqlite::types::Value;
use rusqlite::{Connection, Result, params_from_iter};

use super::session::Session;
use crate::base::Digest;

/// What a merge takes from another store.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CopySelection<'a> {
    /// Whether runs, with their logs and sources, come along with the answers.
    pub(crate) history: bool,
    /// If set, only the answers with these file names.
    pub(crate) names: Option<&'a HashSet<String>>,
}

struct Table {
    name: &'static str,
    columns: &'static str,
    /// The columns that a merge reads instead, if they differ.
    merged: Option<&'static str>,
    /// The SQL for a row that already exists.
    on_conflict: &'static str,
    /// The columns that hold digests of contents.
    contents: &'static [usize],
}

const fn table(name: &'static str, columns: &'static str, on_conflict: &'static str) -> Table {
    Table { name, columns, merged: None, on_conflict, contents: &[] }
}

/// The archive's tables. Each has the answer's file name in its second column.
const ARCHIVE: [Table; 2] = [
    Table {
        contents: &[2],
        ..table(
            "answers",
            "task, name, answer, withdrawn, changed",
            // An answer stays withdrawn only if it is so in both stores.
            "UPDATE SET withdrawn = excluded.withdrawn, changed = max(changed, excluded.changed)
             WHERE excluded.withdrawn < withdrawn",
        )
    },
    table(
        "judgements",
        "task, name, answer, judge, score, standing, reason, retries",
        "UPDATE SET score = excluded.score, standing = excluded.standing, reason = NULL, retries = 0
         WHERE excluded.score IS NOT NULL AND (score IS NULL OR excluded.standing > standing)",
    ),
];

/// The tables of runs. Each has a run's id in its first column.
const RUNS: [Table; 3] = [
    Table {
        // A merged run loses its solvers' commands, and its pin gets the lowest priority. A race
        // must never run somebody else's program, nor prefer their pin to the user's own.
        merged: Some(
            "id, started, json_set(json_remove(settings, '$.solvers'), '$.merged', json('true')),
             ending, tuned, min(pinned, 1)",
        ),
        ..table(
            "runs",
            "id, started, settings, ending, tuned, pinned",
            "UPDATE SET ending = coalesce(excluded.ending, ending),
             tuned = coalesce(excluded.tuned, tuned), pinned = max(excluded.pinned, pinned)
         WHERE coalesce(excluded.ending ->> 'seconds', -1) > coalesce(ending ->> 'seconds', -1)
             OR (tuned IS NULL AND excluded.tuned IS NOT NULL) OR excluded.pinned > pinned",
        )
    },
    table("trials", "run, task, number, record", "NOTHING"),
    table("tuning_trials", "run, number, record", "NOTHING"),
];

const RUN_DETAILS: [Table; 5] = [
    table("finders", "task, answer, solver", "NOTHING"),
    Table {
        contents: &[5, 6],
        ..table(
            "outputs",
            "run, task, role, number, record, log, answer",
            "UPDATE SET number = excluded.number, record = excluded.record, log = excluded.log,
                 answer = excluded.answer
             WHERE excluded.number > number",
        )
    },
    Table { contents: &[2], ..table("files", "list, path, content, executable", "NOTHING") },
    table(
        "last_trials",
        "task, digest, reached",
        "UPDATE SET digest = excluded.digest, reached = excluded.reached
         WHERE excluded.reached > reached",
    ),
    table(
        "score_ranges",
        "task, digest, judge, lowest, highest",
        "UPDATE SET lowest = min(excluded.lowest, lowest), highest = max(excluded.highest, highest)",
    ),
];

/// These describe the files and the solvers of one folder, so a merge leaves them behind.
const LOCAL: [Table; 4] = [
    table("solvers", "task, digest, solver, history", "NOTHING"),
    table("submissions", "path, done, failure", "NOTHING"),
    table("contents", "digest, size, data", "NOTHING"),
    table("slots", "path, task, answer, changed", "NOTHING"),
];

/// Copies another store's rows with their contents. Returns the runs that are new or have grown.
pub(in crate::store) fn merge(
    from: &Session,
    to: &Session,
    copying: CopySelection,
) -> Result<BTreeSet<String>> {
    let copy = |table: &Table, is_wanted: &dyn Fn(&[Value]) -> bool| {
        let mut changed = BTreeSet::new();
        for_each_row(from.connection, table.name, table.merged.unwrap_or(table.columns), |row| {
            if is_wanted(row) {
                copy_contents(from, to, table, row)?;
                if insert(to.connection, table, row)? {
                    changed.extend(text(&row[0]).map(String::from));
                }
            }
            Ok(())
        })?;
        Result::<_>::Ok(changed)
    };
    let has_wanted_name = |row: &[Value]| {
        copying.names.is_none_or(|names| text(&row[1]).is_some_and(|name| names.contains(name)))
    };
    ARCHIVE.iter().try_for_each(|table| copy(table, &has_wanted_name).map(drop))?;
    let mut runs = BTreeSet::new();
    if copying.history {
        for table in &RUNS {
            runs.extend(copy(table, &|_| true)?);
        }
        RUN_DETAILS.iter().try_for_each(|table| copy(table, &|_| true).map(drop))?;
    }
    Ok(runs)
}

/// Copies every row that can still be read between two databases of one folder.
pub(super) fn salvage(from: &Connection, to: &Connection) {
    // This lets SQLite read a file that has lost its end.
    let _ = from.execute_batch("PRAGMA writable_schema = ON");
    for table in LOCAL.iter().chain(&ARCHIVE).chain(&RUNS).chain(&RUN_DETAILS) {
        let _ =
            for_each_row(from, table.name, table.columns, |row| insert(to, table, row).map(drop));
    }
}

fn for_each_row(
    from: &Connection,
    table: &str,
    columns: &str,
    mut visit: impl FnMut(&[Value]) -> Result<()>,
) -> Result<()> {
    let mut select = from.prepare(&format!("SELECT {columns} FROM {table}"))?;
    let count = select.column_count();
    let read = |row: &rusqlite::Row| (0..count).map(|at| row.get(at)).collect::<Result<Vec<_>>>();
    select.query_map([], read)?.try_for_each(|row| visit(&row?))
}

/// Returns whether that changed the table.
fn insert(to: &Connection, table: &Table, row: &[Value]) -> Result<bool> {
    let Table { name, columns, on_conflict, .. } = table;
    let places = vec!["?"; row.len()].join(", ");
    let sql =
        format!("INSERT INTO {name} ({columns}) VALUES ({places}) ON CONFLICT DO {on_conflict}");
    Ok(to.prepare_cached(&sql)?.execute(params_from_iter(row))? > 0)
}

fn copy_contents(from: &Session, to: &Session, table: &Table, row: &[Value]) -> Result<()> {
    let digests = table.contents.iter().filter_map(|&at| text(&row[at])?.parse::<Digest>().ok());
    for digest in digests {
        if !to.has_content(digest)?
            && let Some(bytes) = from.content(digest)?
        {
            to.put_content(&bytes)?;
        }
    }
    Ok(())
}

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}
