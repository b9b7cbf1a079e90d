//! Compares one side with the baseline: overall, by group, and by its worst tasks.
//!
//! Only the tasks that both tried count.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::amount::mean;
use super::comparison::Comparison;
use super::grouping::Split;
use super::interval::{Estimate, geometric_mean};
use super::side_result::{Attempt, SideResult, Trials};
use super::task_results::TaskResults;
use crate::solve::Ranking;

/// The upper ends of the groups by size.
const SIZES: [usize; 4] = [50, 100, 200, 400];

#[derive(Serialize)]
pub(crate) struct Group {
    /// `kind`, `folder`, `size`, `booster`, or the name of a feature.
    pub(crate) by: String,
    pub(crate) group: String,
    /// Whether `--by` asked for it.
    pub(crate) feature: bool,
    #[serde(flatten)]
    pub(crate) comparison: Comparison,
}

/// A group's sort index, and its name.
type GroupKey = (usize, String);

/// Checks one condition of a fair comparison, and describes both results if they differ in it.
type Check = fn(&SideResult, &SideResult) -> Option<[String; 2]>;

pub(crate) struct Pairing<'a> {
    /// The baseline, and the side.
    sides: [usize; 2],
    /// The tasks that both tried. One that neither answered counts only if a run failed on it.
    pairs: Vec<&'a TaskResults>,
    /// How many other tasks just one of them has a result for.
    pub(crate) left_out: usize,
}

impl<'a> Pairing<'a> {
    pub(crate) fn new(tasks: impl IntoIterator<Item = &'a TaskResults>, sides: [usize; 2]) -> Self {
        let counts = |it: &SideResult| it.attempt == Attempt::Scored || it.trials.is_some();
        let tasks = tasks.into_iter().filter(|it| sides.iter().any(|&at| counts(&it.results[at])));
        let (pairs, others): (Vec<_>, Vec<_>) =
            tasks.partition(|task| sides.iter().all(|&side| task.results[side].is_tried()));
        Self { sides, pairs, left_out: others.len() }
    }

    pub(crate) fn overall(&self) -> Comparison {
        Comparison::of(&self.pairs, self.sides)
    }

    /// The geometric mean of the tasks' ratios, on the tasks that both answered. A ratio is one of
    /// shares, so negative scores have one too. For the exception, see [`Self::without_ratio`].
    pub(crate) fn geometric(&self) -> Option<Estimate> {
        geometric_mean(self.pairs.iter().filter_map(|task| task.ratio(self.sides)))
    }

    /// How many tasks both answered that the geometric mean leaves out. There one side's share is 0,
    /// as for a valid score of 0 when higher is better, so the ratio has no logarithm.
    pub(crate) fn without_ratio(&self) -> usize {
        let is_left_out = |task: &TaskResults| {
            self.sides.iter().all(|&side| task.results[side].attempt == Attempt::Scored)
                && task.ratio(self.sides).is_none_or(|ratio| ratio <= 0.0)
        };
        self.pairs.iter().filter(|task| is_left_out(task)).count()
    }

