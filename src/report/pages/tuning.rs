//! The latest tuning, as the front page plots it: each run's score against each parameter.

use serde::Serialize;

use super::past::Step;
use crate::results::gains_over_medians;
use crate::store::{Searched, Tuned, TuningStart, TuningTrial};
use crate::tune::Role;

/// A longer tuning is thinned evenly, which keeps the page small.
const MOST_TRIALS: usize = 5000;

#[derive(Serialize)]
pub(super) struct TuningSection<'a> {
    step: usize,
    parameters: &'a [Searched],
    runs: usize,
    trials: Vec<Dot>,
    tuned: Option<Tuned>,
}

#[derive(Serialize)]
struct Dot {
    task: String,
    /// A choice is given by its place.
    setting: Vec<Option<f64>>,
    /// Over the task's median; None for a failure.
    gain: Option<f64>,
}

/// None if no tuning has had a run. One that cannot be read is among the report's warnings.
pub(super) fn latest<'a>(steps: &[Step<'a>]) -> Option<TuningSection<'a>> {
    steps.iter().enumerate().rev().find_map(|(step, Step { runs, .. })| {
        let start = runs[0].start.tuning.as_ref()?;
        let log = runs[0].tuning().ok().filter(|log| !log.trials.is_empty())?;
        let (parameters, trials) = (&start.parameters, dots(start, &log.trials));
        Some(TuningSection { step, parameters, runs: log.trials.len(), trials, tuned: log.tuned })
    })
}

fn dots(start: &TuningStart, trials: &[TuningTrial]) -> Vec<Dot> {
    // The confirmation's runs would stand in two heaps.
    let searched: Vec<_> = trials.iter().filter(|trial| trial.role == Role::Search).collect();
    let scores: Vec<_> = searched.iter().map(|trial| (trial.task.as_str(), trial.score)).collect();
    let dot = |(trial, gain): (&&TuningTrial, _)| {
        let value = |parameter: &Searched| parameter.number_of(trial.params.get(&parameter.name)?);
        Dot {
            task: trial.task.clone(),
            setting: start.parameters.iter().map(value).collect(),
            gain,
        }
    };
    let dots = searched.iter().zip(gains_over_medians(&scores, start.goal));
    dots.step_by(searched.len().div_ceil(MOST_TRIALS).max(1)).map(dot).collect()
}
