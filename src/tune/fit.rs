//! Fits the model: weighted Bayesian regression, with the terms' variances chosen by the evidence
//! (MacKay, "Bayesian interpolation", 1992).
//!
//! Only differences within a **block**, some runs of one task, are used, so no task's level need be
//! known. A fit takes in its blocks a few at a time, so that no call is long however many runs
//! there are. The last model sets the weights, so successive fits are one robust iteration.

use std::collections::BTreeMap;
use std::mem::discriminant;

use nalgebra::{DMatrix, DVector};

use super::basis::{Basis, Name, Term};
use super::model::{Model, Noise};
use super::response::median;
use super::space::Point;

/// Steps towards the likeliest variances. Each fit goes on from those of the last.
const ROUNDS: usize = 2;
/// The strength of two priors, in pseudo-observations. The first shrinks a term's variance towards
/// that of the terms of its type. The second shrinks that towards `USUAL_SHARE` of the merits'
/// variance.
const TERM_SHRINKAGE: f64 = 0.5;
const TYPE_SHRINKAGE: f64 = 0.3;
const USUAL_SHARE: f64 = 0.05;

/// A run that scored.
#[derive(Clone)]
pub(super) struct Sample {
    /// Its index among the search's points.
    pub(super) run: usize,
    pub(super) merit: f64,
}

pub(super) struct Block {
    pub(super) task: usize,
    /// At least two, in the order of the runs.
    pub(super) samples: Vec<Sample>,
    /// Below 1 if its task has had far more runs than it counts for.
    pub(super) weight: f64,
}

pub(super) struct Fit {
    basis: Basis,
    blocks: Vec<Block>,
    /// Weighted sums of products, after each block's mean is taken away.
    gram: DMatrix<f64>,
    moments: DVector<f64>,
    squares: f64,
    freedom: f64,
    /// The weighted sum of the functions' values, and of the weights.
    centre: DVector<f64>,
    weight: f64,
    /// For each run, by the last model: how far below the best its setting is, and its residual.
    misses: Vec<[f64; 2]>,
}

impl Fit {
    pub(super) fn new(basis: Basis, blocks: Vec<Block>) -> Self {
        let width = basis.width();
        Self {
            basis,
            blocks,
            gram: DMatrix::zeros(width, width),
            moments: DVector::zeros(width),
            squares: 0.0,
            freedom: 0.0,
            centre: DVector::zeros(width),
            weight: 0.0,
            misses: Vec::new(),
        }
    }

    /// Takes in about `runs` more runs, and says whether that was all.
    pub(super) fn advance(&mut self, runs: usize, points: &[Point], last: Option<&Model>) -> bool {
        let (mut values, mut merits) = (Vec::new(), Vec::new());
        while merits.len() < runs
            && let Some(Block { samples: block, weight, .. }) = self.blocks.pop()
        {
            let weights = match last {
                Some(model) => {
                    let (weights, misses) = weigh(&block, points, model);
                    self.misses.extend(misses);
                    weights * weight
                }
                None => DVector::repeat(block.len(), weight),
            };
            let columns = self.basis.columns(block.iter().map(|sample| &points[sample.run]));
            let (sum, total) = (&columns * &weights, weights.sum());
            let weighted =
                block.iter().zip(&weights).map(|(it, weight)| (it.merit - block[0].merit) * weight);
            let level = block[0].merit + weighted.sum::<f64>() / total;
            for ((sample, weight), column) in block.iter().zip(&weights).zip(columns.column_iter())
            {
                let root = weight.sqrt();
                values.extend(column.iter().zip(&sum).map(|(own, sum)| (own - sum / total) * root));
                merits.push((sample.merit - level) * root);
            }
            self.centre += sum;
            self.weight += total;
            self.freedom += (block.len() - 1) as f64 * weight;
        }
        let values = DMatrix::from_vec(self.basis.width(), merits.len(), values);
        let merits = DVector::from_vec(merits);
        self.gram += &values * values.transpose();
        self.moments += &values * &merits;
        self.squares += merits.norm_squared();
        self.blocks.is_empty()
    }

    /// `None` if the runs do not differ.
    pub(super) fn finish(self, last: Option<&Model>) -> Option<Model> {
        let spread = self.squares / self.freedom;
        if !spread.is_normal() {
            return None;
        }
        let known = |term: &Term| last.and_then(|model| model.variances.get(&term.name)).copied();
        let first = |term: &Term| known(term).unwrap_or(spread * 0.1 * term.expected);
        let mut variances: Vec<_> = self.basis.terms.iter().map(first).collect();
        let mut noise = last.map_or(spread / 2.0, |model| model.noise.deviation.powi(2));
        let mut rounds = ROUNDS;
        let (weights, root, evidence) = loop {
            let root = self.root_of_covariance(&variances, noise)?;
            let weights = &root * root.tr_mul(&self.moments) / noise;
            let evidence = self.evidence(&variances, &weights, &root);
            let used = self.update(&mut variances, &weights, &root, spread);
            let left = self.squares - weights.dot(&(2.0 * &self.moments - &self.gram * &weights));
            // One extra run's worth of variance keeps a model that fits every run exactly from
            // being overconfident.
            noise = (left.max(0.0) + 0.2 * spread) / ((self.freedom - used).max(0.0) + 1.0);
            rounds -= 1;
            if rounds == 0 {
                break (weights, root, evidence);
            }
        };
        let names = self.basis.terms.iter().map(|term| term.name);
        let variances: BTreeMap<Name, f64> = names.zip(variances).collect();
        let noise = Noise::estimate(noise.sqrt(), &self.misses);
        let centre = self.centre / self.weight;
        Some(Model {
            basis: self.basis,
            weights,
            root,
            centre,
            variances,
            noise,
            evidence,
            top: 0.0,
        })
    }

