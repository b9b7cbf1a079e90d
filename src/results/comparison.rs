//! The verdict between two sides on some tasks, by the contest's formula.

use std::cmp::Ordering;

use serde::Serialize;

use super::amount::Amount;
use super::interval::{CONFIDENCE, Difference, Estimate, FEWEST_DIFFERENCES};
use super::task_results::TaskResults;
use super::totals::Total;
use crate::solve::Formula;

/// Whether a side is better than the baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Conclusion {
    Better,
    Worse,
    Unclear,
}

/// What a verdict rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Basis {
    /// How the difference varies from task to task.
    Tasks,
    /// How scores vary from seed to seed, which says nothing of other tasks.
    Seeds,
    /// Which side failed more, where a failure voids the run or its 0 would make a sum look better.
    Failures,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Comparison {
    pub(crate) tasks: usize,
    pub(crate) wins: usize,
    pub(crate) ties: usize,
    pub(crate) losses: usize,
    /// The side's contest points less the baseline's.
    pub(crate) points: Option<i64>,
    /// The gain in the total, or on the answered tasks if failures decide. None if the baseline has
    /// nothing to measure it against.
    pub(crate) mean: Option<Estimate>,
    pub(crate) formula: Formula,
    /// The baseline's, and then the side's.
    pub(crate) totals: [Total; 2],
    pub(crate) verdict: Conclusion,
    pub(crate) basis: Basis,
}

/// What each seed is worth on one task: the baseline's seeds, and then the side's.
pub(super) type Worths = [Vec<Amount>; 2];

impl Comparison {
    /// `sides` are the baseline and the side, which have both tried all of `tasks`.
    pub(crate) fn of(tasks: &[&TaskResults], sides: [usize; 2]) -> Self {
        let totals = totals(tasks, sides);
        let (pairs, basis) = pairs(tasks, sides, &totals);
        let mut estimate = Estimate::by_sign_flips(&pairs, CONFIDENCE);
        let is_one_flawless = totals.iter().any(|total| total.failed == 0);
        let verdict = match estimate.interval {
            // Only the side without a failure has a valid sum, so no statistical test is needed.
            _ if basis == Basis::Failures && is_one_flawless => {
                if estimate.gain > 0.0 {
                    Conclusion::Better
                } else {
                    Conclusion::Worse
                }
            }
            Some([low, _]) if low > 0.0 => Conclusion::Better,
            Some([_, high]) if high < 0.0 => Conclusion::Worse,
            _ => Conclusion::Unclear,
        };
        estimate.interval.take_if(|_| basis == Basis::Failures);
        let orders: Vec<_> = tasks.iter().map(|task| task.order(sides)).collect();
        let count = |wanted| orders.iter().filter(|&&order| order == wanted).count();
        let gain =
            |it: &&TaskResults| Some(it.points(sides[1])? as i64 - it.points(sides[0])? as i64);
        Self {
            tasks: tasks.len(),
            wins: count(Ordering::Greater),
            ties: count(Ordering::Equal),
            losses: count(Ordering::Less),
            points: tasks.iter().filter_map(gain).reduce(|sum, gain| sum + gain),
            mean: Some(estimate).filter(|it| it.gain.is_finite() && !tasks.is_empty()),
            formula: totals[0].formula,
            totals,
            verdict,
            basis,
        }
    }

    /// Only the gain of [`Comparison::mean`], which is much quicker to find.
    pub(super) fn gain(tasks: &[&TaskResults], sides: [usize; 2]) -> Option<f64> {
        let (pairs, _) = pairs(tasks, sides, &totals(tasks, sides));
        Some(Estimate::point(&pairs).gain).filter(|gain| gain.is_finite())
    }
}

fn totals(tasks: &[&TaskResults], sides: [usize; 2]) -> [Total; 2] {
    sides.map(|side| {
        Total::of(&tasks.iter().map(|it| (&it.task, &it.results[side])).collect::<Vec<_>>())
    })
}

/// The pairs that the verdict rests on: one for each task, or one for each seed where the tasks
/// are too few for an interval.
fn pairs(
    tasks: &[&TaskResults],
    sides: [usize; 2],
    [baseline, side]: &[Total; 2],
) -> (Vec<Difference>, Basis) {
    let by_failures = baseline.failures_decide && baseline.order_by_failures(side).is_ne();
    let worths = |task: &&TaskResults| match by_failures {
        false => task.worths(sides, baseline.formula),
        true => sides.map(|side| {
            task.results[side].seeds.iter().map(|it| f64::from(it.is_some()).into()).collect()
        }),
    };
    let worths: Vec<Worths> = tasks.iter().map(worths).collect();
    let seeds = |[baseline, side]: &Worths| baseline.len().min(side.len());
    let by_seeds = worths.len() < FEWEST_DIFFERENCES && worths.iter().any(|it| seeds(it) > 1);
    let values = worths.iter().flatten().flatten().map(|worth| worth.value());
    let [of_old, of_new] = values.fold(Signs::default(), Signs::with).size_weights();
    let size = |old: f64, new: f64| of_old * old.abs() + of_new * new.abs();
    let mut pairs = Vec::new();
    for task in &worths {
        // The side with more seeds has them split into as many groups as the other has seeds.
        let parts = if by_seeds { seeds(task) } else { 1 };
        for part in 0..parts {
            let weighted = |seeds: &[Amount]| {
                let own = || seeds.iter().copied().skip(part).step_by(parts);
                (Amount::mean(own()), own().count() as f64 / seeds.len() as f64)
            };
            let [(old, old_weight), (new, new_weight)] = [weighted(&task[0]), weighted(&task[1])];
            let weight = (old_weight + new_weight) / 2.0;
            let (change, size) = ((new - old).value(), size(old.value(), new.value()));
            pairs.push(Difference { change: weight * change, size: weight * size });
        }
    }
    let basis = if by_seeds { Basis::Seeds } else { Basis::Tasks };
    (pairs, if by_failures { Basis::Failures } else { basis })
}

/// Whether a set of values has positive ones, and negative ones.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signs {
    has_positive: bool,
    has_negative: bool,
}

impl Signs {
    pub(super) fn with(self, worth: f64) -> Self {
        Self {
            has_positive: self.has_positive || worth > 0.0,
            has_negative: self.has_negative || worth < 0.0,
        }
    }

    /// The weights of the old and the new magnitude in the denominator of a gain. They make 1 plus
    /// the gain equal to the ratio of the totals, which is inverted for costs. Sums of both signs
    /// have no ratio, so there the change is divided by both magnitudes.
    pub(super) fn size_weights(self) -> [f64; 2] {
        match (self.has_positive, self.has_negative) {
            (_, false) => [1.0, 0.0],
            (false, true) => [0.0, 1.0],
            (true, true) => [1.0, 1.0],
        }
    }
}
