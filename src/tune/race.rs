//! The test of a tuning: its choice against the defaults, in pairs of runs on one task and seed.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::response::{Formula, Objective};

/// With fewer, even all of them in one direction is too likely by chance.
const FEWEST_DIFFERENCES: usize = 6;
/// With this many tasks, the gain must also hold from task to task. A solver that ignores its seed
/// repeats its luck on a task, and such repeats are no evidence.
const FEWEST_TASKS: usize = 5;

pub(super) struct Pair {
    pub(super) task: usize,
    /// How often the task was run, against the others.
    pub(super) rate: f64,
    /// Of the defaults and of the challenger. `None` is a failure.
    pub(super) scores: [Option<f64>; 2],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Race {
    pub(crate) pairs: usize,
    /// How much better the challenger's total is, as a share of the defaults'. For ranks, the share
    /// of pairs that it won less the share that it lost.
    pub(crate) gain: f64,
    /// `None` if too few pairs differ.
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) confidence: f64,
    /// The gain in standard errors.
    pub(super) lead: f64,
}

impl Race {
    /// `None` without a pair.
    pub(super) fn judge(pairs: &[Pair], objective: Objective, confidence: f64) -> Option<Self> {
        let count = pairs.len() as f64;
        let worths: Vec<_> = pairs.iter().map(|pair| pair.worths(objective)).collect();
        let size = |side: usize| worths.iter().map(|pair| pair[side].abs()).sum::<f64>() / count;
        let base = match objective.formula {
            Formula::Rank => 1.0,
            _ => [size(0), size(1)].into_iter().find(|size| *size > 0.0).unwrap_or(1.0),
        };
        let gains: Vec<_> = worths.iter().map(|[old, new]| (new - old) / base).collect();
        let gain = gains.iter().copied().reduce(|sum, gain| sum + gain)? / count;

        let residuals: Vec<_> = gains.iter().map(|own| (own - gain) / count).collect();
        let mut by_task = BTreeMap::new();
        for (pair, residual) in pairs.iter().zip(&residuals) {
            *by_task.entry(pair.task).or_insert(0.0) += residual;
        }
        let by_task: Vec<f64> = by_task.into_values().collect();
        let differences = gains.iter().filter(|gain| **gain != 0.0).count();
        let interval = (differences >= FEWEST_DIFFERENCES).then(|| {
            let across = (by_task.len() >= FEWEST_TASKS).then(|| margin(&by_task, confidence));
            let margin = margin(&residuals, confidence).max(across.unwrap_or(0.0));
            [gain - margin, gain + margin]
        });
        // Against no gain at all, so that one pair, or a few that agree, give a modest lead.
        let noise = gains.iter().map(|gain| gain * gain).sum::<f64>().sqrt() / count;
        let lead = gain / noise.max(f64::MIN_POSITIVE);
        Some(Self { pairs: pairs.len(), gain, interval, confidence, lead })
    }

    pub(crate) fn shows_gain(&self) -> bool {
        self.interval.is_some_and(|[low, _]| low > 0.0)
    }

    pub(crate) fn shows_loss(&self) -> bool {
        self.interval.is_some_and(|[_, high]| high < 0.0)
    }
}

/// Half of Student's interval for a mean, from each independent part's pull on it.
fn margin(parts: &[f64], confidence: f64) -> f64 {
    let count = parts.len() as f64;
    let variance = parts.iter().map(|part| part * part).sum::<f64>() * count / (count - 1.0);
    let t = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are several parts");
    t.inverse_cdf(0.5 + confidence / 2.0) * variance.sqrt()
}

impl Pair {
    /// What each side adds to the contest's total.
    fn worths(&self, objective: Objective) -> [f64; 2] {
        let [old, new] = self.scores.map(|score| score.map(|score| objective.oriented(score)));
        [(old, new), (new, old)].map(|(own, other)| match (objective.formula, own, other) {
            (Formula::Rank, ..) => f64::from(own > other),
            (Formula::Sum, Some(own), _) => own / self.rate,
            // A failure earns nothing, and where scores are costs it costs double.
            (Formula::Sum, None, other) => 2.0 * other.unwrap_or(0.0).min(0.0) / self.rate,
            (Formula::Relative, None, _) => 0.0,
            (Formula::Relative, Some(own), Some(other)) if own < other => {
                if own * other > 0.0 {
                    (own / other).min(other / own)
                } else {
                    0.0
                }
            }
            (Formula::Relative, ..) => 1.0,
        })
    }
}
