//! Uses the models: finds the best setting, and the settings that are most worth a run.
//!
//! Running at the supposed optimum says little of where the optimum is. So **rivals** are drawn,
//! each the optimum of one plausible model, and runs go where they best tell the rivals apart.

use nalgebra::{DMatrix, DVector};

use super::failure_model::FailureModel;
use super::model::Model;
use super::space::{Dimension, Point, Space, line, normal};
use crate::base::Rng;

const RIVALS: usize = 16;
/// Rivals are drawn from a posterior that is this many times as wide, since the model
/// underestimates its own uncertainty.
const POSTERIOR_WIDENING: f64 = 1.2;
const CANDIDATES: usize = 120;
/// Candidates spread up to this many times as wide as the rivals, and as `JITTER` of each range.
const WIDEST: f64 = 2.5;
const JITTER: f64 = 0.03;
/// The share of runs that go to a rival itself. With all of them there, which is Thompson sampling,
/// a quarter more score was lost over nine families of synthetic solvers.
const AT_RIVALS: f64 = 0.15;

/// The model of the scores together with the model of the failures.
pub(super) struct Models<'a> {
    pub(super) space: &'a Space,
    pub(super) model: &'a Model,
    pub(super) failure_model: &'a FailureModel,
    pub(super) cost_of_failure: f64,
}

impl Models<'_> {
    /// The expected merit that failures cost at `point`. It grows steeply as the risk nears 1,
    /// since no score makes up for always failing.
    pub(super) fn penalty(&self, point: &[f64], tree: Option<usize>) -> f64 {
        -self.cost_of_failure * (1.0 - self.failure_model.risk(point, tree)).max(1e-4).ln()
    }

    /// The setting of the highest expected worth, among those that `is_allowed`.
    pub(super) fn best(
        &self,
        starts: &[Point],
        effort: usize,
        is_allowed: impl Fn(&Point) -> bool,
        rng: &mut Rng,
    ) -> Point {
        let penalty = |point: &Point| {
            if is_allowed(point) { self.penalty(point, None) } else { f64::INFINITY }
        };
        let climbs = self.ranked(starts.iter(), penalty).into_iter().take(effort);
        let peaks = climbs.map(|start| self.climb(start, &self.model.weights, penalty, 30, rng));
        peaks.max_by(|one, other| one.0.total_cmp(&other.0)).expect("there is a start").1
    }

    /// Returns `best`, unless it is near failures. The optimum of the model tends to lie just where
    /// the model misjudges the edge of the failures. So there it returns a mean of the best runs
    /// that did not fail.
    pub(super) fn safe_choice(&self, best: Point, successes: &[&Point], rng: &mut Rng) -> Point {
        let ranges = || {
            self.space
                .dimensions
                .iter()
                .enumerate()
                .filter(|(_, it)| !matches!(it, Dimension::Choice(_)))
        };
        let is_risky = |_| self.failure_model.risk(&self.space.near(&best, 0.05, rng), None) > 0.0;
        if !self.failure_model.has_unexplained_failures() && !(0..60).any(is_risky) {
            return best;
        }
        let ranked = self.ranked(successes.iter().copied(), |point| self.penalty(point, None));
        let Some(&first) = ranked.first() else { return best };
        let has_same_choices = |point: &&Point| {
            let mut axes = self.space.dimensions.iter().enumerate();
            axes.all(|(axis, it)| !matches!(it, Dimension::Choice(_)) || point[axis] == first[axis])
        };
        let alike: Vec<_> = ranked.into_iter().filter(has_same_choices).take(20).collect();
        let mean = |count: usize| {
            let mut mean = first.clone();
            for (axis, dimension) in ranges() {
                let sum: f64 = alike[..count].iter().map(|point| point[axis]).sum();
                mean[axis] = dimension.snap(sum / count as f64);
            }
            mean
        };
        let means: Vec<_> =
            (alike.len().min(3)..=alike.len()).map(mean).chain([first.clone()]).collect();
        // A single run may lie on the very edge, so it gets a penalty against the means.
        let penalty = |point: &Point| {
            self.penalty(point, None)
                + if point == first { self.model.noise.deviation } else { 0.0 }
        };
        self.ranked(means.iter(), penalty)[0].clone()
    }

    /// The best point from `start` to `reach` further along `axis`, which may leave the unit cube.
    pub(super) fn best_along(&self, start: &Point, axis: usize, reach: f64) -> Point {
        let line = line(start, axis, [start[axis], start[axis] + reach]);
        self.ranked(line.iter(), |point| self.penalty(point, None))[0].clone()
    }

    /// The points in order of their merit less their penalty, the best first.
    fn ranked<'a>(
        &self,
        points: impl ExactSizeIterator<Item = &'a Point> + Clone,
        penalty: impl Fn(&Point) -> f64,
    ) -> Vec<&'a Point> {
        let merits = self.model.merits(points.clone());
        let mut ranked: Vec<_> =
            points.zip(&merits).map(|(it, merit)| (merit - penalty(it), it)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        ranked.into_iter().map(|(_, point)| point).collect()
    }

    /// A local search, of `sweeps` steps along each dimension.
    fn climb(
        &self,
        start: &Point,
        weights: &DVector<f64>,
        penalty: impl Fn(&Point) -> f64,
        sweeps: usize,
        rng: &mut Rng,
    ) -> (f64, Point) {
        let dimensions = &self.space.dimensions;
        let mut values = DVector::zeros(weights.len());
        let mut worth = |point: &Point| {
            self.model.basis.evaluate(point, values.as_mut_slice());
            values.dot(weights) - penalty(point)
        };
        let (mut best, mut point) = ((worth(start), start.clone()), start.clone());
        for sweep in 0..sweeps {
            let reach = 0.4 * (1.0 / sweeps as f64).powf(sweep as f64 / sweeps as f64);
            for axis in 0..dimensions.len() {
                point.clone_from(&best.1);
                // A second dimension lets it follow a ridge, or the edge of the failures.
                let other = rng.one_in(3).then(|| rng.below(dimensions.len()));
                for axis in other.into_iter().chain([axis]) {
                    point[axis] = dimensions[axis].perturb(point[axis], reach, rng);
                }
                if point != best.1 {
                    let worth = worth(&point);
                    if worth > best.0 {
                        best = (worth, point.clone());
                    }
                }
            }
        }
        best
    }

    fn rivals(&self, starts: &[Point], rng: &mut Rng) -> Vec<Point> {
        let columns = self.model.basis.columns(starts.iter());
        let rival = |tree: usize| {
            let weights = self.model.draw(POSTERIOR_WIDENING, rng);
            let penalty = |point: &Point| self.penalty(point, Some(tree));
            let worths = columns.tr_mul(&weights)
                - DVector::from_iterator(starts.len(), starts.iter().map(penalty));
            self.climb(&starts[worths.imax()], &weights, penalty, 10, rng).1
        };
        (0..RIVALS).map(rival).collect()
    }

    /// A point around the rivals, or beyond them.
    fn candidate(&self, best: &Point, rivals: &[Point], rng: &mut Rng) -> Point {
        let rival = &rivals[rng.below(rivals.len())];
        let spread = WIDEST * f64::from(rng.unit());
        let position = |(axis, dimension): (usize, &Dimension)| {
            let other = rivals[rng.below(rivals.len())][axis];
            match dimension {
                Dimension::Choice(_) if rng.one_in(8) => dimension.random(rng),
                Dimension::Choice(_) => rival[axis],
                Dimension::Range { .. } => {
                    let shift = spread * (other - best[axis]) * normal(rng);
                    dimension.perturb(rival[axis] + shift, JITTER * spread, rng)
                }
            }
        };
        self.space.dimensions.iter().enumerate().map(position).collect()
    }

    /// The next `count` points. Each is chosen as if those before it had been run.
    pub(super) fn propose(
        &self,
        best: &Point,
        starts: &[Point],
        count: usize,
        rng: &mut Rng,
    ) -> Vec<Point> {
        let rivals = self.rivals(starts, rng);
        let mut pool = rivals.clone();
        pool.extend((0..CANDIDATES + 2 * count).map(|_| self.candidate(best, &rivals, rng)));
        let mut gains = InformationGains::new(self, best, &rivals, &pool);
        let pick = |_| {
            // Runs at the rivals themselves show where the failures begin.
            if f64::from(rng.unit()) < AT_RIVALS {
                return rivals[rng.below(rivals.len())].clone();
            }
            // Move the point slightly: a solver that ignores its seed would only repeat itself at
            // the very same point.
            self.space.near(&pool[gains.take_best()], 0.002, rng)
        };
        (0..count).map(pick).collect()
    }
}

