//! The latest tuning, as the front page plots it: each run's score against each parameter.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::solve::Goal;
use crate::store::{Run, Searched, TuningStart, TuningTrial};
use crate::tune::Role;

/// A longer tuning is thinned evenly, which keeps the page small.
const MOST_TRIALS: usize = 5000;

/// None if no tuning has had a run. A journal that cannot be read is among the timeline's warnings.
pub(super) fn latest(steps: &[Vec<&Run>]) -> Option<Value> {
    steps.iter().enumerate().rev().find_map(|(step, runs)| {
        let start = runs[0].start.tuning.as_ref()?;
        let log = runs[0].tuning().ok().filter(|log| !log.trials.is_empty())?;
        Some(json!({
            "step": step, "parameters": start.parameters, "runs": log.trials.len(),
            "trials": dots(start, &log.trials), "tuned": log.tuned,
        }))
    })
}

/// Each setting, and how much better it did than its task's median.
fn dots(start: &TuningStart, trials: &[TuningTrial]) -> Vec<Value> {
    // The race's runs would stand in two heaps.
    let searched: Vec<_> = trials.iter().filter(|trial| trial.role == Role::Search).collect();
    let medians = medians(&searched);
    let sign = if start.goal == Goal::Max { 1.0 } else { -1.0 };
    let dot = |trial: &&TuningTrial| {
        let value = |parameter: &Searched| parameter.number_of(trial.params.get(&parameter.name)?);
        let setting: Vec<_> = start.parameters.iter().map(value).collect();
        let gain = trial.score.map(|score| {
            let median = medians[trial.task.as_str()];
            let size = if median == 0.0 { score } else { median };
            sign * (score - median) / size.abs().max(f64::MIN_POSITIVE)
        });
        json!({"task": trial.task, "setting": setting, "gain": gain})
    };
    searched.iter().step_by(searched.len().div_ceil(MOST_TRIALS).max(1)).map(dot).collect()
}

/// Of each task that has a score.
fn medians<'a>(trials: &[&'a TuningTrial]) -> HashMap<&'a str, f64> {
    let mut scores: HashMap<_, Vec<f64>> = HashMap::new();
    for trial in trials {
        if let Some(score) = trial.score {
            scores.entry(trial.task.as_str()).or_default().push(score);
        }
    }
    let median = |(task, mut scores): (&'a str, Vec<f64>)| {
        scores.sort_by(f64::total_cmp);
        (task, scores[scores.len() / 2])
    };
    scores.into_iter().map(median).collect()
}
