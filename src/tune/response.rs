//! Turns scores into **merits**: numbers that are higher when better, and in which one setting's
//! advantage over another is about the same on every task.
//!
//! Merits can be compared only if they were computed on the same scale.

use crate::solve::{Formula, Goal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Objective {
    pub(crate) formula: Formula,
    pub(crate) goal: Goal,
}

impl Objective {
    /// The score with the sign that makes more better.
    pub(super) fn oriented(self, score: f64) -> f64 {
        if self.goal == Goal::Max { score } else { -score }
    }
}

/// How scores are read. Merits on different scales cannot be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    /// All scores have one sign, so their ratios count. Where more is better and scores are
    /// positive, a 0 is worth what a failure is, and counts as one.
    Logarithmic,
    Linear,
}

pub(super) struct Response {
    objective: Objective,
    pub(super) scale: Scale,
    /// What each task's merits are divided by.
    units: Vec<f64>,
    /// How much a unit of merit on each task adds to the contest's total, up to a common factor.
    /// `None` for a task that has no merit yet.
    pub(super) task_weights: Vec<Option<f64>>,
}

impl Response {
    /// `scores` holds each task's valid scores.
    pub(super) fn new(objective: Objective, scores: &[Vec<f64>]) -> Self {
        let all = || scores.iter().flatten().map(|&score| objective.oriented(score));
        let has_one_sign = all().all(|score| score >= 0.0) || all().all(|score| score < 0.0);
        let scale = if has_one_sign { Scale::Logarithmic } else { Scale::Linear };
        let units = vec![1.0; scores.len()];
        let mut response = Self { objective, scale, units, task_weights: Vec::new() };
        let merits = |(task, scores): (usize, &Vec<f64>)| {
            scores.iter().filter_map(|&score| response.merit(task, score)).collect()
        };
        let mut merits: Vec<Vec<f64>> = scores.iter().enumerate().map(merits).collect();
        if response.is_in_spreads() {
            response.units = spreads(&merits);
        }
        let task_weight = |(merits, &unit): (&mut Vec<f64>, &f64)| {
            let typical = median(merits)?;
            Some(match (objective.formula, scale) {
                (Formula::Sum, Scale::Linear) => unit,
                (Formula::Sum, _) if all().next()? < 0.0 => (-typical).exp(),
                (Formula::Sum, _) => typical.exp(),
                _ => 1.0,
            })
        };
        response.task_weights = merits.iter_mut().zip(&response.units).map(task_weight).collect();
        response
    }

    /// `None` if the score is as bad as a failure.
    pub(super) fn merit(&self, task: usize, score: f64) -> Option<f64> {
        let score = self.objective.oriented(score);
        let merit = match self.scale {
            Scale::Logarithmic if score == 0.0 => return None,
            Scale::Logarithmic => score.signum() * score.abs().ln(),
            Scale::Linear => score,
        };
        Some(merit / self.units[task])
    }

    /// The merit that a failure loses: the whole score, or a fall far behind every other run.
    pub(super) fn cost_of_failure(&self) -> f64 {
        if self.is_in_spreads() { 10.0 } else { 1.0 }
    }

    /// Ranks care for no task's units, and scores of both signs have none in common.
    fn is_in_spreads(&self) -> bool {
        self.scale == Scale::Linear || self.objective.formula == Formula::Rank
    }
}

/// How widely each task's merits vary. For a task with few runs, this is shrunk towards the other
/// tasks'.
fn spreads(merits: &[Vec<f64>]) -> Vec<f64> {
    let own = |merits: &Vec<f64>| {
        let middle = median(&mut merits.clone())?;
        let total: f64 = merits.iter().map(|merit| (merit - middle).abs()).sum();
        (total > 0.0).then(|| total / (merits.len() - 1) as f64)
    };
    let own: Vec<_> = merits.iter().map(own).collect();
    let usual = median(&mut own.iter().flatten().copied().collect::<Vec<_>>()).unwrap_or(1.0);
    let blend = |(own, merits): (&Option<f64>, &Vec<f64>)| {
        let trust = merits.len() as f64 / (merits.len() as f64 + 1.0);
        own.map_or(usual, |own| own.powf(trust) * usual.powf(1.0 - trust))
    };
    own.iter().zip(merits).map(blend).collect()
}

pub(super) fn median(values: &mut [f64]) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
