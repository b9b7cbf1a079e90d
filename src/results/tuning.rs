//! A tuning's figures.

use std::collections::HashMap;

use super::amount::Amount;
use crate::solve::Goal;

/// How much better than its task's median each trial scored, as a part of that median. A trial is
/// a task's name and a score; one without a score has no gain.
pub(crate) fn gains_over_medians(trials: &[(&str, Option<f64>)], goal: Goal) -> Vec<Option<f64>> {
    let mut scores: HashMap<_, Vec<f64>> = HashMap::new();
    trials.iter().for_each(|&(task, score)| scores.entry(task).or_default().extend(score));
    scores.values_mut().for_each(|scores| scores.sort_by(f64::total_cmp));
    let gain = |&(task, score): &(&str, Option<f64>)| {
        let score = score?;
        let median = scores[task][scores[task].len() / 2];
        let size = if median == 0.0 { score } else { median };
        Some(Amount::from(score - median).merit(goal).value() / size.abs().max(f64::MIN_POSITIVE))
    };
    trials.iter().map(gain).collect()
}
