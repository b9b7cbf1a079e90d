//! Finds from the scores which parameters move with which features, and how far.
//!
//! If a task's optimum lies further along a dimension than its shift says, its residuals follow the
//! model's gradient. So the residuals are regressed on the gradient times each regressor, which is
//! one Gauss-Newton step. A slope is kept only if the evidence for it is strong.

use nalgebra::{DMatrix, DVector};

use super::fit::{Block, weigh};
use super::model::Model;
use super::shifts::{Shifts, Slope};
use super::space::{Dimension, Point, Space, line};

/// The logarithm of the Bayes factor that each slope needs, and what each feature needs beyond that:
/// one that moves some parameter is likely to move others.
const SLOPE_EVIDENCE: f64 = 0.7;
const FEATURE_EVIDENCE: f64 = 2.3;
/// By how many standard deviations the best value of a dimension must beat the mean of its range.
const MATTERS: f64 = 2.5;
/// The prior standard deviation of a slope, and of the nuisance terms.
const USUAL_SLOPE: f64 = 0.15;
const USUAL_NUISANCE: f64 = 0.3;
/// A gradient is measured over this share of the range, to each side.
const STEP: f64 = 0.05;
/// The share of a step that is taken. The model understates gradients, so a whole one overshoots.
const DAMPING: f64 = 0.75;
/// The most runs times dimensions that are used. The latest runs are taken.
const MOST_GRADIENTS: usize = 50_000;

pub(super) struct Evidence<'a> {
    pub(super) space: &'a Space,
    pub(super) model: &'a Model,
    pub(super) shifts: &'a Shifts,
    /// Each run's point, less its task's shift.
    pub(super) points: &'a [Point],
    pub(super) best: &'a Point,
}

/// A block of runs, weighted, in units of the noise, and with its mean taken away.
struct Rows {
    task: usize,
    /// A column for each axis: how the merit changes with its shift. Then one more for each: how it
    /// changes if the axis matters more. The last holds the residuals that no shift would leave.
    values: DMatrix<f64>,
}

impl Evidence<'_> {
    /// The next slopes. `settled` is an axis whose slopes come from elsewhere.
    pub(super) fn slopes(&self, blocks: &[Block], settled: Option<usize>) -> Vec<Slope> {
        let Self { space, shifts, .. } = *self;
        let is_free = |&axis: &usize| {
            Some(axis) != settled && matches!(space.dimensions[axis], Dimension::Range { .. })
        };
        let axes: Vec<_> = (0..space.dimensions.len())
            .filter(is_free)
            .filter(|&axis| self.matters(axis))
            .collect();
        let rows: Vec<_> = blocks.iter().filter_map(|block| self.rows(block, &axes)).collect();
        let Some(regression) = Regression::new(self, &axes, &rows) else { return Vec::new() };
        let feature = |regressor: usize| shifts.regressors[regressor].feature;
        let damped = |(Column { place, regressor }, size): (Column, f64)| {
            let axis = axes[place];
            let is_same =
                |it: &&Slope| it.axis == axis && feature(it.regressor) == feature(regressor);
            // An inverse falls where the other forms rise.
            let old = shifts.slopes.iter().find(is_same).map_or(0.0, |old| {
                let [one, other] =
                    [old.regressor, regressor].map(|it| &shifts.regressors[it].values);
                old.size * one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>().signum()
            });
            Slope { axis, regressor, size: old + DAMPING * (size - old) }
        };
        regression.confirmed(regression.select()).into_iter().map(damped).collect()
    }

    /// A dimension that does nothing gets no slope. Shifted, it would stand in for the feature in the
    /// model's products, and take the credit for the slopes of others.
    fn matters(&self, axis: usize) -> bool {
        let (lead, doubt) = self.model.lead(self.best, &line(self.best, axis, [0.0, 1.0]));
        lead > MATTERS * doubt
    }

    fn rows(&self, block: &Block, axes: &[usize]) -> Option<Rows> {
        let Self { model, shifts, points, best, .. } = *self;
        let first = points.len().saturating_sub(MOST_GRADIENTS / axes.len().max(1));
        let samples = &block.samples[block.samples.partition_point(|it| it.run < first)..];
        if samples.len() < 2 {
            return None;
        }
        let (weights, misses) = weigh(samples, points, model);
        let mut values = DMatrix::zeros(samples.len(), 2 * axes.len() + 1);
        let mut residuals = DVector::from_iterator(samples.len(), misses.iter().map(|it| it[1]));
        for (place, &axis) in axes.iter().enumerate() {
            let [below, above] = [-STEP, STEP].map(|step| {
                let mut moved: Vec<_> = samples.iter().map(|it| points[it.run].clone()).collect();
                moved.iter_mut().for_each(|point| point[axis] += step);
                model.merits(moved.iter())
            });
            let changes = (below - above) / (2.0 * STEP);
            let gaps = changes.map_with_location(|at, _, change| {
                change * (points[samples[at].run][axis] - best[axis])
            });
            residuals += &changes * shifts.of(axis, block.task);
            values.set_column(place, &changes);
            values.set_column(axes.len() + place, &gaps);
        }
        values.set_column(2 * axes.len(), &residuals);
        let scales = weights.map(|weight| (weight * block.weight).sqrt() / model.noise.deviation);
        for mut column in values.column_iter_mut() {
            column.add_scalar_mut(-column.dot(&weights) / weights.sum());
            column.component_mul_assign(&scales);
        }
        Some(Rows { task: block.task, values })
    }
}