    /// The mean of each number that a solver reported as `[DATA]`: the baseline's, and the side's.
    /// If both report it, only the tasks on which both did count.
    pub(crate) fn data_means(&self) -> BTreeMap<&'a str, [Option<f64>; 2]> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for &task in &self.pairs {
            let data = self.sides.map(|side| task.results[side].data());
            for &name in data.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
                all.entry(name).or_default().push(data.each_ref().map(|it| it.get(name).copied()));
            }
        }
        let means = |mut pairs: Vec<[Option<f64>; 2]>| {
            let has_both = |pair: &[Option<f64>; 2]| pair.iter().all(Option::is_some);
            if pairs.iter().any(has_both) {
                pairs.retain(has_both);
            }
            let values = |side: usize| pairs.iter().filter_map(move |pair| pair[side]);
            [0, 1].map(|side| values(side).next().map(|_| mean(values(side))))
        };
        all.into_iter().map(|(name, pairs)| (name, means(pairs))).collect()
    }

    /// The built-in groupings that divide the tasks at all, and then those that were `asked` for.
    pub(crate) fn groups(&self, asked: &[Split]) -> Vec<Group> {
        let by_kind = self.members(|it| vec![(0, it.task.kind.clone())]);
        let by_folder = self.members(|it| {
            vec![(0, it.task.name.rsplit_once('/').map_or(".", |(folder, _)| folder).into())]
        });
        let by_size = self.members(|it| it.task.size.map(size_group).into_iter().collect());
        let by_booster = self.members(|it| match &it.task.boosters[..] {
            [] if it.task.weight.is_some() => vec![(1, "none".into())],
            boosters => boosters.iter().map(|&booster| (0, booster.into())).collect(),
        });
        let usual =
            [("kind", by_kind), ("folder", by_folder), ("size", by_size), ("booster", by_booster)];
        let usual = usual.map(|(by, members)| (by, false, members));
        let asked = asked.iter().map(|split| (&*split.feature, true, self.members_of(split)));
        let mut groups = Vec::new();
        for (by, feature, members) in usual.into_iter().chain(asked) {
            let members = members.into_iter().filter(|it| feature || it.1.len() < self.pairs.len());
            groups.extend(members.map(|((_, group), tasks)| Group {
                by: by.into(),
                group,
                feature,
                comparison: Comparison::of(&tasks, self.sides),
            }));
        }
        groups
    }

    /// For each group of the split, by its name: the gain that `groups` gives it.
    pub(crate) fn gains_by(&self, split: &Split) -> BTreeMap<String, Option<f64>> {
        let members = self.members_of(split).into_iter();
        members.map(|((_, name), tasks)| (name, Comparison::gain(&tasks, self.sides))).collect()
    }

    /// How well the split explains where the side gains: the variance of the tasks' ratios between
    /// its groups, for each degree of freedom. A failure counts with a ratio of 0.
    pub(crate) fn explained_by(&self, split: &Split) -> f64 {
        let ratios = |tasks: &[&TaskResults]| -> Vec<f64> {
            // This is bounded, so that a baseline's failure counts as much as the side's.
            let part = |it: &&TaskResults| it.ratio(self.sides).map(|ratio| ratio / (1.0 + ratio));
            let tie_or_win =
                |it: &TaskResults| if it.order(self.sides).is_gt() { 1.0 } else { 0.5 };
            tasks.iter().map(|it| part(it).unwrap_or_else(|| tie_or_win(it))).collect()
        };
        let (overall, groups) = (mean(ratios(&self.pairs)), self.members_of(split));
        let between = |it: &Vec<_>| it.len() as f64 * (mean(ratios(it)) - overall).powi(2);
        groups.values().map(between).sum::<f64>() / (groups.len().max(2) - 1) as f64
    }

    /// The tasks that the side answered worse, each with its ratio, the worst first.
    pub(crate) fn losses(&self) -> Vec<(&'a TaskResults, f64)> {
        let is_loss = |it: &&&TaskResults| {
            it.results[self.sides[1]].attempt == Attempt::Scored && it.order(self.sides).is_lt()
        };
        let losses = self.pairs.iter().filter(is_loss);
        let mut losses: Vec<_> =
            losses.filter_map(|&it| Some((it, it.ratio(self.sides)?))).collect();
        losses.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        losses
    }

    /// The conditions in which the two sides differed, such as the time limit, each with an
    /// example.
    pub(crate) fn inequalities(&self) -> Vec<String> {
        let checks: [(&str, Check); 4] = [
            ("purchases", unequal_purchases),
            ("budgets", |one, other| unequal_budgets(one.trials.as_ref()?, other.trials.as_ref()?)),
            ("starting points", |one, other| {
                unequal_starts(one.trials.as_ref()?, other.trials.as_ref()?)
            }),
            ("claims", contradiction),
        ];
        let describe = |(what, check): (&str, Check)| {
            let mut found = self.pairs.iter().filter_map(|task| {
                let [one, other] = self.sides.map(|side| &task.results[side]);
                Some((&task.task.name, check(one, other)?))
            });
            let (task, [one, other]) = found.next()?;
            let (count, tasks) = (1 + found.count(), self.pairs.len());
            Some(format!(
                "unequal {what} on {count} of {tasks} tasks, such as {task}: {one} and {other}"
            ))
        };
        checks.into_iter().filter_map(describe).collect()
    }

    fn members_of(&self, split: &Split) -> BTreeMap<GroupKey, Vec<&'a TaskResults>> {
        self.members(|it| split.group(&it.task.name).into_iter().collect())
    }

    /// The tasks of each group. `groups` gives those that a task belongs to.
    fn members(
        &self,
        groups: impl Fn(&TaskResults) -> Vec<GroupKey>,
    ) -> BTreeMap<GroupKey, Vec<&'a TaskResults>> {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &task in &self.pairs {
            groups(task).into_iter().for_each(|group| members.entry(group).or_default().push(task));
        }
        members
    }
}

fn size_group(side: usize) -> GroupKey {
    let place = SIZES.partition_point(|&limit| limit < side);
    let name = match (place.checked_sub(1).map(|below| SIZES[below]), SIZES.get(place)) {
        (Some(below), Some(limit)) => format!("{} to {limit}", below + 1),
        (Some(below), None) => format!("over {below}"),
        (None, _) => format!("up to {}", SIZES[0]),
    };
    (place, name)
}

fn unequal_purchases(one: &SideResult, other: &SideResult) -> Option<[String; 2]> {
    let both_answered = [one, other].iter().all(|result| result.attempt == Attempt::Scored);
    let letters = [one, other].map(|result| result.purchases.as_deref());
    let describe = |letters: Option<&str>| match letters {
        None => "unknown ones".into(),
        Some("") => "none".into(),
        Some(letters) => letters.into(),
    };
    // A table does not say what was bought, which matters only if the other side bought something.
    let differ = letters[0].unwrap_or_default() != letters[1].unwrap_or_default();
    (both_answered && differ).then(|| letters.map(describe))
}

fn unequal_budgets(one: &Trials, other: &Trials) -> Option<[String; 2]> {
    let describe = |trials: &Trials| {
        let amount = match (trials.work, trials.limit) {
            (Some(work), _) => format!("--work {work}"),
            (None, seconds) => format!("{} s", (seconds.unwrap_or(0.0) * 100.0).round() / 100.0),
        };
        let place = if trials.is_remote { " on other machines" } else { "" };
        format!("{amount} with --cores {}{place}", trials.cores)
    };
    let differs = !one.had_budget(other.limit, other.work)
        || (one.cores, one.is_remote) != (other.cores, other.is_remote);
    differs.then(|| [one, other].map(describe))
}

fn unequal_starts(one: &Trials, other: &Trials) -> Option<[String; 2]> {
    let starts = [one, other].map(|trials| trials.start.as_ref().filter(|_| trials.is_warm));
    (starts[0] != starts[1]).then(|| {
        starts.map(|it| {
            it.map_or("nothing".into(), |it| format!("a kept answer of {it} (no --fresh)"))
        })
    })
}

fn contradiction(one: &SideResult, other: &SideResult) -> Option<[String; 2]> {
    let (one, other) = (one.seeds.iter().flatten().next()?, other.seeds.iter().flatten().next()?);
    (one.against(other) == Ranking::Conflict).then(|| [one, other].map(ToString::to_string))
}
