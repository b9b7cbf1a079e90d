//! The list of a kind's runs, with each one's total and its verdict against its own baseline.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::{TotalText, Versus};
use super::items::{Item, ItemType, Items};
use crate::program::Parameters;
use crate::report::contest::{Contest, Kind};
use crate::results::{StatusCounts, TuningOutcome, race_had_other_goal};
use crate::store::{RaceRecord, Tuned, Verdict};

pub(crate) const ITEMS_A_PAGE: usize = 20;
/// Only this many of a sweep's best settings get a verdict.
const MOST_VERDICTS: usize = 8;

#[derive(Serialize)]
pub(super) struct RunsView<'a> {
    /// The page's number. Page 0 has the latest items.
    page: usize,
    pages: usize,
    items: Vec<ItemRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ItemRow<'a> {
    r#type: ItemType,
    command: String,
    seconds: Option<f64>,
    /// The counts of all its runs together.
    counts: StatusCounts,
    /// The best first.
    runs: Vec<RunRow<'a>>,
    race: Option<RaceRecord>,
    tuned: Option<Tuned>,
    /// Whether `race` or `tuned` is withheld because `goal` has changed since.
    had_other_goal: bool,
}

#[derive(Serialize)]
pub(super) struct RunRow<'a> {
    step: usize,
    params: &'a Parameters,
    /// Its note, which may be empty, if it is pinned.
    pin: Option<&'a str>,
    tasks: usize,
    #[serde(flatten)]
    counts: StatusCounts,
    /// None unless it has results of its own.
    total: Option<TotalText>,
    verdicts: Option<&'a BTreeMap<Verdict, usize>>,
    slowest: Option<f64>,
    unscored: Option<String>,
    versus: Option<Versus>,
}

pub(super) fn of<'a>(contest: &'a Contest, kind: &'a Kind, page: usize) -> RunsView<'a> {
    let items = Items::of(contest, kind);
    let pages = items.count().div_ceil(ITEMS_A_PAGE).max(1);
    let page = page.min(pages - 1);
    let shown = items.all.iter().rev().skip(page * ITEMS_A_PAGE).take(ITEMS_A_PAGE);
    RunsView { page, pages, items: shown.map(|item| ItemRow::of(&items, item)).collect() }
}

impl<'a> ItemRow<'a> {
    pub(super) fn of(items: &Items<'a>, item: &Item) -> Self {
        let first = items.contest.steps[item.steps[0]].first();
        // A race has its own verdict. That of `compare` does not allow for its early stop.
        let has_verdicts = !matches!(item.r#type, ItemType::Race | ItemType::Tuning);
        let run = |(place, step)| RunRow {
            versus: (has_verdicts && place < MOST_VERDICTS)
                .then(|| items.versus(step, items.baseline(step)?))
                .flatten(),
            ..RunRow::of(items, step)
        };
        let folder = &items.contest.folder;
        let tuning = TuningOutcome::of(first, folder);
        Self {
            r#type: item.r#type,
            command: format!("runner {}", shell_words::join(&first.start.arguments)),
            seconds: first.end.as_ref().map(|end| end.seconds),
            counts: items.counts(&item.steps).unwrap_or_default(),
            runs: items.ranking(item).into_iter().enumerate().map(run).collect(),
            race: items.race(item),
            had_other_goal: race_had_other_goal(first, &folder.kinds)
                || tuning.as_ref().is_some_and(|it| it.had_other_goal),
            tuned: tuning.and_then(|it| it.tuned),
        }
    }
}

impl<'a> RunRow<'a> {
    /// The step's row, with `versus` left empty.
    pub(super) fn of(items: &Items<'a>, step: usize) -> Self {
        let (activity, own) = (items.kind.activity.get(&step), &items.contest.steps[step]);
        let (run, totals) = (own.first(), items.totals(step));
        Self {
            step,
            params: &run.start.params,
            pin: (run.pinned > 0).then(|| run.start.note.as_deref().unwrap_or_default()),
            tasks: activity.map_or(0, |it| it.tasks),
            counts: activity.map(|it| it.counts).unwrap_or_default(),
            total: totals.map(|totals| TotalText::of(totals)),
            verdicts: totals.map(|totals| &totals.verdicts),
            slowest: totals.map(|totals| totals.slowest_seconds),
            unscored: own.unscored().map(ToString::to_string),
            versus: None,
        }
    }
}