/// A possible slope. `place` is its axis's index in the regression.
#[derive(Clone, Copy)]
struct Column {
    place: usize,
    regressor: usize,
}

/// The normal equations of all possible slopes, with the nuisance terms integrated out.
struct Regression<'a> {
    shifts: &'a Shifts,
    rows: &'a [Rows],
    columns: Vec<Column>,
    gram: DMatrix<f64>,
    moments: DVector<f64>,
}

/// The posterior of some of the slopes.
struct Solution {
    sizes: DVector<f64>,
    covariance: DMatrix<f64>,
    /// The logarithm of the Bayes factor against no slopes, less what these need.
    net_evidence: f64,
}

impl<'a> Regression<'a> {
    fn new(evidence: &Evidence<'a>, axes: &[usize], rows: &'a [Rows]) -> Option<Self> {
        let (shifts, count) = (evidence.shifts, axes.len());
        let regressors = || shifts.regressors.iter().enumerate();
        let mut columns = Vec::new();
        // A term is a column of the rows, times a regressor or 1.
        let mut nuisances = Vec::new();
        for (place, &axis) in axes.iter().enumerate() {
            let suited = regressors().filter(|(_, it)| it.suits(evidence.space.dimensions[axis]));
            columns.extend(suited.map(|(regressor, _)| Column { place, regressor }));
            // A parameter that only matters more on some tasks must not seem to move.
            let firsts = regressors().filter(|(_, it)| it.is_first);
            nuisances.extend(firsts.map(|(regressor, _)| (count + place, Some(regressor))));
            nuisances.push((place, None));
        }
        let slopes = columns.iter().map(|it| (it.place, Some(it.regressor)));
        let terms: Vec<_> = slopes.chain([(2 * count, None)]).chain(nuisances).collect();
        let mut all = DMatrix::<f64>::zeros(terms.len(), terms.len());
        for Rows { task, values } in rows {
            let factors = terms.iter().map(|it| it.1.map_or(1.0, |it| shifts.centred(it, *task)));
            let (factors, products) = (Vec::from_iter(factors), values.tr_mul(values));
            for (at, sum) in all.as_mut_slice().iter_mut().enumerate() {
                let (one, other) = (at / terms.len(), at % terms.len());
                *sum += products[(terms[one].0, terms[other].0)] * factors[one] * factors[other];
            }
        }
        let (kept, rest) = (columns.len() + 1, terms.len() - columns.len() - 1);
        let prior = DMatrix::identity(rest, rest) / USUAL_NUISANCE.powi(2);
        let nuisance = (all.view((kept, kept), (rest, rest)) + prior).cholesky()?;
        let shared = all.view((kept, 0), (rest, kept));
        let gram = all.view((0, 0), (kept, kept)) - shared.tr_mul(&nuisance.solve(&shared));
        let moments = gram.column(kept - 1).into_owned();
        Some(Self { shifts, rows, columns, gram, moments })
    }

