//! The data of each page, as JSON. `../web/types.d.ts` describes it.
//!
//! Invariant: every figure comes from `results`, and the scripts only format it. Scores and totals
//! are text, because a script would round a long number. A run is named by its place among the
//! steps of the [`Header`] that comes with the view.

mod compare;
mod failures;
mod figures;
mod header;
mod items;
mod kept;
pub(crate) mod live;
mod overview;
mod purse;
mod runs;
mod task;
mod tasks;
mod trial;
mod tuning;
mod where_by_feature;
mod worst;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

pub(crate) use self::failures::faults;
pub(crate) use self::header::Header;
pub(crate) use self::items::{Items, NO_BASELINE};
pub(crate) use self::runs::ITEMS_A_PAGE;
pub(crate) use self::worst::worst_places;
use super::assets::Addresses;
use super::contest::{Contest, Kind};
use crate::base::Error;

/// What a page asks for. A run is given by its id, and an empty text stands for the default.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum View {
    Overview {
        kind: String,
    },
    Runs {
        kind: String,
        page: String,
    },
    Compare {
        kind: String,
        run: String,
        against: String,
    },
    Tasks,
    /// `most` is how many of the latest runs it lists.
    Task {
        task: String,
        most: usize,
    },
    Trial {
        task: String,
        run: String,
        which: String,
    },
    Tuning {
        run: String,
    },
}

impl View {
    /// Parses the words by which a page names a view: see `load` in `../web/core/source.js`.
    pub(crate) fn named(words: &[String]) -> Option<Self> {
        let word = |at: usize| words.get(at).cloned().unwrap_or_default();
        Some(match words.first()?.as_str() {
            "overview" => View::Overview { kind: word(1) },
            "runs" => View::Runs { kind: word(1), page: word(2) },
            "compare" => View::Compare { kind: word(1), run: word(2), against: word(3) },
            "tasks" => View::Tasks,
            "task" => View::Task { task: word(1), most: usize::MAX },
            "trial" => View::Trial { task: word(1), run: word(2), which: word(3) },
            "tuning" => View::Tuning { run: word(1) },
            _ => return None,
        })
    }

    /// The view's words joined into one text, which is its key in a report.
    pub(crate) fn key(&self) -> String {
        match self {
            View::Overview { kind } => vec!["overview", kind],
            View::Runs { kind, page } => vec!["runs", kind, page],
            View::Compare { kind, run, against } => vec!["compare", kind, run, against],
            View::Tasks => vec!["tasks"],
            View::Task { task, .. } => vec!["task", task],
            View::Trial { task, run, which } => vec!["trial", task, run, which],
            View::Tuning { run } => vec!["tuning", run],
        }
        .join("\0")
    }

    pub(crate) fn data(
        &self,
        contest: &Contest,
        addresses: &dyn Addresses,
    ) -> Result<Box<RawValue>, Error> {
        let place = |task: &str| {
            contest
                .place_of(task)
                .ok_or_else(|| Error::failed(format_args!("no task is named {task}")))
        };
        match self {
            View::Overview { kind } => json(&overview::of(contest, kind_named(contest, kind)?)),
            View::Runs { kind, page } => {
                json(&runs::of(contest, kind_named(contest, kind)?, page.parse().unwrap_or(0)))
            }
            View::Compare { kind, run, against } => {
                let items = Items::of(contest, kind_named(contest, kind)?);
                json(&compare::of(&items, items.pair(run, against)?)?)
            }
            View::Tasks => json(&tasks::of(contest, addresses)),
            View::Task { task, most } => json(&task::of(contest, place(task)?, *most, addresses)),
            View::Trial { task, run, which } => {
                let (place, step) = (place(task)?, contest.step_named(run)?);
                json(&trial::of(contest, (place, step, which.parse().ok()), addresses)?)
            }
            View::Tuning { run } => json(&tuning::of(contest, contest.step_named(run)?)?),
        }
    }
}

fn json(data: &impl Serialize) -> Result<Box<RawValue>, Error> {
    to_raw_value(data).map_err(Error::failed)
}

fn kind_named<'a>(contest: &'a Contest, name: &str) -> Result<&'a Kind, Error> {
    let found = contest.kinds.iter().find(|kind| kind.name == name);
    let found = if name.is_empty() { header::usual_kind(contest) } else { found };
    found.ok_or_else(|| match name {
        "" => contest.folder.no_tasks(),
        _ => Error::failed(format_args!("no task is of the kind {name}")),
    })
}
