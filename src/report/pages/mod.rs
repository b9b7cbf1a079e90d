//! Static pages about a whole folder: a front page, and a thumbnail and a replay for each task.
//! `web/types.d.ts` describes the front page's data.

mod progress;
mod row;
mod site;

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use self::progress::{Timeline, progress};
use self::row::Row;
use self::site::Site;
use super::side::Side;
use crate::base::Error;
use crate::catalog::Folder;
use crate::draw::page::Page;
use crate::store::Run;

const FRONT_PAGE: Page = Page {
    body: include_str!("../../../web/report.html"),
    style: include_str!("../../../web/report.css"),
    scripts: &[
        include_str!("../../../web/words.js"),
        include_str!("../../../web/plot.js"),
        include_str!("../../../web/table.js"),
        include_str!("../../../web/report.js"),
    ],
};

/// What [`write_report`] made.
#[derive(Serialize)]
#[serde(tag = "type", rename = "report")]
pub(crate) struct Written {
    /// The front page's path.
    pub(crate) page: String,
    pub(crate) tasks: usize,
    pub(crate) replays: usize,
    /// The tasks that are malformed, or whose kept answer is invalid.
    #[serde(skip)]
    pub(crate) faults: Vec<String>,
    #[serde(skip)]
    pub(crate) warnings: Vec<Error>,
}

#[derive(Default, Serialize)]
struct Failure {
    task: String,
    cause: String,
    /// None for what is wrong with the files as they are now.
    run: Option<String>,
    repeat: Option<String>,
    log: Option<String>,
}

pub(crate) fn write_report(
    folder: &Folder,
    runs: &[Run],
    against: Option<&Side>,
    output: &Path,
) -> Result<Written, Error> {
    let site = Site::claim(output, folder)?;
    let timeline = Timeline::of(runs);
    let rows = folder.map(|file| Row::with_pictures(file, &timeline, against, &site));
    let rows: Vec<Row> = rows.into_iter().collect::<Result<_, _>>()?;
    let unreadable = folder
        .unreadable
        .iter()
        .map(|error| Failure { cause: error.to_string(), ..Failure::default() });
    let failures = rows.iter().flat_map(|row| failures(row, &timeline));
    let tasks = folder.layout.tasks();
    let tasks = fs::canonicalize(tasks).unwrap_or_else(|_| tasks.into());
    let page = FRONT_PAGE.with(&json!({
        "folder": tasks.file_name().unwrap_or(tasks.as_os_str()).to_string_lossy(),
        "made": jiff::Timestamp::now().to_string(),
        "runs": runs.len(),
        "against": against.map(|side| &side.label),
        "progress": progress(&rows, &timeline),
        "failures": unreadable.chain(failures).collect::<Vec<_>>(),
        "rows": rows,
    }));
    let addresses = rows.iter().flat_map(|row| [&row.replay, &row.thumbnail]).flatten();
    let front_page = site.finish(&page, &addresses.map(String::as_str).collect())?;
    Ok(Written {
        page: front_page.to_string_lossy().into(),
        tasks: rows.len(),
        replays: rows.iter().filter(|row| row.replay.is_some()).count(),
        faults: rows.into_iter().filter_map(|row| row.fault).collect(),
        warnings: timeline.unreadable,
    })
}

/// What is wrong with a task now, and what went wrong in the last run to try it.
fn failures(row: &Row, timeline: &Timeline) -> Vec<Failure> {
    let last = timeline.results(&row.task).last();
    // A malformed task fails each run in the same words, and a mended one has a new digest.
    let last = last.filter(|(_, result)| row.digest.as_ref() == Some(&result.digest));
    let in_run = last.and_then(|(run, result)| {
        Some(Failure {
            task: row.task.clone(),
            cause: result.failure.clone()?,
            run: Some(timeline.runs[*run].label().into()),
            repeat: result.repeat.clone(),
            log: result.log.clone(),
        })
    });
    let now = |cause| Failure { task: row.task.clone(), cause, ..Failure::default() };
    row.fault.clone().map(now).into_iter().chain(in_run).collect()
}