    /// A triangular matrix that, times its transpose, is the weights' posterior covariance.
    fn root_of_covariance(&self, variances: &[f64], noise: f64) -> Option<DMatrix<f64>> {
        let mut precision = &self.gram / noise;
        for (term, variance) in self.basis.terms.iter().zip(variances) {
            let start = term.columns.start;
            let mut block = precision.view_mut((start, start), term.precision.shape());
            block += &term.precision / *variance;
        }
        precision.set_diagonal(&(precision.diagonal() * (1.0 + 1e-11)));
        let lower = precision.cholesky()?.unpack();
        Some(inverse_of_lower(&lower)?.transpose())
    }

    /// The logarithm of the Bayes factor against parameters that do nothing.
    fn evidence(&self, variances: &[f64], weights: &DVector<f64>, root: &DMatrix<f64>) -> f64 {
        let prior = |(term, variance): (&Term, &f64)| {
            let factor = (&term.precision / *variance).cholesky();
            factor.map_or(0.0, |factor| factor.ln_determinant() / 2.0)
        };
        let prior: f64 = self.basis.terms.iter().zip(variances).map(prior).sum();
        let unexplained = (1.0 - weights.dot(&self.moments) / self.squares).max(1e-12);
        prior + root.diagonal().map(f64::ln).sum() - self.freedom / 2.0 * unexplained.ln()
    }

    /// One step towards the likeliest variances. Returns how many weights the data determine.
    fn update(
        &self,
        variances: &mut [f64],
        weights: &DVector<f64>,
        root: &DMatrix<f64>,
        spread: f64,
    ) -> f64 {
        let terms = &self.basis.terms;
        let measure = |(term, variance): (&Term, &f64)| {
            let (start, width) = (term.columns.start, term.columns.len());
            let rows = root.view((start, start), (width, root.ncols() - start));
            let doubt = (&term.precision * rows).dot(&rows);
            let own = weights.rows(start, width);
            (own.dot(&(&term.precision * own)), (width as f64 - doubt / variance).max(1e-6))
        };
        let measures: Vec<_> = terms.iter().zip(&*variances).map(measure).collect();
        // Shrink each term's variance towards the others of its type. Otherwise one unlucky fit
        // could set it to 0 for good.
        for (at, term) in terms.iter().enumerate() {
            let (mut size, mut count) = (TYPE_SHRINKAGE * USUAL_SHARE * spread, TYPE_SHRINKAGE);
            for (other, (own, used)) in terms.iter().zip(&measures) {
                if discriminant(&other.name) == discriminant(&term.name) {
                    size += own / other.expected;
                    count += used;
                }
            }
            let (own, used) = measures[at];
            variances[at] = ((own + TERM_SHRINKAGE * term.expected * size / count)
                / (used + TERM_SHRINKAGE))
                .min(1e6 * spread);
        }
        measures.iter().map(|(_, used)| used).sum()
    }
}

/// The weight of each run in the next fit, with its drop below the best and its residual. A run
/// weighs less if its setting is poor, or if it is far from what the model expected.
pub(super) fn weigh(
    block: &[Sample],
    points: &[Point],
    model: &Model,
) -> (DVector<f64>, Vec<[f64; 2]>) {
    let expected = model.merits(block.iter().map(|sample| &points[sample.run]));
    let drops: Vec<_> = expected.iter().map(|merit| (model.top - merit).max(0.0)).collect();
    let levels: Vec<_> = block.iter().zip(&expected).map(|(it, own)| it.merit - own).collect();
    let mut level = median(&mut levels.clone()).expect("no block is empty");
    let mut weights = DVector::zeros(block.len());
    for _ in 0..3 {
        weights = DVector::from_fn(block.len(), |at, _| {
            model.noise.weight(drops[at], levels[at] - level)
        });
        let shifts = levels.iter().zip(&weights).map(|(own, weight)| (own - level) * weight);
        level += shifts.sum::<f64>() / weights.sum();
    }
    (weights, drops.iter().zip(&levels).map(|(&drop, own)| [drop, own - level]).collect())
}

/// Inverts a lower triangular matrix recursively by halves, which leaves most of the work to the
/// fast matrix product.
fn inverse_of_lower(lower: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let size = lower.nrows();
    let mut inverse = DMatrix::identity(size, size);
    if size <= 24 {
        return lower.solve_lower_triangular_mut(&mut inverse).then_some(inverse);
    }
    let (half, rest) = (size / 2, size - size / 2);
    let first = inverse_of_lower(&lower.view((0, 0), (half, half)).into_owned())?;
    let second = inverse_of_lower(&lower.view((half, half), (rest, rest)).into_owned())?;
    let corner = -(&second * lower.view((half, 0), (rest, half)) * &first);
    inverse.view_mut((0, 0), (half, half)).copy_from(&first);
    inverse.view_mut((half, half), (rest, rest)).copy_from(&second);
    inverse.view_mut((half, 0), (rest, half)).copy_from(&corner);
    Some(inverse)
}
