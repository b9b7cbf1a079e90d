//! Static pages about a whole folder: a front page, and a thumbnail and a replay for each task.
//! `../web/types.d.ts` describes the front page's data.

mod gallery;
mod kept;
mod latest_runs;
mod past;
mod purse;
mod site;
mod task_row;
mod tuning;
mod worst;

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use self::gallery::Gallery;
use self::kept::KeptAnswers;
use self::latest_runs::{LatestRuns, RunsSection};
use self::past::{Past, Step};
use self::site::Site;
use self::task_row::{Sources, TaskRow};
use self::tuning::TuningSection;
use self::worst::{WorstTask, WorstTasks};
use super::side::Side;
use crate::base::Error;
use crate::coins::Choice;
use crate::draw::page::Page;
use crate::results::{Scoreboard, Task, kinds_of};
use crate::tasks::TaskFile;

const FRONT_PAGE: Page = Page {
    body: include_str!("../web/report.html"),
    style: concat!(include_str!("../web/report.css"), include_str!("../web/chart.css")),
    scripts: &[
        include_str!("../web/words.js"),
        include_str!("../web/view.js"),
        include_str!("../web/widgets.js"),
        include_str!("../web/scales.js"),
        include_str!("../web/chart.js"),
        include_str!("../web/kept.js"),
        include_str!("../web/where.js"),
        include_str!("../web/worst.js"),
        include_str!("../web/runs.js"),
        include_str!("../web/tuning.js"),
        include_str!("../web/purse.js"),
        include_str!("../web/columns.js"),
        include_str!("../web/table.js"),
        include_str!("../web/report.js"),
    ],
};

/// What a report is to be made of.
pub(crate) struct Request<'a> {
    pub(crate) scoreboard: &'a Scoreboard<'a>,
    pub(crate) against: Option<&'a Side>,
    /// How a purse is spent, if there is one. The folder's tasks then point at its answers.
    pub(crate) choice: Option<&'a Choice>,
    /// Those by which the folder was found, for the commands that the page offers.
    pub(crate) flags: &'a [String],
}

/// What [`write_report`] made.
#[derive(Default, Serialize)]
#[serde(tag = "type", rename = "report")]
pub(crate) struct Written {
    /// The front page's path; None if there are no tasks.
    pub(crate) page: Option<String>,
    pub(crate) tasks: usize,
    pub(crate) replays: usize,
    /// The malformed tasks, and the kept answers that are invalid.
    #[serde(skip)]
    pub(crate) faults: Vec<String>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
struct FrontPage<'a> {
    folder: String,
    made: Timestamp,
    steps: &'a [Step<'a>],
    against: Option<&'a str>,
    /// The kind that ran last comes first.
    latest: Vec<RunsSection<'a>>,
    worst: Vec<WorstTask<'a>>,
    /// The commonest kind comes first.
    kept: Vec<KeptAnswers<'a>>,
    failures: &'a [Failure],
    tuning: Option<TuningSection<'a>>,
    purse: Option<serde_json::Value>,
    rows: &'a [TaskRow],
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

pub(crate) fn write_report(request: &Request, output: &Path) -> Result<Written, Error> {
    let &Request { scoreboard, against, choice, flags } = request;
    let folder = scoreboard.folder;
    let site = Site::claim(output, folder)?;
    let (past, gallery) = (&Past::read(scoreboard), Gallery::new(&site));
    let sources = Sources { scoreboard, past, against, site: &site, gallery: &gallery };
    let rows = scoreboard.map(|file| TaskRow::with_pictures(file, &sources));
    let rows: &[TaskRow] = &rows.into_iter().collect::<Result<Vec<_>, _>>()?;

    let tasks: Vec<_> = folder.tasks.iter().map(Task::listed).collect();
    let mut kinds = kinds_of(&tasks.iter().collect::<Vec<_>>());
    kinds.sort_by_key(|(_, places)| Reverse(places.len()));
    let latest =
        kinds.iter().filter_map(|it| LatestRuns::of((it.0, &it.1), rows, scoreboard, past));
    let mut latest: Vec<_> = latest.collect();
    latest.sort_by_key(|runs| Reverse(runs.last().0));
    let cards = WorstTasks { folder, rows, gallery: &gallery, flags };
    let worst = latest.iter().map(|runs| cards.of(runs)).collect::<Result<Vec<_>, _>>()?;
    let kept = kinds.iter().map(|(kind, places)| {
        let rows: Vec<_> = places.iter().map(|&place| &rows[place]).collect();
        KeptAnswers::of(kind, tasks[places[0]].goal, &rows, past)
    });
    let failures = failures(request, rows, past);
    let root = fs::canonicalize(folder.layout.tasks()).unwrap_or(folder.layout.tasks().into());
    let page = FRONT_PAGE.with(&FrontPage {
        folder: root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into(),
        made: Timestamp::now(),
        steps: &past.steps,
        against: against.map(|side| side.label.as_str()),
        latest: latest.iter().map(LatestRuns::section).collect(),
        worst: worst.into_iter().flatten().collect(),
        kept: kept.collect(),
        failures: &failures,
        tuning: tuning::latest(&past.steps),
        purse: choice.map(|choice| purse::data(choice, folder)),
        rows,
    });

    let mut warnings: Vec<_> = past.unreadable.iter().map(Error::to_string).collect();
    warnings.extend(against.and_then(|side| faulty_references(side, rows)));
    warnings.extend(gallery.warnings());
    let faults = failures.into_iter().filter(|it| it.step.is_none() && !it.task.is_empty());
    Ok(Written {
        page: Some(site.finish(&page)?.to_string_lossy().into()),
        tasks: rows.len(),
        replays: rows.iter().filter(|row| row.replay.is_some()).count(),
        faults: faults.map(|failure| failure.cause).collect(),
        warnings,
    })
}

fn faulty_references(side: &Side, rows: &[TaskRow]) -> Option<String> {
    let mut faulty = rows.iter().filter_map(|it| Some((&it.task, it.faulty_reference.as_ref()?)));
    let ((task, reason), count) = (faulty.next()?, 1 + faulty.count());
    Some(format!("{}: {count} of its answers are invalid, such as {task}: {reason}", side.label))
}

/// What is wrong with each task's files now, and what went wrong in the last run to try it.
fn failures(request: &Request, rows: &[TaskRow], past: &Past) -> Vec<Failure> {
    let folder = request.scoreboard.folder;
    let unreadable = |error: &Error| Failure { cause: error.to_string(), ..Failure::default() };
    let mut failures: Vec<_> = folder.unreadable.iter().map(unreadable).collect();
    for (file, row) in folder.tasks.iter().zip(rows) {
        let fault =
            |cause, repeat| Failure { task: row.task.clone(), cause, repeat, ..Failure::default() };
        let to_see = || Some(command_to_see(file, request.flags));
        failures.extend(row.fault.clone().map(|cause| fault(cause, to_see())));
        failures.extend(row.faults_with_purchases.iter().map(|it| fault(it.to_string(), None)));
        // A malformed task fails each run in the same words, and a mended one has a new digest.
        let last =
            row.read.as_ref().and_then(|(task, _)| past.visits(&task.name, &task.digest).last());
        failures.extend(last.and_then(|visit| {
            let (cause, repeat, log) = visit.failure.clone()?;
            Some(Failure { step: Some(visit.seen.step), log, ..fault(cause, repeat) })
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
