//! One side against the baseline: overall, by group, and where it loses most.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Estimate, Row, relative_scores};
use crate::report::side::{Mark, Outcome, Terms};
use crate::solve::Ranking;

/// The upper ends of the groups by size.
const SIZES: [usize; 4] = [50, 100, 200, 400];
/// Time limits within this factor count as equal.
const EQUAL_TIME: f64 = 1.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Better,
    Worse,
    Unclear,
}

#[derive(Serialize)]
pub(crate) struct Tally {
    pub(crate) tasks: usize,
    pub(crate) wins: usize,
    pub(crate) ties: usize,
    pub(crate) losses: usize,
    /// The side's contest points less the baseline's.
    pub(crate) points: Option<i64>,
    pub(crate) mean: Option<Estimate>,
}

#[derive(Serialize)]
pub(crate) struct Group {
    /// `kind`, `folder`, `size` or `booster`.
    pub(crate) by: &'static str,
    pub(crate) group: String,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

/// A task, with the relative scores of the baseline and the side.
type Pair<'a> = (&'a Row, [f64; 2]);

/// Describes both marks if they differ in some way.
type Check = fn(&Mark, &Mark) -> Option<[String; 2]>;

pub(crate) struct Pairing<'a> {
    side: usize,
    /// Without the tasks that neither answered, or that one passed over as proved.
    pairs: Vec<Pair<'a>>,
}

impl<'a> Pairing<'a> {
    pub(crate) fn new(rows: &'a [Row], side: usize) -> Self {
        let is_tried =
            |row: &&Row| [0, side].iter().all(|&at| row.marks[at].outcome != Outcome::Skipped);
        let pairs = rows
            .iter()
            .filter(is_tried)
            .map(|row| (row, relative_scores(row.score(0), row.score(side))));
        Self { side, pairs: pairs.filter(|(_, shares)| *shares != [0.0; 2]).collect() }
    }

    pub(crate) fn overall(&self) -> Tally {
        self.tally(&self.pairs)
    }

    /// The geometric mean ratio, on the tasks that both answered.
    pub(crate) fn geometric(&self) -> Option<Estimate> {
        Estimate::geometric(&shares(&self.pairs))
    }

    pub(crate) fn verdict(&self) -> Verdict {
        let Tally { mean, wins, .. } = self.overall();
        match mean.map(|mean| mean.interval) {
            Some(Some([low, _])) if low > 1.0 => Verdict::Better,
            Some(Some([_, high])) if high < 1.0 => Verdict::Worse,
            None if wins > 0 => Verdict::Better,
            _ => Verdict::Unclear,
        }
    }

    /// The groupings that split the tasks at all.
    pub(crate) fn groups(&self) -> Vec<Group> {
        let by_kind = self.split("kind", |row| row.kind.iter().map(|it| (0, it.clone())).collect());
        let by_folder = self.split("folder", |row| {
            vec![(0, row.task.rsplit_once('/').map_or(".", |(folder, _)| folder).into())]
        });
        let by_size = self.split("size", |row| row.side.map(size_group).into_iter().collect());
        let by_booster = self.split("booster", |row| match row.features[..] {
            [] if row.weight.is_some() => vec![(1, "none".into())],
            _ => row.features.iter().map(|&feature| (0, feature.into())).collect(),
        });
        [by_kind, by_folder, by_size, by_booster].into_iter().flatten().collect()
    }

    /// The tasks that the side answered worse, worst first, with its share of the better score.
    pub(crate) fn losses(&self) -> Vec<(&'a Row, f64)> {
        let answered = self.pairs.iter().filter(|(row, _)| row.score(self.side).is_some());
        let mut losses: Vec<_> = answered.map(|&(row, [_, share])| (row, share)).collect();
        losses.retain(|&(_, share)| share < 1.0);
        losses.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        losses
    }

