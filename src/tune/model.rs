//! The fitted model: the posterior distribution of each setting's merit, given that the run does
//! not fail.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::basis::{Basis, Name};
use super::response::median;
use super::space::{Point, normal};
use crate::base::Rng;

/// The values that are tried for [`Noise::reach`], in standard deviations.
const REACHES: [f64; 6] = [30.0, 18.0, 11.0, 7.0, 4.0, 2.5];
/// Beyond this many deviations, a run counts for less.
const OUTLYING: f64 = 3.0;

pub(super) struct Model {
    pub(super) basis: Basis,
    /// The posterior mean.
    pub(super) weights: DVector<f64>,
    /// A matrix that, times its transpose, is the posterior covariance.
    pub(super) root: DMatrix<f64>,
    /// The functions' mean values over the runs, against which a new run is measured.
    pub(super) centre: DVector<f64>,
    pub(super) variances: BTreeMap<Name, f64>,
    pub(super) noise: Noise,
    /// The logarithm of how much likelier the scores are than if the parameters did nothing.
    pub(super) evidence: f64,
    /// The merit of the better runs' settings.
    pub(super) top: f64,
}

impl Model {
    pub(super) fn merits<'a>(
        &self,
        points: impl ExactSizeIterator<Item = &'a Point>,
    ) -> DVector<f64> {
        self.basis.columns(points).tr_mul(&self.weights)
    }

    /// Draws weights from the posterior, widened by a factor.
    pub(super) fn draw(&self, widening: f64, rng: &mut Rng) -> DVector<f64> {
        let shocks = DVector::from_fn(self.weights.len(), |_, _| widening * normal(rng));
        &self.weights + &self.root * shocks
    }

    /// How far `point` is above the mean of `others`, and the standard deviation of that.
    pub(super) fn lead(&self, point: &Point, others: &[Point]) -> (f64, f64) {
        let own = self.basis.columns([point].into_iter());
        let contrast = own.column(0) - self.basis.columns(others.iter()).column_mean();
        (contrast.dot(&self.weights), self.root.tr_mul(&contrast).norm())
    }
}

/// The noise of runs around the model. It is larger at poor settings, where tasks disagree and the
/// model is crude. Allowing for that keeps the model accurate near the optimum.
#[derive(Debug, Clone, Copy)]
pub(super) struct Noise {
    /// The standard deviation at the best setting.
    pub(super) deviation: f64,
    /// The drop in merit at which the variance is doubled.
    reach: f64,
}

impl Noise {
    /// Finds the likeliest reach, from pairs of a drop and a residual.
    pub(super) fn estimate(deviation: f64, misses: &[[f64; 2]]) -> Self {
        let misses: Vec<_> = misses.iter().step_by(misses.len() / 1000 + 1).collect();
        let cost = |noise: &Self| {
            let widths = || misses.iter().map(|[drop, _]| noise.inflation(*drop).sqrt());
            let mut sizes: Vec<_> =
                misses.iter().zip(widths()).map(|(it, width)| it[1].abs() / width).collect();
            let cap = 8.0 * median(&mut sizes).unwrap_or(0.0) + 1e-3 * deviation;
            let total: f64 = sizes.iter().map(|size| size.min(cap)).sum();
            misses.len() as f64 * (total + 1e-300).ln() + widths().map(f64::ln).sum::<f64>()
        };
        let reaches = REACHES.iter().map(|reach| reach * deviation);
        // Keep most runs near full weight. Otherwise the model would overfit the rest, and give
        // them more weight with each fit.
        let usual =
            median(&mut misses.iter().map(|[drop, _]| *drop).collect::<Vec<_>>()).unwrap_or(0.0);
        let costs = reaches
            .map(|reach| Self { deviation, reach: reach.max(usual) })
            .map(|it| (cost(&it), it));
        costs.min_by(|one, other| one.0.total_cmp(&other.0)).expect("there are several reaches").1
    }

    /// The variance at a setting that is `drop` below the best, over that at the best.
    pub(super) fn inflation(self, drop: f64) -> f64 {
        1.0 + (drop.max(0.0) / self.reach).powi(2)
    }

    /// A run's weight. An outlier that is too good loses less weight than one that is too bad,
    /// since it may have found a better region.
    pub(super) fn weight(self, drop: f64, residual: f64) -> f64 {
        let inflation = self.inflation(drop);
        let excess = (residual.abs() / (OUTLYING * self.deviation * inflation.sqrt())).max(1.0);
        (1.0 / inflation / if residual < 0.0 { excess * excess } else { excess }).max(1e-12)
    }
}
