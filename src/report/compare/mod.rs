//! Compares sides task by task. The first is the baseline, and each other is paired with it.

mod grouping;
mod pairing;
mod row;
mod statistics;
mod tally;

use std::collections::{BTreeSet, HashMap};

pub(crate) use grouping::Grouping;
pub(crate) use pairing::{Group, Pairing};
pub(crate) use row::Row;
pub(crate) use statistics::{Estimate, mean, relative_scores};
pub(crate) use tally::{Basis, Difference, Standing, Tally};

use super::side::{Mark, Outcome, Side};
use super::totals::Field;
use crate::base::Error;
use crate::solve::{Goal, Measure, Score};
use crate::tasks::{Features, Folder};

pub(crate) struct Comparison {
    pub(crate) rows: Vec<Row>,
    /// Tasks that could not be read.
    pub(crate) errors: Vec<Error>,
}

/// The tasks of a comparison, dealt by one feature.
pub(crate) struct Split {
    pub(crate) feature: String,
    /// By task: the feature's value, and its group with that group's place in the order.
    tasks: HashMap<String, (Option<String>, (usize, String))>,
}

impl Comparison {
    pub(crate) fn new(folder: &Folder, sides: &[Side]) -> Result<Self, Error> {
        if folder.tasks.is_empty() {
            return Self::of_tables(sides, Goal::Min).ok_or_else(|| folder.no_tasks());
        }
        // A run on a user's own kind is measured as `history` measures it.
        let needs_history = folder.tasks.iter().any(|task| task.kind.own().is_some())
            && sides.iter().any(|side| side.recorded().is_some());
        let field =
            if needs_history { Field::of_latest(&folder.history().runs) } else { Field::default() };
        let mut comparison = Self { rows: Vec::new(), errors: Vec::new() };
        for row in folder.map(|file| file.open().map(|it| Row::new(file, &it, sides, &field))) {
            match row {
                Ok(row) => comparison.rows.push(row),
                Err(error) => comparison.errors.push(error),
            }
        }
        Ok(comparison)
    }

    /// Tables can be compared without their tasks. None if a side is no table.
    pub(crate) fn of_tables(sides: &[Side], goal: Goal) -> Option<Self> {
        let tables: Vec<_> = sides.iter().map(Side::table).collect::<Option<_>>()?;
        let names: BTreeSet<_> = tables.iter().flat_map(|table| table.keys()).collect();
        let outcome = |score: Option<Score>| match score {
            Some(Score::Measure(it)) => Outcome::Scored(Score::Measure(Measure { goal, ..it })),
            other => other.map_or(Outcome::Missing(None), Outcome::Scored),
        };
        let rows = names.into_iter().map(|task| {
            let outcomes = tables.iter().map(|table| outcome(table.get(task).cloned()));
            Row::of_marks(task.clone(), outcomes.map(Mark::from).collect())
        });
        Some(Self { rows: rows.collect(), errors: Vec::new() })
    }

    /// A side's contest points; `None` if no task is part of the contest.
    pub(crate) fn points(&self, side: usize) -> Option<u64> {
        self.rows.iter().filter_map(|row| row.points(side)).reduce(|sum, points| sum + points)
    }

    pub(crate) fn outcomes(&self, side: usize) -> impl Iterator<Item = (&str, &Outcome)> {
        self.rows.iter().map(move |row| (row.task.as_str(), &row.marks[side].outcome))
    }

    /// Deals the tasks that are in some pair. Fails if no task has one of the features.
    pub(crate) fn splits(&self, folder: &Folder, by: &[Grouping]) -> Result<Vec<Split>, Error> {
        if by.is_empty() {
            return Ok(Vec::new());
        }
        let wanted: Vec<_> = by.iter().map(|grouping| grouping.feature.as_str()).collect();
        let names = folder.tasks.iter().map(|task| task.name.as_str());
        let features: HashMap<_, Option<Features>> =
            names.zip(folder.features(&wanted, "--by")?).collect();
        let is_paired =
            |row: &&Row| row.marks[0].is_tried() && row.marks[1..].iter().any(Mark::is_tried);
        let tasks: Vec<_> = self.rows.iter().filter(is_paired).map(|it| it.task.as_str()).collect();
        let split = |grouping: &Grouping| {
            let value = |task: &str| features.get(task)?.as_ref()?.get(&grouping.feature);
            let values: Vec<_> = tasks.iter().map(|it| value(it).map(String::as_str)).collect();
            let dealt = values.iter().map(|it| it.map(String::from)).zip(grouping.deal(&values));
            let tasks = tasks.iter().map(|&task| task.into()).zip(dealt).collect();
            Split { feature: grouping.feature.clone(), tasks }
        };
        Ok(by.iter().map(split).collect())
    }
}

impl Split {
    pub(crate) fn value(&self, task: &str) -> Option<&str> {
        self.tasks.get(task)?.0.as_deref()
    }

    fn group(&self, task: &str) -> Option<(usize, String)> {
        self.tasks.get(task).map(|(_, group)| group.clone())
    }
}