    fn solve(&self, chosen: &[usize]) -> Option<Solution> {
        let prior = DMatrix::identity(chosen.len(), chosen.len()) / USUAL_SLOPE.powi(2);
        let factor = (self.gram.select_rows(chosen).select_columns(chosen) + prior).cholesky()?;
        let moments = self.moments.select_rows(chosen);
        let sizes = factor.solve(&moments);
        let price = |&at: &usize| SLOPE_EVIDENCE + self.extra_evidence(at) + USUAL_SLOPE.ln();
        let net_evidence = (sizes.dot(&moments) - factor.ln_determinant()) / 2.0
            - chosen.iter().map(price).sum::<f64>();
        Some(Solution { sizes, covariance: factor.inverse(), net_evidence })
    }

    fn extra_evidence(&self, column: usize) -> f64 {
        self.shifts.regressors[self.columns[column].regressor].extra_evidence()
    }

    fn feature(&self, column: usize) -> usize {
        self.shifts.regressors[self.columns[column].regressor].feature
    }

    /// Adds the best slope for as long as that gains. A feature has one form in each dimension, so
    /// a slope replaces any other form.
    fn select(&self) -> Vec<usize> {
        let pair = |at: usize| (self.columns[at].place, self.feature(at));
        let mut best = (0.0, Vec::new());
        loop {
            let with = |new: usize| {
                let others = best.1.iter().copied().filter(|&old| pair(old) != pair(new));
                let chosen: Vec<_> = others.chain([new]).collect();
                Some((self.solve(&chosen)?.net_evidence, chosen))
            };
            let options = (0..self.columns.len()).filter_map(with);
            match options.max_by(|one, other| one.0.total_cmp(&other.0)) {
                Some(next) if next.0 > best.0 + 1e-6 => best = next,
                _ => return best.1,
            }
        }
    }

    /// Drops the slopes that lack evidence once the tasks' own differences are allowed for.
    fn confirmed(&self, mut chosen: Vec<usize>) -> Vec<(Column, f64)> {
        chosen.sort_unstable();
        while !chosen.is_empty()
            && let Some(Solution { sizes, covariance, .. }) = self.solve(&chosen)
        {
            let columns = chosen.iter().map(|&at| self.columns[at]);
            let slopes: Vec<_> = columns.zip(sizes.iter().copied()).collect();
            let evidence = |at: usize, _| {
                let variance = covariance[(at, at)] * self.dispersion(slopes[at].0.place, &slopes);
                let narrowing = (USUAL_SLOPE.powi(2) / variance).ln().max(0.0);
                (sizes[at].powi(2) / variance - narrowing) / 2.0
            };
            let surpluses = DVector::from_fn(chosen.len(), evidence).add_scalar(-SLOPE_EVIDENCE);
            let of_feature = |at: usize| {
                let is_same =
                    |other: &usize| self.feature(chosen[*other]) == self.feature(chosen[at]);
                (0..chosen.len()).filter(is_same).map(|other| surpluses[other]).sum::<f64>()
            };
            let margin = |at: usize, _| of_feature(at) - FEATURE_EVIDENCE;
            let (weakest, least) = match surpluses.argmin() {
                weakest @ (_, ..0.0) => weakest,
                _ => DVector::from_fn(chosen.len(), margin).argmin(),
            };
            if least >= 0.0 {
                return slopes;
            }
            chosen.remove(weakest);
        }
        Vec::new()
    }

    /// How many times more the tasks' optima scatter along an axis than noise explains. Tasks differ
    /// in ways that no feature tells, and more runs of the same tasks do not average that out.
    fn dispersion(&self, place: usize, slopes: &[(Column, f64)]) -> f64 {
        let (mut seen, mut expected) = (0.0, f64::MIN_POSITIVE);
        for Rows { task, values } in self.rows {
            let along = |other: usize| values.column(place).dot(&values.column(other));
            let explained = |(column, size): &(Column, f64)| {
                along(column.place) * size * self.shifts.centred(column.regressor, *task)
            };
            seen += (along(values.ncols() - 1) - slopes.iter().map(explained).sum::<f64>()).powi(2);
            expected += along(place);
        }
        (seen / expected).max(1.0)
    }
}
