//! Ratios between two sides, with confidence intervals from paired t statistics.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::solve::{Ranking, Score};

const CONFIDENCE: f64 = 0.95;
/// With fewer differences, even all of them in one direction happens by chance over 1 time in 20.
const FEWEST_DIFFERENCES: usize = 6;

/// What each seed is worth on one task: the baseline's, and the side's.
pub(super) type Seeds = [Vec<f64>; 2];

/// The same for the same values in any order, and exact for equal ones, so that ties stay ties.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    match values[..] {
        [] => 0.0,
        [first, ..] if values.last() == Some(&first) => first,
        _ => values.iter().sum::<f64>() / values.len() as f64,
    }
}

/// Each answer's share of the better one: 1 for the better, and 0 for none.
///
/// Scores of opposite signs have no ratio, so there the worse one gets 0.
pub(crate) fn relative_scores(one: Option<&Score>, other: Option<&Score>) -> [f64; 2] {
    let (Some(one), Some(other)) = (one, other) else {
        return [one, other].map(|score| f64::from(score.is_some()));
    };
    let share = match (one.value(), other.value()) {
        (Some(one), Some(other)) if one * other > 0.0 => (one / other).min(other / one),
        _ => 0.0,
    };
    // A replayed plan refutes "impossible". Other contradictions favour neither side.
    let beats = |new: &Score, old: &Score| {
        new.against(old) == Ranking::Better || (new.value().is_some() && *old == Score::Impossible)
    };
    // Whole scores can differ by less than a float can show.
    let share = share.min(1.0 - f64::EPSILON);
    [beats(other, one), beats(one, other)].map(|is_beaten| if is_beaten { share } else { 1.0 })
}

