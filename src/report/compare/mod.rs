//! Compares sides task by task. The first is the baseline, and each other is paired with it.

mod pairing;
mod statistics;

use std::collections::BTreeSet;

pub(crate) use pairing::{Pairing, Tally, Verdict};
pub(crate) use statistics::{Estimate, relative_scores};

use super::side::{Mark, Outcome, Side};
use crate::base::Error;
use crate::catalog::{Folder, TaskFile, contest_points};
use crate::solve::Score;

/// One task, and what each side has for it.
#[derive(Default)]
pub(crate) struct Row {
    pub(crate) task: String,
    pub(crate) kind: Option<String>,
    pub(crate) marks: Vec<Mark>,
    /// The longer side of its bounding box.
    side: Option<usize>,
    features: Vec<&'static str>,
    /// What the best entry earns, if the task is part of the contest.
    weight: Option<f64>,
}

impl Row {
    fn read(file: &TaskFile, sides: &[Side]) -> Result<Self, Error> {
        let task = file.open()?;
        let puzzle = task.puzzle();
        Ok(Self {
            task: file.name.clone(),
            kind: Some(file.kind.name().into()),
            marks: sides.iter().map(|side| side.mark(file, &task)).collect(),
            side: puzzle.map(|puzzle| puzzle.size()).map(|(width, height)| width.max(height)),
            features: puzzle.map(|puzzle| puzzle.features()).unwrap_or_default(),
            weight: task.contest_weight(),
        })
    }

    pub(crate) fn score(&self, side: usize) -> Option<&Score> {
        self.marks[side].outcome.score()
    }

    /// By the contest's formula, with the best of all sides as the best entry.
    pub(crate) fn points(&self, side: usize) -> Option<u64> {
        let time = |side| self.score(side).and_then(Score::value);
        let best = (0..self.marks.len()).filter_map(time).fold(f64::INFINITY, f64::min);
        self.weight.map(|weight| time(side).map_or(0, |time| contest_points(weight, best, time)))
    }
}

pub(crate) struct Comparison {
    pub(crate) rows: Vec<Row>,
    /// Tasks that could not be read.
    pub(crate) errors: Vec<Error>,
}

impl Comparison {
    pub(crate) fn new(folder: &Folder, sides: &[Side]) -> Result<Self, Error> {
        if folder.tasks.is_empty() {
            return Self::of_tables(sides).ok_or_else(|| folder.no_tasks());
        }
        let mut comparison = Self { rows: Vec::new(), errors: Vec::new() };
        for row in folder.map(|file| Row::read(file, sides)) {
            match row {
                Ok(row) => comparison.rows.push(row),
                Err(error) => comparison.errors.push(error),
            }
        }
        Ok(comparison)
    }

    /// Tables can be compared without their tasks.
    fn of_tables(sides: &[Side]) -> Option<Self> {
        let tables: Vec<_> = sides.iter().map(Side::table).collect::<Option<_>>()?;
        let names: BTreeSet<_> = tables.iter().flat_map(|table| table.keys()).collect();
        let rows = names.into_iter().map(|task| {
            let scores = tables.iter().map(|table| table.get(task).cloned());
            let outcomes =
                scores.map(|score| score.map_or(Outcome::Missing(None), Outcome::Scored));
            Row { task: task.clone(), marks: outcomes.map(Mark::from).collect(), ..Row::default() }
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
}
