//! The first page: how the latest run did, what is kept, and what has failed.

use serde::Serialize;

use super::failures::{self, Failure};
use super::items::Items;
use super::kept::KeptAnswers;
use super::live::SolverShare;
use super::purse;
use super::runs::ItemRow;
use crate::report::contest::{Contest, Kind};
use crate::results::Holders;

const LATEST_ITEMS: usize = 5;

#[derive(Serialize)]
pub(super) struct Overview<'a> {
    /// The item that the pages open with, if it has results of its own.
    headline: Option<ItemRow<'a>>,
    /// The latest tuning, if it is newer than `headline`.
    tuning: Option<ItemRow<'a>>,
    latest: Vec<ItemRow<'a>>,
    /// The kept answers of every kind.
    kept: Vec<KeptAnswers<'a>>,
    /// Each named solver's work over all runs.
    solvers: Vec<SolverShare>,
    failures: Vec<Failure>,
    purse: Option<serde_json::Value>,
}

pub(super) fn of<'a>(contest: &'a Contest, kind: &'a Kind) -> Overview<'a> {
    let (items, folder) = (Items::of(contest, kind), &contest.folder);
    let headline = items.headline().filter(|&step| items.is_own(step));
    let tuning = items.tunings().next_back().filter(|&step| Some(step) > headline);
    let row = |step: Option<usize>| Some(ItemRow::of(&items, items.item_of(step?)?));
    let holders =
        Holders::from_each(contest.tasks.iter().map(|it| it.kept.holder.clone()).collect());
    Overview {
        headline: row(headline),
        tuning: row(tuning),
        latest: items
            .all
            .iter()
            .rev()
            .take(LATEST_ITEMS)
            .map(|it| ItemRow::of(&items, it))
            .collect(),
        kept: contest.kinds.iter().map(|kind| KeptAnswers::of(contest, kind)).collect(),
        solvers: SolverShare::over_all_runs(holders.over_all_runs(folder)),
        failures: failures::all(contest),
        purse: contest.choice.as_ref().map(|choice| purse::data(choice, folder)),
    }
}
