//! Groups a kind's history into **items**, one for each command: a run, a sweep, a race or a
//! tuning. It also decides which run the pages open with, and each run's default baseline.

use indexmap::IndexMap;
use serde::Serialize;

use super::figures::Versus;
use crate::base::Error;
use crate::report::contest::{Contest, Kind};
use crate::results::{
    Pairing, RunState, RunTotals, Status, StatusCounts, TaskResults, Totals, race_ending, rank,
};
use crate::store::{RaceRecord, RunRole};

/// Given in place of a baseline's id, to show a run alone.
pub(crate) const NO_BASELINE: &str = "none";
/// The largest of this many latest items is taken as the size of a full run.
const LATEST_ITEMS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ItemType {
    Run,
    Try,
    Sweep,
    Race,
    Tuning,
}

/// What one command did.
pub(super) struct Item {
    pub(super) r#type: ItemType,
    /// Oldest first, and never empty.
    pub(super) steps: Vec<usize>,
}

pub(crate) struct Items<'a> {
    pub(super) contest: &'a Contest,
    pub(super) kind: &'a Kind,
    /// Oldest first.
    pub(super) all: Vec<Item>,
}

impl<'a> Items<'a> {
    pub(crate) fn of(contest: &'a Contest, kind: &'a Kind) -> Self {
        let mut commands = IndexMap::<_, Vec<_>>::new();
        for (at, step) in contest.steps.iter().enumerate() {
            commands.entry(step.command()).or_default().push(at);
        }
        let touches =
            |kind: &Kind, steps: &[usize]| steps.iter().any(|it| kind.activity.contains_key(it));
        let item = |steps: Vec<usize>| {
            let start = &contest.steps[steps[0]].first().start;
            let r#type = match start.role {
                _ if start.tuning.is_some() => ItemType::Tuning,
                RunRole::Race | RunRole::Rerun => ItemType::Race,
                RunRole::Try => ItemType::Try,
                RunRole::Plain if steps.len() > 1 => ItemType::Sweep,
                RunRole::Plain => ItemType::Run,
            };
            // A tuning without a gain, and a run that has just begun, have no recorded task yet.
            // They are listed under every kind.
            let is_unplaced = (start.tuning.is_some()
                || contest.steps[steps[0]].state == RunState::Live)
                && !contest.kinds.iter().any(|kind| touches(kind, &steps));
            (touches(kind, &steps) || is_unplaced).then_some(Item { r#type, steps })
        };
        Self { contest, kind, all: commands.into_values().filter_map(item).collect() }
    }

    pub(crate) fn count(&self) -> usize {
        self.all.len()
    }

    /// The steps of the tunings, oldest first.
    pub(crate) fn tunings(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.all.iter().filter(|item| item.r#type == ItemType::Tuning).map(|item| item.steps[0])
    }

    /// The steps that can be compared, the latest first.
    pub(crate) fn runs(&self) -> Vec<usize> {
        let is_a_run = |&step: &usize| self.contest.steps[step].first().start.tuning.is_none();
        self.kind.activity.keys().rev().copied().filter(is_a_run).collect()
    }

    /// The step that the pages open with: the winner of the latest item that is a race, or has at
    /// least half as many tasks as a full run. So rerunning one failed task does not change it.
    pub(crate) fn headline(&self) -> Option<usize> {
        let latest = self.all.iter().rev().filter(|item| self.is_whole_command(item));
        let largest = latest.clone().take(LATEST_ITEMS).map(|item| self.size(item)).max()?;
        let usual = largest.min(self.kind.usual_tasks);
        let is_large = |item: &&Item| item.r#type == ItemType::Race || 2 * self.size(item) >= usual;
        latest.clone().find(is_large).map(|item| self.ranking(item)[0])
    }

    /// A step's default baseline: in a race its opponent, in a sweep the winner or the runner-up,
    /// and otherwise the latest earlier item on at least half of its tasks.
    pub(crate) fn baseline(&self, step: usize) -> Option<usize> {
        let at = self.all.iter().position(|item| item.steps.contains(&step))?;
        let (item, size) = (&self.all[at], self.kind.activity.get(&step)?.tasks);
        if let Some([run, against]) = self.race(item).and_then(|race| self.sides_of(&race)) {
            return Some(if step == run { against } else { run });
        }
        if let Some(other) = self.ranking(item).into_iter().find(|&other| other != step) {
            return Some(other);
        }
        let earlier = self.all[..at].iter().rev().filter(|item| self.is_whole_command(item));
        let mut earlier = earlier.filter(|item| self.is_own(item.steps[0]) == self.is_own(step));
        // A run that follows a stopped one begins with other tasks, so count the tasks that they
        // have in common, and not just their numbers.
        let has = |step: usize, place: usize| self.contest.visit(step, place).is_some();
        let own: Vec<_> = self.kind.places.iter().copied().filter(|&it| has(step, it)).collect();
        let in_common = |item: &Item| {
            own.iter().filter(|&&place| item.steps.iter().any(|&it| has(it, place))).count()
        };
        let similar =
            earlier.clone().find(|it| 2 * self.size(it) >= size && 2 * in_common(it) >= size);
        similar.or_else(|| earlier.next()).map(|item| self.ranking(item)[0])
    }

    /// Resolves the ids that a page gives for a run and its baseline to steps. An empty id means
    /// the default.
    pub(crate) fn pair(&self, run: &str, against: &str) -> Result<(usize, Option<usize>), Error> {
        let usual = || self.headline().or(self.runs().first().copied());
        let none = || {
            Error::failed(format_args!("no run has come to a task of the kind {}", self.kind.name))
        };
        let run = if run.is_empty() {
            usual().ok_or_else(none)?
        } else {
            self.contest.step_named(run)?
        };
        let against = match against {
            "" => self.baseline(run),
            NO_BASELINE => None,
            id => Some(self.contest.step_named(id)?),
        };
        Ok((run, against.filter(|&against| against != run)))
    }

    /// The step that a task's page opens with: of the latest command with a result on that task, the
    /// best run that has one.
    pub(crate) fn opening(contest: &Contest, place: usize) -> Option<usize> {
        let visits =
            (0..contest.steps.len()).rev().filter(|&it| contest.visit(it, place).is_some());
        let has_result =
            |step: &usize| contest.visit(*step, place).is_some_and(|(_, it)| it.result.is_some());
        let latest = visits.clone().find(has_result).or_else(|| visits.clone().next())?;
        let winner = || {
            // Only a command of several runs has an id of its own.
            contest.steps[latest].first().start.command.as_ref()?;
            let kind = contest.kinds.iter().find(|it| it.places.binary_search(&place).is_ok())?;
            let items = Items::of(contest, kind);
            items.ranking(items.item_of(latest)?).into_iter().find(has_result)
        };
        winner().or(Some(latest))
    }

    pub(super) fn item_of(&self, step: usize) -> Option<&Item> {
        self.all.iter().find(|item| item.steps.contains(&step))
    }

    /// An item's steps, the best first. A race's leader comes first whatever its total, and a
    /// baseline that was run again last.
    pub(super) fn ranking(&self, item: &Item) -> Vec<usize> {
        if item.steps.len() == 1 {
            return item.steps.clone();
        }
        let of_step = |&step: &usize| RunTotals {
            totals: self.totals(step).cloned().into_iter().collect(),
            grand_total: None,
        };
        let totals: Vec<_> = item.steps.iter().map(of_step).collect();
        let ranked = rank(&Vec::from_iter(&totals)).pop().unwrap_or_default();
        let leader = self.race(item).and_then(|race| self.contest.step_of(&race.run));
        let mut steps = item.steps.clone();
        steps.sort_by_key(|&step| {
            let place = ranked.iter().position(|(at, _)| item.steps[*at] == step);
            let is_rerun = self.contest.steps[step].first().start.role == RunRole::Rerun;
            // A setting that left a race early has its total from other tasks.
            let tasks = self.kind.activity.get(&step).filter(|_| item.r#type == ItemType::Race);
            let stayed = std::cmp::Reverse(tasks.map(|it| it.tasks));
            (is_rerun, Some(step) != leader, stayed, place.unwrap_or(usize::MAX))
        });
        steps
    }

    /// How a race ended, or how it stands.
    pub(super) fn race(&self, item: &Item) -> Option<RaceRecord> {
        let run = Some(self.contest.steps[item.steps[0]].first())
            .filter(|_| item.r#type == ItemType::Race)?;
        match run.end {
            Some(_) => race_ending(run, &self.contest.folder.kinds).cloned(),
            None => run.status()?.race,
        }
    }

    pub(super) fn sides_of(&self, race: &RaceRecord) -> Option<[usize; 2]> {
        Some([self.contest.step_of(&race.run)?, self.contest.step_of(&race.against)?])
    }

    pub(super) fn is_own(&self, step: usize) -> bool {
        self.kind.activity.get(&step).is_some_and(|activity| activity.is_own)
    }

    /// What the steps of one command did to the kept answers, with each task counted once. None
    /// unless one of them came to a task of the kind.
    pub(super) fn counts(&self, steps: &[usize]) -> Option<StatusCounts> {
        let activity = steps.iter().find_map(|step| self.kind.activity.get(step))?;
        let status = |&place: &usize| {
            let visits = steps.iter().filter_map(|&step| self.contest.visit(step, place));
            Status::together(visits.map(|(_, visit)| visit.status))
        };
        Some(match steps {
            [_] => activity.counts,
            _ => StatusCounts::of(self.kind.places.iter().filter_map(status)),
        })
    }

    /// None unless the step has results of its own.
    pub(super) fn totals(&self, step: usize) -> Option<&'a Totals> {
        let totals = || {
            let results = self.kind.places.iter().filter_map(|&it| self.contest.result(step, it));
            let results: Vec<_> = results.collect();
            let tried: Vec<_> = results.iter().map(|(task, result)| (*task, result)).collect();
            (!tried.is_empty()).then(|| Totals::of(&self.kind.name, &tried))
        };
        self.kind.activity.get(&step).filter(|it| it.is_own)?.totals.get_or_init(totals).as_ref()
    }

    /// None unless both have results of their own.
    pub(super) fn versus(&self, step: usize, against: usize) -> Option<Versus> {
        self.totals(step).and(self.totals(against))?;
        let pair = |&place: &usize| {
            let (task, own) = self.contest.result(step, place)?;
            Some(TaskResults::new(task.clone(), vec![self.contest.result(against, place)?.1, own]))
        };
        let pairs: Vec<_> = self.kind.places.iter().filter_map(pair).collect();
        Some(Versus::of(against, &Pairing::new(&pairs, [0, 1])))
    }

    /// Whether the item is a run, a sweep or a race that has reached a task and has usable scores.
    fn is_whole_command(&self, item: &Item) -> bool {
        !matches!(item.r#type, ItemType::Try | ItemType::Tuning)
            && self.size(item) > 0
            && self.contest.steps[item.steps[0]].unscored().is_none()
    }

    fn size(&self, item: &Item) -> usize {
        let sizes = item.steps.iter().filter_map(|step| self.kind.activity.get(step));
        sizes.map(|activity| activity.tasks).max().unwrap_or(0)
    }
}
