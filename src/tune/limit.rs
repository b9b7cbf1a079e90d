//! Finds a parameter whose limit moves with the features, such as the widest beam that ends in time.
//!
//! The scores only say that more is better, so the slopes come from a logistic regression of the
//! failures. They are used if the limit is what holds the parameter back.

use nalgebra::DVector;

use super::failure_model::{Case, regress};
use super::model::Model;
use super::shifts::{Shifts, Slope};
use super::space::{Dimension, Point, Space, line};

/// The most runs that are used.
const SAMPLE: usize = 2000;
/// The log-likelihood ratio that is needed to include the parameter, and then each feature.
const EVIDENCE: f64 = 8.0;
/// The limit is used only if following the scores alone would make this fraction of the runs fail.
const HELD_BACK: f64 = 0.35;
/// The steepest slope of a limit. A steeper one means that failures depend on the task, and not on
/// the parameter.
const STEEPEST: f64 = 0.6;
/// The ridge penalty and the Newton steps. A limit is often sharp, which takes large weights.
const LIMIT_FIT: (f64, usize) = (1e-3, 10);
/// The failure risk that the final choice aims for, and the largest fraction of the range that it
/// gives up to get there.
const SMALL_RISK: f64 = 0.01;
const WIDEST_MARGIN: f64 = 0.06;

/// A run's point as the solver got it, its task, and whether it failed.
pub(super) struct RunOutcome<'a> {
    pub(super) point: &'a Point,
    pub(super) task: usize,
    pub(super) has_failed: bool,
}

/// Where failures begin along one dimension.
pub(super) struct Limit {
    pub(super) axis: usize,
    /// At least one.
    pub(super) slopes: Vec<Slope>,
    /// `safe` is the position at which the average task's risk is small. `rising` is 1 if the risk
    /// grows above it, and -1 if below.
    safe: f64,
    rising: f64,
}

impl Limit {
    /// Moves `point` away from the limit, by more if the limit is blurred. No formula fits a limit
    /// exactly, and a task on which it is exceeded loses its whole score.
    pub(super) fn move_inside(&self, point: &mut Point) {
        let excess = (self.rising * (point[self.axis] - self.safe)).clamp(0.0, WIDEST_MARGIN);
        point[self.axis] -= self.rising * excess;
    }
}

/// Fits a limit, if one holds a parameter back. `best` is the best point of the average task.
pub(super) fn limit(
    (space, shifts): (&Space, &Shifts),
    (model, best): (&Model, &Point),
    outcomes: &[RunOutcome],
) -> Option<Limit> {
    let outcomes: Vec<_> = outcomes.iter().step_by(outcomes.len() / SAMPLE + 1).collect();
    let failures = outcomes.iter().filter(|outcome| outcome.has_failed).count();
    let is_range = |&axis: &usize| matches!(space.dimensions[axis], Dimension::Range { .. });
    let axes: Vec<_> = (0..space.dimensions.len()).filter(is_range).collect();
    if axes.is_empty() || failures.min(outcomes.len() - failures) < 5 {
        return None;
    }
    // The coordinates are 1, the ranges, and the regressors.
    let encode = |point: &[f64], task: usize| {
        let positions = axes.iter().map(|&axis| 2.0 * point[axis] - 1.0);
        let regressors = (0..shifts.regressors.len()).map(|it| shifts.centred(it, task));
        DVector::from_vec([1.0].into_iter().chain(positions).chain(regressors).collect())
    };
    let cases: Vec<Case> =
        outcomes.iter().map(|it| (encode(it.point, it.task), it.has_failed)).collect();
    let (cases, first_regressor) = (Vec::from_iter(&cases), 1 + axes.len());

    let regressor = |coordinate: usize| &shifts.regressors[coordinate - first_regressor];

    // Dimensions that move are correlated with the features, so they are tried one at a time.
    let firsts = (first_regressor..cases[0].0.len()).filter(|&it| regressor(it).is_first);
    let with_features = |place: Option<usize>| {
        fit(&cases, &[0].into_iter().chain(place).chain(firsts.clone()).collect::<Vec<_>>()).0
    };
    let places = (1..first_regressor).map(|place| (with_features(Some(place)), place));
    let likeliest = places.max_by(|one, other| one.0.total_cmp(&other.0));
    let (_, place) = likeliest.filter(|it| it.0 > with_features(None) + EVIDENCE)?;
    let (axis, mut used) = (axes[place - 1], vec![0, place]);
    let (mut likelihood, mut weights) = fit(&cases, &used);
    let followed =
        |used: &[usize]| Vec::from_iter(used.iter().copied().filter(|&it| it >= first_regressor));
    loop {
        let is_open = |&new: &usize| match new < first_regressor {
            true => !used.contains(&new),
            false => {
                let is_other = |&old: &usize| regressor(old).feature != regressor(new).feature;
                regressor(new).suits(space.dimensions[axis]) && followed(&used).iter().all(is_other)
            }
        };
        let with = |new: usize| (fit(&cases, &[&used[..], &[new]].concat()), new);
        let options = (1..weights.len()).filter(is_open).map(with);
        let next = options.max_by(|one, other| one.0.0.total_cmp(&other.0.0));
        let Some((next, new)) = next.filter(|(it, _)| it.0 > likelihood + EVIDENCE) else { break };
        used.push(new);
        (likelihood, weights) = next;
    }

    let line = line(best, axis, [0.0, 1.0]);
    let wanted = &line[model.merits(line.iter()).imax()];
    let would_fail = |outcome: &&&RunOutcome| {
        let shifted =
            |(axis, it): (usize, &f64)| (it + shifts.of(axis, outcome.task)).clamp(0.0, 1.0);
        let point: Point = wanted.iter().enumerate().map(shifted).collect();
        weights.dot(&encode(&point, outcome.task)) > 0.0
    };
    if (outcomes.iter().filter(would_fail).count() as f64) < HELD_BACK * outcomes.len() as f64 {
        return None;
    }
    let slope = |&coordinate: &usize| Slope {
        axis,
        regressor: coordinate - first_regressor,
        size: -weights[coordinate] / (2.0 * weights[place]),
    };
    let slopes: Vec<_> = followed(&used).iter().map(slope).collect();
    let odds = weights.rows(0, first_regressor).dot(&encode(best, 0).rows(0, first_regressor));
    let safe = best[axis] + (SMALL_RISK.ln() - odds) / (2.0 * weights[place]);
    let moves = !slopes.is_empty() && slopes.iter().all(|slope| slope.size.abs() < STEEPEST);
    moves.then(|| Limit { axis, slopes, safe, rising: weights[place].signum() })
}

/// The log-likelihood and the weights of a regression on these coordinates.
fn fit(cases: &[&Case], coordinates: &[usize]) -> (f64, DVector<f64>) {
    let weights = regress(cases, coordinates, LIMIT_FIT);
    let of_case = |(values, has_failed): &&Case| {
        let odds = if *has_failed { weights.dot(values) } else { -weights.dot(values) };
        // The floor keeps a chance crash from counting for much.
        (1e-3 + 1.0 / (1.0 + (-odds).exp())).ln()
    };
    (cases.iter().map(of_case).sum(), weights)
}
