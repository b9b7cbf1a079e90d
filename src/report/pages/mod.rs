//! Static pages about a whole folder: a front page, and a thumbnail and a replay for each task.
//! `../web/types.d.ts` describes the front page's data.

mod gallery;
mod progress;
mod purse;
mod race;
mod row;
mod site;
mod timeline;
mod tuning;
mod worst;

use std::fs;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use self::gallery::Gallery;
use self::progress::progress;
use self::race::Entrants;
use self::row::{Row, Sources};
use self::site::Site;
use self::timeline::Timeline;
use self::worst::Curator;
use super::side::Side;
use crate::base::Error;
use crate::draw::page::Page;
use crate::solve::Score;
use crate::store::Run;
use crate::tasks::{Choice, Folder, TaskFile};

const FRONT_PAGE: Page = Page {
    body: include_str!("../web/report.html"),
    style: concat!(include_str!("../web/report.css"), include_str!("../web/chart.css")),
    scripts: &[
        include_str!("../web/words.js"),
        include_str!("../web/view.js"),
        include_str!("../web/widgets.js"),
        include_str!("../web/scales.js"),
        include_str!("../web/chart.js"),
        include_str!("../web/progress.js"),
        include_str!("../web/where.js"),
        include_str!("../web/worst.js"),
        include_str!("../web/race.js"),
        include_str!("../web/tuning.js"),
        include_str!("../web/purse.js"),
        include_str!("../web/columns.js"),
        include_str!("../web/table.js"),
        include_str!("../web/report.js"),
    ],
};

/// What a report is to be made of.
pub(crate) struct Order<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) runs: &'a [Run],
    pub(crate) against: Option<&'a Side>,
    /// How a purse is spent, if there is one. The folder's tasks then point at its answers.
    pub(crate) choice: Option<&'a Choice>,
    /// Those by which the folder was found, for the commands that the page offers.
    pub(crate) flags: &'a [String],
}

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
    pub(crate) warnings: Vec<String>,
}

#[derive(Default, Serialize)]
struct Failure {
    task: String,
    cause: String,
    /// None for what is wrong with the files as they are now.
    step: Option<usize>,
    repeat: Option<String>,
    log: Option<String>,
}

pub(crate) fn write_report(order: &Order, output: &Path) -> Result<Written, Error> {
    let &Order { folder, runs, against, choice, flags } = order;
    let site = Site::claim(output, folder)?;
    let (timeline, gallery) = (&Timeline::of(folder, runs), Gallery::new(&site));
    let entrants = &Entrants::of(folder, timeline);
    let sources = Sources { timeline, entrants, against, site: &site, gallery: &gallery };
    let rows = folder.map(|file| Row::with_pictures(file, &sources));
    let rows: &[Row] = &rows.into_iter().collect::<Result<Vec<_>, _>>()?;
    let curator = Curator { folder, rows, gallery: &gallery, flags };
    let worst: Vec<_> = entrants.iter().map(|it| curator.worst(it)).collect::<Result<_, _>>()?;
    let mut warnings: Vec<_> = timeline.unreadable.iter().map(Error::to_string).collect();
    let step = |runs: &Vec<&Run>| {
        let start = &runs[0].start;
        json!({"run": start.label(), "named": start.name.is_some(), "started": start.started})
    };
    let tasks = folder.layout.tasks();
    let tasks = fs::canonicalize(tasks).unwrap_or_else(|_| tasks.into());
    let page = FRONT_PAGE.with(&json!({
        "folder": tasks.file_name().unwrap_or(tasks.as_os_str()).to_string_lossy(),
        "made": jiff::Timestamp::now().to_string(),
        "steps": timeline.steps.iter().map(step).collect::<Vec<_>>(),
        "against": against.map(|side| &side.label),
        "races": entrants.iter().filter_map(|it| it.race(rows)).collect::<Vec<_>>(),
        "worst": worst.into_iter().flatten().collect::<Vec<_>>(),
        "progress": progress(rows, timeline),
        "failures": failures(order, rows),
        "tuning": tuning::latest(&timeline.steps),
        "purse": choice.map(|choice| purse::data(choice, folder)),
        "rows": rows,
    }));
    warnings.extend(against.and_then(|side| faulty_references(side, rows)));
    warnings.extend(gallery.warnings());
    Ok(Written {
        page: site.finish(&page)?.to_string_lossy().into(),
        tasks: rows.len(),
        replays: rows.iter().filter(|row| row.replay.is_some()).count(),
        faults: rows.iter().filter_map(|row| row.fault.clone()).collect(),
        warnings,
    })
}

/// A score goes to a page as text, because a script would round a long number.
fn as_text<S: serde::Serializer>(score: &Option<Score>, out: S) -> Result<S::Ok, S::Error> {
    score.as_ref().map(Score::to_string).serialize(out)
}

fn faulty_references(side: &Side, rows: &[Row]) -> Option<String> {
    let mut faulty = rows.iter().filter_map(|it| Some((&it.task, it.faulty_reference.as_ref()?)));
    let ((task, reason), count) = (faulty.next()?, 1 + faulty.count());
    Some(format!("{}: {count} of its answers are invalid, such as {task}: {reason}", side.label))
}

/// What is wrong with each task now, and what went wrong in the last run to try it.
fn failures(order: &Order, rows: &[Row]) -> Vec<Failure> {
    let unreadable = |error: &Error| Failure { cause: error.to_string(), ..Failure::default() };
    let mut failures: Vec<_> = order.folder.unreadable.iter().map(unreadable).collect();
    for (file, row) in order.folder.tasks.iter().zip(rows) {
        failures.extend(row.fault.clone().map(|cause| Failure {
            task: row.task.clone(),
            cause,
            repeat: Some(command_to_see(file, order.flags)),
            ..Failure::default()
        }));
        failures.extend(row.last.as_ref().and_then(|(step, total)| {
            Some(Failure {
                task: row.task.clone(),
                cause: total.failure.clone()?,
                step: Some(*step),
                repeat: total.repeat.clone(),
                log: total.log.clone(),
            })
        }));
    }
    failures
}

/// Judges one task's kept answer again, and changes nothing.
fn command_to_see(file: &TaskFile, flags: &[String]) -> String {
    let glob = globset::escape(&file.name).replace('\\', "\\\\");
    let only =
        ["--only".into(), format!("{}{glob}", if glob.starts_with('-') { "./" } else { "" })];
    format!("runner scores {}", shell_words::join(flags.iter().chain(&only)))
}
