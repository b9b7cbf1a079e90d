//! What the figures need to know about one task, and what a result on it is worth.

use super::amount::Amount;
use super::baseline::Baseline;
use super::side_result::SideResult;
use crate::config::OnFailure;
use crate::solve::{Formula, Goal, Score};
use crate::store::Judge;
use crate::tasks::{OpenTask, TaskFile};

#[derive(Debug, Clone)]
pub(crate) struct Task {
    pub(crate) name: String,
    /// Empty for a table's task that is in no folder.
    pub(crate) kind: String,
    pub(crate) formula: Formula,
    pub(crate) goal: Goal,
    pub(super) on_failure: OnFailure,
    /// The digest of its content and the user's purchases, and those purchases.
    pub(crate) digest: String,
    pub(super) purchases: String,
    /// The score of its kept answer, if that has been read.
    pub(crate) kept: Option<Score>,
    pub(crate) baseline: Baseline,
    /// The longer side of its bounding box, and its boosters, if it is of a built-in kind.
    pub(super) size: Option<usize>,
    pub(super) boosters: Vec<&'static str>,
    /// What the best entry earns, if the task is part of the worker-wrappers contest.
    pub(super) weight: Option<f64>,
}

/// The present goal. Built-in kinds count steps, of which fewer are better.
pub(super) fn goal_of(file: &TaskFile) -> Goal {
    file.kind.goal().unwrap_or(Goal::Min)
}

impl Task {
    /// A task of a folder, with a baseline that knows no score yet.
    pub(crate) fn of(file: &TaskFile, open: &OpenTask) -> Self {
        let puzzle = open.puzzle();
        Self {
            size: puzzle.map(|puzzle| puzzle.size()).map(|(width, height)| width.max(height)),
            boosters: puzzle.map(|puzzle| puzzle.features()).unwrap_or_default(),
            weight: open.contest_weight(),
            digest: open.digest().to_string(),
            purchases: open.variant.clone(),
            ..Self::listed(file)
        }
    }

    /// A task of a folder that has not been read.
    pub(crate) fn listed(file: &TaskFile) -> Self {
        let (kind, formula) = (file.kind.name().into(), file.kind.formula());
        let on_failure = file.kind.settings().on_failure;
        Self { kind, formula, on_failure, ..Self::named(&file.name, goal_of(file)) }
    }

    /// A task of which nothing is known but its name.
    pub(crate) fn named(name: &str, goal: Goal) -> Self {
        Self {
            name: name.into(),
            kind: String::new(),
            formula: Formula::default(),
            goal,
            on_failure: OnFailure::default(),
            digest: String::new(),
            purchases: String::new(),
            kept: None,
            baseline: Baseline::default(),
            size: None,
            boosters: Vec::new(),
            weight: None,
        }
    }

    /// What the key `points` makes of a score; None if the kind has no such key.
    pub(crate) fn points(&self, score: Option<&Score>) -> Option<f64> {
        (self.formula == Formula::Points).then(|| self.baseline.points_for(score))
    }

    /// The mean share of the result's seeds.
    pub(crate) fn share(&self, result: &SideResult) -> f64 {
        self.baseline.mean_share(&result.seeds)
    }

    /// What each seed is worth under `formula`, so that higher is better.
    ///
    /// In a sum a failure is worth 0, or twice the `worst` score beside it where that is below 0.
    pub(super) fn worths(&self, result: &SideResult, formula: Formula, worst: f64) -> Vec<Amount> {
        let seeds = result.seeds.iter().map(Option::as_ref);
        match formula {
            Formula::Relative => seeds.map(|score| self.baseline.share(score).into()).collect(),
            Formula::Points => seeds.map(|score| self.baseline.points_for(score).into()).collect(),
            Formula::Rank => {
                let places = self.baseline.places(&result.source, &result.seeds);
                places.into_iter().map(Amount::from).collect()
            }
            Formula::Sum => {
                let failure = Amount::from(2.0 * worst.min(0.0));
                let merit = |score: &Score| Some(Amount::of(score)?.merit(self.goal));
                seeds.map(|score| score.and_then(merit).unwrap_or(failure)).collect()
            }
        }
    }
}