/// How many times as good as the baseline a side is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Estimate {
    pub(crate) ratio: f64,
    /// At 95%. `None` if too few tasks differ.
    pub(crate) interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The side's mean relative score over the baseline's. Losing or worsening an answer can only
    /// lower it. `None` if the baseline has no score at all.
    pub(super) fn of_means(pairs: &[[f64; 2]]) -> Option<Self> {
        let [baseline, side] = [0, 1].map(|which| pairs.iter().map(|pair| pair[which]).mean());
        // To first order, the ratio's logarithm varies as the mean of these does.
        let influences = pairs.iter().map(|pair| pair[1] / side - pair[0] / baseline);
        (baseline > 0.0).then(|| Self::new(side / baseline, influences.std_dev(), pairs))
    }

    /// The same from how seeds vary, by Welch's t, for tasks too few to give an interval. `None`
    /// if the tasks are enough, or the seeds too few or all alike.
    pub(super) fn of_seeds(tasks: &[Seeds]) -> Option<Self> {
        let of_side = |which: usize| tasks.iter().map(move |seeds| &seeds[which]);
        let has_enough = |which| {
            of_side(which).all(|seeds| seeds.len() > 1)
                && of_side(which).map(Vec::len).sum::<usize>() >= FEWEST_DIFFERENCES
        };
        if tasks.len() >= FEWEST_DIFFERENCES || !has_enough(0) || !has_enough(1) {
            return None;
        }
        let sums = [0, 1].map(|which| of_side(which).map(|seeds| seeds.mean()).sum::<f64>());
        let (mut variance, mut spread) = (0.0, 0.0);
        for (seeds, sum) in tasks.iter().flat_map(|seeds| seeds.iter().zip(sums)) {
            let count = seeds.len() as f64;
            let part = seeds.variance() / count / (sum * sum);
            (variance, spread) = (variance + part, spread + part * part / (count - 1.0));
        }
        let t = StudentsT::new(0.0, 1.0, variance * variance / spread).ok();
        let t = t.filter(|_| variance.is_finite() && variance > 1e-24)?;
        let margin = (t.inverse_cdf(0.5 + CONFIDENCE / 2.0) * variance.sqrt()).exp();
        let ratio = sums[1] / sums[0];
        Some(Self { ratio, interval: Some([ratio / margin, ratio * margin]) })
    }

    /// The geometric mean of the ratios, on the tasks that have one.
    pub(super) fn geometric(pairs: &[[f64; 2]]) -> Option<Self> {
        let pairs: Vec<_> = pairs.iter().copied().filter(|pair| !pair.contains(&0.0)).collect();
        let logs = || pairs.iter().map(|[baseline, side]| (side / baseline).ln());
        (!pairs.is_empty()).then(|| Self::new(logs().mean().exp(), logs().std_dev(), &pairs))
    }

    fn new(ratio: f64, deviation_of_log: f64, pairs: &[[f64; 2]]) -> Self {
        let differences = pairs.iter().filter(|[baseline, side]| baseline != side).count();
        let interval = (differences >= FEWEST_DIFFERENCES).then(|| {
            let count = pairs.len() as f64;
            let t = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are several pairs");
            let margin = t.inverse_cdf(0.5 + CONFIDENCE / 2.0) * deviation_of_log / count.sqrt();
            if ratio > 0.0 { [ratio / margin.exp(), ratio * margin.exp()] } else { [0.0; 2] }
        });
        Self { ratio, interval }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;
    use crate::solve::{Goal, Measure};

    fn costs(baseline: Option<u64>, side: Option<u64>) -> [f64; 2] {
        relative_scores(baseline.map(Score::Cost).as_ref(), side.map(Score::Cost).as_ref())
    }

    /// How often in 4000 comparisons a difference is claimed, for a side whose times are `factor`
    /// of the baseline's. Tasks differ in size and in noise, and the noise is skewed.
    fn claims(tasks: usize, factor: f64) -> f64 {
        let mut rng = Rng::new(tasks as u64);
        let claimed = (0..4000).filter(|_| {
            let pairs: Vec<_> = (0..tasks)
                .map(|_| {
                    let (size, noise) =
                        (rng.between(50, 9000) as f64, f64::from(rng.unit()) / 10.0);
                    let mut time = |factor: f64| {
                        Some((factor * size * (1.0 - noise * f64::from(rng.unit().ln()))) as u64)
                    };
                    costs(time(1.0), time(factor))
                })
                .collect();
            let interval = Estimate::of_means(&pairs).unwrap().interval;
            interval.is_some_and(|[low, high]| low > 1.0 || high < 1.0)
        });
        claimed.count() as f64 / 4000.0
    }

    #[test]
    fn a_solver_differs_from_itself_about_one_time_in_twenty() {
        assert_eq!(claims(5, 1.0), 0.0);
        for tasks in [10, 30, 100] {
            let rate = claims(tasks, 1.0);
            assert!((0.02..0.058).contains(&rate), "{tasks} tasks: {rate}");
        }
    }

    #[test]
    fn seeds_on_a_few_tasks_find_a_real_difference_and_seldom_a_false_one() {
        let claims = |factor: f64| {
            let mut rng = Rng::new(1);
            let mut seeds = |level: f64| -> Vec<f64> {
                (0..5).map(|_| level * (1.0 + 0.03 * f64::from(rng.unit().ln()))).collect()
            };
            let claimed = (0..2000).filter(|_| {
                let tasks = [0.3, 0.9, 1.0].map(|level| [seeds(level), seeds(level * factor)]);
                let [low, high] = Estimate::of_seeds(&tasks).unwrap().interval.unwrap();
                low > 1.0 || high < 1.0
            });
            claimed.count() as f64 / 2000.0
        };
        assert!((0.01..0.06).contains(&claims(1.0)), "{}", claims(1.0));
        assert!(claims(0.93) > 0.95);
        assert_eq!(Estimate::of_seeds(&[[vec![0.1; 9], vec![0.3; 9]]]), None);
    }

    #[test]
    fn a_real_difference_is_found() {
        assert!(claims(30, 0.93) > 0.95);
    }

    #[test]
    fn losing_any_answer_lowers_the_ratio() {
        let times = [(100, 90), (100, 100), (100, 5000), (7, 8)];
        let ratio = |lost: usize| {
            let pairs =
                (0..).zip(times).map(|(at, (a, b))| costs(Some(a), (at != lost).then_some(b)));
            Estimate::of_means(&pairs.collect::<Vec<_>>()).unwrap().ratio
        };
        assert!((0..times.len()).all(|lost| ratio(lost) < ratio(times.len())));
    }

    #[test]
    fn relative_scores_follow_the_goal_whatever_the_sign() {
        for (one, other, goal, expected) in [
            ("50", "100", Goal::Max, [0.5, 1.0]),
            ("50", "100", Goal::Min, [1.0, 0.5]),
            ("-50", "-100", Goal::Max, [1.0, 0.5]),
            ("-1", "3.5", Goal::Max, [0.0, 1.0]),
            ("0", "0", Goal::Min, [1.0, 1.0]),
        ] {
            let score = |text| Measure::parse(text, goal).map(Score::Measure);
            assert_eq!(relative_scores(score(one).as_ref(), score(other).as_ref()), expected);
        }
    }
}
