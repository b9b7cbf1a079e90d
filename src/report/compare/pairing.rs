//! One side against the baseline: overall, by group, and where it loses most.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Estimate, Row, Split, Tally};
use crate::report::side::{Mark, Terms};
use crate::solve::Ranking;

/// The upper ends of the groups by size.
const SIZES: [usize; 4] = [50, 100, 200, 400];
/// Time limits within this factor count as equal.
const EQUAL_TIME: f64 = 1.05;

#[derive(Serialize)]
pub(crate) struct Group {
    /// `kind`, `folder`, `size`, `booster`, or the name of a feature.
    pub(crate) by: String,
    pub(crate) group: String,
    /// Whether `--by` asked for it.
    pub(crate) feature: bool,
    #[serde(flatten)]
    pub(crate) tally: Tally,
}

/// Describes both marks if they differ in some way.
type Check = fn(&Mark, &Mark) -> Option<[String; 2]>;

pub(crate) struct Pairing<'a> {
    /// The baseline, and the side.
    sides: [usize; 2],
    /// The tasks that both tried. One that neither answered counts only if a run failed on it.
    pairs: Vec<&'a Row>,
    /// How many other tasks just one of them has a result for.
    pub(crate) left_out: usize,
}

impl<'a> Pairing<'a> {
    pub(crate) fn new(rows: impl IntoIterator<Item = &'a Row>, sides: [usize; 2]) -> Self {
        let has_a_result = |mark: &Mark| mark.outcome.score().is_some() || mark.terms.is_some();
        let rows =
            rows.into_iter().filter(|row| sides.iter().any(|&it| has_a_result(&row.marks[it])));
        let (pairs, others): (Vec<_>, Vec<_>) =
            rows.partition(|row| sides.iter().all(|&side| row.marks[side].is_tried()));
        Self { sides, pairs, left_out: others.len() }
    }

    pub(crate) fn overall(&self) -> Tally {
        Tally::of(&self.pairs, self.sides)
    }

    /// The geometric mean ratio, on the tasks that both answered.
    pub(crate) fn geometric(&self) -> Option<Estimate> {
        let shares: Vec<_> = self.pairs.iter().map(|row| row.head_to_head(self.sides)).collect();
        Estimate::geometric(&shares)
    }

    /// The usual groupings that split the tasks at all, and then those that were `asked` for.
    pub(crate) fn groups(&self, asked: &[Split]) -> Vec<Group> {
        let by_kind = self.split("kind", |row| row.kind.iter().map(|it| (0, it.clone())).collect());
        let by_folder = self.split("folder", |row| {
            vec![(0, row.task.rsplit_once('/').map_or(".", |(folder, _)| folder).into())]
        });
        let by_size = self.split("size", |row| row.side.map(size_group).into_iter().collect());
        let by_booster = self.split("booster", |row| match row.boosters[..] {
            [] if row.weight.is_some() => vec![(1, "none".into())],
            _ => row.boosters.iter().map(|&booster| (0, booster.into())).collect(),
        });
        let usual = [by_kind, by_folder, by_size, by_booster].into_iter().flatten();
        let by_feature = asked.iter().flat_map(|split| {
            self.split(&split.feature, |row| split.group(&row.task).into_iter().collect())
        });
        let by_feature = by_feature.map(|group| Group { feature: true, ..group });
        usual.filter(|group| group.tally.tasks < self.pairs.len()).chain(by_feature).collect()
    }

    /// The tasks that the side answered worse, worst first, with its share of the baseline's score.
    pub(crate) fn losses(&self) -> Vec<(&'a Row, f64)> {
        let answered = self.pairs.iter().filter(|row| row.score(self.sides[1]).is_some());
        let loss = |&row: &&'a Row| {
            let [baseline, side] = row.head_to_head(self.sides);
            (side < baseline).then(|| (row, side / baseline))
        };
        let mut losses: Vec<_> = answered.filter_map(loss).collect();
        losses.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        losses
    }

    /// The ways in which the two did not compete on equal terms, each with an example.
    pub(crate) fn inequalities(&self) -> Vec<String> {
        let checks: [(&str, Check); 4] = [
            ("purchases", unequal_purchases),
            ("budgets", |one, other| unequal_budgets(one.terms.as_ref()?, other.terms.as_ref()?)),
            ("starting points", |one, other| {
                unequal_starts(one.terms.as_ref()?, other.terms.as_ref()?)
            }),
            ("claims", contradiction),
        ];
        let describe = |(what, check): (&str, Check)| {
            let mut found = self.pairs.iter().filter_map(|row| {
                let [one, other] = self.sides.map(|side| &row.marks[side]);
                Some((row, check(one, other)?))
            });
            let (row, [one, other]) = found.next()?;
            let (count, tasks, task) = (1 + found.count(), self.pairs.len(), &row.task);
            Some(format!(
                "unequal {what} on {count} of {tasks} tasks, such as {task}: {one} and {other}"
            ))
        };
        checks.into_iter().filter_map(describe).collect()
    }

    /// `groups` gives a task's groups, each with its place in the order.
    fn split(&self, by: &str, groups: impl Fn(&Row) -> Vec<(usize, String)>) -> Vec<Group> {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &row in &self.pairs {
            groups(row).into_iter().for_each(|group| members.entry(group).or_default().push(row));
        }
        let group = |((_, group), rows): (_, Vec<_>)| Group {
            by: by.into(),
            group,
            feature: false,
            tally: Tally::of(&rows, self.sides),
        };
        members.into_iter().map(group).collect()
    }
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

fn unequal_budgets(one: &Terms, other: &Terms) -> Option<[String; 2]> {
    let time_differs = match (one.seconds, other.seconds) {
        (Some(one), Some(other)) => one.max(other) > one.min(other) * EQUAL_TIME,
        (one, other) => one.is_some() != other.is_some(),
    };
    let describe = |terms: &Terms| {
        let amount = match (terms.work, terms.seconds) {
            (Some(work), _) => format!("--work {work}"),
            (None, seconds) => format!("{} s", (seconds.unwrap_or(0.0) * 100.0).round() / 100.0),
        };
        format!("{amount} with --cores {}", terms.cores)
    };
    let differs = time_differs || one.work != other.work || one.cores != other.cores;
    differs.then(|| [one, other].map(describe))
}

fn unequal_starts(one: &Terms, other: &Terms) -> Option<[String; 2]> {
    let describe = |terms: &Terms| match &terms.head_start {
        Some(score) => format!("a kept answer of {score} (no --fresh)"),
        None => "nothing".into(),
    };
    (one.head_start != other.head_start).then(|| [one, other].map(describe))
}

fn contradiction(one: &Mark, other: &Mark) -> Option<[String; 2]> {
    let (one, other) = (one.scores().flatten().next()?, other.scores().flatten().next()?);
    (one.against(other) == Ranking::Conflict).then(|| [one, other].map(ToString::to_string))
}