/// How much a run at each candidate would reduce the uncertainty of the rivals' leads over the best
/// setting.
struct InformationGains {
    /// A column for each candidate, in coordinates where a covariance is a dot product.
    uncertainties: DMatrix<f64>,
    /// The covariance of each rival's lead with each candidate.
    shared: DMatrix<f64>,
    /// The variance of a run at each candidate.
    noises: Vec<f64>,
}

impl InformationGains {
    fn new(models: &Models, best: &Point, rivals: &[Point], candidates: &[Point]) -> Self {
        let Model { basis, root, weights, centre, noise, top, .. } = models.model;
        let columns = basis.columns(candidates.iter());
        let variance = |(point, merit): (&Point, &f64)| {
            let success = (1.0 - models.failure_model.risk(point, None)).max(1e-3);
            noise.deviation.powi(2) * noise.inflation(top - merit) / success.powi(2)
        };
        let noises = candidates.iter().zip(&columns.tr_mul(weights)).map(variance).collect();
        let (whiten, best) = (root.transpose(), basis.columns([best].into_iter()).column_sum());
        let uncertainties = &whiten * minus(columns, centre);
        let mut leads = &whiten * minus(basis.columns(rivals.iter()), &best);
        // Scale each lead so that it counts by its standard deviation, as the cost of a wrong
        // choice does, and not by its variance.
        for mut lead in leads.column_iter_mut() {
            lead /= lead.norm().sqrt().max(f64::MIN_POSITIVE);
        }
        Self { shared: leads.transpose() * &uncertainties, uncertainties, noises }
    }

    /// The index of the most informative candidate. The covariances are then updated as if it had
    /// been run.
    fn take_best(&mut self) -> usize {
        let Self { uncertainties, shared, noises } = self;
        let total = |at: usize| uncertainties.column(at).norm_squared() + noises[at];
        let gain = |at, _| shared.column(at).norm_squared() / total(at);
        let at = DVector::from_fn(noises.len(), gain).imax();
        let (own, total) = (uncertainties.column(at).into_owned(), total(at));
        let overlaps = uncertainties.tr_mul(&own);
        shared.ger(-1.0 / total, &shared.column(at).into_owned(), &overlaps, 1.0);
        // Potter's update of a covariance's square root.
        uncertainties.ger(-1.0 / (total + (total * noises[at]).sqrt()), &own, &overlaps, 1.0);
        at
    }
}

fn minus(mut columns: DMatrix<f64>, origin: &DVector<f64>) -> DMatrix<f64> {
    for mut column in columns.column_iter_mut() {
        column -= origin;
    }
    columns
}