    /// The ways in which the two did not compete on equal terms, each with an example.
    pub(crate) fn inequalities(&self) -> Vec<String> {
        let checks: [(&str, Check); 4] = [
            ("purchases", unequal_purchases),
            ("budgets", |one, other| unequal_budgets(one.terms?, other.terms?)),
            ("starting points", |one, other| unequal_starts(one.terms?, other.terms?)),
            ("claims", contradiction),
        ];
        let describe = |(what, check): (&str, Check)| {
            let rows = self.pairs.iter().map(|(row, _)| row);
            let mut found =
                rows.filter_map(|row| Some((row, check(&row.marks[0], &row.marks[self.side])?)));
            let (row, [one, other]) = found.next()?;
            let (count, tasks, task) = (1 + found.count(), self.pairs.len(), &row.task);
            Some(format!(
                "unequal {what} on {count} of {tasks} tasks, such as {task}: {one} and {other}"
            ))
        };
        checks.into_iter().filter_map(describe).collect()
    }

    /// `groups` gives a task's groups, each with its place in the order.
    fn split(&self, by: &'static str, groups: impl Fn(&Row) -> Vec<(usize, String)>) -> Vec<Group> {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &pair in &self.pairs {
            groups(pair.0)
                .into_iter()
                .for_each(|group| members.entry(group).or_default().push(pair));
        }
        members.retain(|_, pairs| pairs.len() < self.pairs.len());
        let group =
            |((_, group), pairs): (_, Vec<_>)| Group { by, group, tally: self.tally(&pairs) };
        members.into_iter().map(group).collect()
    }

    fn tally(&self, pairs: &[Pair]) -> Tally {
        let shares = shares(pairs);
        let wins = shares.iter().filter(|[baseline, side]| side > baseline).count();
        let losses = shares.iter().filter(|[baseline, side]| side < baseline).count();
        let gain = |row: &Row| Some(row.points(self.side)? as i64 - row.points(0)? as i64);
        let points = pairs.iter().filter_map(|(row, _)| gain(row)).reduce(|sum, gain| sum + gain);
        let (tasks, mean) = (pairs.len(), Estimate::of_means(&shares));
        Tally { tasks, wins, ties: tasks - wins - losses, losses, points, mean }
    }
}

fn shares(pairs: &[Pair]) -> Vec<[f64; 2]> {
    pairs.iter().map(|&(_, shares)| shares).collect()
}

fn size_group(side: usize) -> (usize, String) {
    let place = SIZES.partition_point(|&limit| limit < side);
    let name = match (place.checked_sub(1).map(|below| SIZES[below]), SIZES.get(place)) {
        (Some(below), Some(limit)) => format!("{} to {limit}", below + 1),
        (Some(below), None) => format!("over {below}"),
        (None, _) => format!("up to {}", SIZES[0]),
    };
    (place, name)
}

fn unequal_purchases(one: &Mark, other: &Mark) -> Option<[String; 2]> {
    // A table does not say what was bought, and is taken to have bought nothing.
    let letters = [one, other].map(|mark| mark.purchases.as_deref().unwrap_or_default());
    let both_answered = one.outcome.score().and(other.outcome.score()).is_some();
    (both_answered && letters[0] != letters[1])
        .then(|| letters.map(|letters| if letters.is_empty() { "none" } else { letters }.into()))
}

fn unequal_budgets(one: Terms, other: Terms) -> Option<[String; 2]> {
    let time_differs = match (one.seconds, other.seconds) {
        (Some(one), Some(other)) => one.max(other) > one.min(other) * EQUAL_TIME,
        (one, other) => one.is_some() != other.is_some(),
    };
    let describe = |terms: Terms| {
        let amount = match (terms.work, terms.seconds) {
            (Some(work), _) => format!("--work {work}"),
            (None, seconds) => format!("{} s", (seconds.unwrap_or(0.0) * 100.0).round() / 100.0),
        };
        format!("{amount} with --cores {}", terms.cores)
    };
    let differs = time_differs || one.work != other.work || one.cores != other.cores;
    differs.then(|| [one, other].map(describe))
}

/// Two runs that both start from kept answers are unequal too: the later has the other's to go on.
fn unequal_starts(one: Terms, other: Terms) -> Option<[String; 2]> {
    let describe =
        |terms: Terms| if terms.head_start { "a kept answer (no --fresh)" } else { "nothing" };
    (one.head_start || other.head_start).then(|| [one, other].map(|terms| describe(terms).into()))
}

fn contradiction(one: &Mark, other: &Mark) -> Option<[String; 2]> {
    let (one, other) = (one.outcome.score()?, other.outcome.score()?);
    (one.against(other) == Ranking::Conflict).then(|| [one, other].map(ToString::to_string))
}
