//! The functions of which the model is a weighted sum.
//!
//! They come in **terms**, each with a prior variance of its own, so that the data can switch off
//! what a solver does not have. Curves and the joint term are Gaussian processes with a Matérn
//! kernel, cut down to a few knots (Nyström's method). So the model's size does not grow with the
//! runs, and its detail is where the runs are.

use std::ops::Range;

use nalgebra::DMatrix;

use super::space::{Dimension, Point, Space};
use crate::base::Rng;

/// Columns for all curves together, and for all pairs.
const CURVE_COLUMNS: usize = 110;
const PAIR_COLUMNS: usize = 90;
/// The most knots of a term, and the kernel's length as a share of a range.
const CURVE_KNOTS: usize = 12;
const CURVE_LENGTH: f64 = 0.4;
const JOINT_KNOTS: usize = 32;
const JOINT_LENGTHS: [f64; 2] = [0.9, 0.35];
/// The squared distance between two choices.
const CHOICE_GAP: f64 = 0.3;

/// Names a term from one fit to the next. The numbers are dimensions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    /// A prior that the best values lie in the middle of their ranges, or near their defaults, as
    /// users tend to choose them so.
    Bowl,
    /// A parabola, or a level for each choice.
    Trend(usize),
    /// What a parabola misses.
    Curve(usize),
    Pair(usize, usize),
    /// Whatever else the dimensions do together, at one of two lengths.
    Joint(usize),
}

enum Shape {
    Bowl { default_point: Point },
    Trend(usize),
    Curve { axis: usize, knots: Vec<f64>, stretch: f64 },
    Pair(usize, usize),
    Joint { knots: Vec<Point>, stretches: Vec<f64> },
}

pub(super) struct Term {
    pub(super) name: Name,
    pub(super) columns: Range<usize>,
    /// The weights' prior precision, at a variance of 1.
    pub(super) precision: DMatrix<f64>,
    /// Its expected variance, relative to the other terms of its type.
    pub(super) expected: f64,
    shape: Shape,
}

pub(super) struct Basis {
    dimensions: Vec<Dimension>,
    pub(super) terms: Vec<Term>,
}

impl Basis {
    /// `sites` are points that were tried. `relevance` is positive, with a mean of 1.
    pub(super) fn new(space: &Space, sites: &[&Point], relevance: &[f64], rng: &mut Rng) -> Self {
        let mut basis = Self { dimensions: space.dimensions.clone(), terms: Vec::new() };
        basis.push(
            Name::Bowl,
            Shape::Bowl { default_point: space.default_point() },
            DMatrix::identity(2, 2),
            1.0,
        );
        for (axis, &relevance) in relevance.iter().enumerate() {
            let width = basis.trend_width(axis);
            basis.push(Name::Trend(axis), Shape::Trend(axis), DMatrix::identity(width, width), 1.0);
            basis.push_curve(axis, sites, relevance);
        }
        basis.push_pairs(relevance);
        if relevance.len() > 1 {
            for (index, length) in JOINT_LENGTHS.into_iter().enumerate() {
                basis.push_joint(index, length, sites, relevance, rng);
            }
        }
        basis
    }

    pub(super) fn width(&self) -> usize {
        self.terms.last().map_or(0, |term| term.columns.end)
    }

    fn push(&mut self, name: Name, shape: Shape, precision: DMatrix<f64>, expected: f64) {
        let columns = self.width()..self.width() + precision.nrows();
        self.terms.push(Term { name, columns, precision, expected, shape });
    }

    fn push_curve(&mut self, axis: usize, sites: &[&Point], relevance: f64) {
        let dimension @ Dimension::Range { .. } = self.dimensions[axis] else { return };
        let count = (CURVE_COLUMNS / self.dimensions.len()).clamp(3, CURVE_KNOTS);
        let mut positions: Vec<_> = sites.iter().map(|site| site[axis]).collect();
        // Even positions are mixed in, so that no stretch of the range is left without a knot.
        positions.extend((0..=sites.len()).map(|at| at as f64 / sites.len() as f64));
        positions.sort_by(f64::total_cmp);
        let quantile = |at| dimension.snap(positions[at * (positions.len() - 1) / (count - 1)]);
        let mut knots: Vec<_> = (0..count).map(quantile).collect();
        knots.dedup_by(|next, last| *next - *last < 0.004);
        if knots.len() > 2 {
            let stretch = 1.0 / CURVE_LENGTH;
            let precision = kernel_matrix(&knots, |one, other| (one - other).abs() * stretch);
            let shape = Shape::Curve { axis, knots, stretch };
            self.push(Name::Curve(axis), shape, precision, relevance.sqrt());
        }
    }

    /// As many pairs as fit, those of the dimensions that matter most first.
    fn push_pairs(&mut self, relevance: &[f64]) {
        let pairs = (0..relevance.len()).flat_map(|one| (0..one).map(move |other| (other, one)));
        let mut pairs: Vec<_> = pairs.collect();
        let expected = |&(one, other): &(usize, usize)| (relevance[one] * relevance[other]).sqrt();
        pairs.sort_by(|one, other| expected(other).total_cmp(&expected(one)));
        let end = self.width() + PAIR_COLUMNS;
        for pair @ (one, other) in pairs {
            let width = self.factor_width(one) * self.factor_width(other);
            if self.width() + width <= end {
                let precision = DMatrix::identity(width, width);
                self.push(
                    Name::Pair(one, other),
                    Shape::Pair(one, other),
                    precision,
                    expected(&pair),
                );
            }
        }
    }

    fn push_joint(
        &mut self,
        index: usize,
        length: f64,
        sites: &[&Point],
        relevance: &[f64],
        rng: &mut Rng,
    ) {
        // The kernel's lengths are set as if there were three dimensions, shared out by how much
        // each matters.
        let shares = || relevance.iter().map(|relevance| relevance.powf(0.7));
        let scale = 3.0 / (shares().sum::<f64>() * length * length);
        let stretches: Vec<_> = shares().map(|share| share * scale).collect();
        let distance = |one: &Point, other: &Point| self.distance(one, other, &stretches);
        // Each knot is the one among a few sampled sites that is farthest from the earlier knots.
        // So the knots are spread out, but near the runs.
        let mut knots: Vec<Point> = Vec::new();
        for _ in 0..sites.len().min(JOINT_KNOTS) {
            let gap = |site| knots.iter().map(|knot| distance(knot, site)).fold(f64::MAX, f64::min);
            let drawn = (0..4).map(|_| sites[rng.below(sites.len())]).map(|site| (gap(site), site));
            let farthest = drawn.max_by(|one, other| one.0.total_cmp(&other.0));
            knots.extend(farthest.filter(|(gap, _)| *gap > 0.01).map(|(_, site)| site.clone()));
        }
        let precision = kernel_matrix(&knots, distance);
        self.push(Name::Joint(index), Shape::Joint { knots, stretches }, precision, 1.0);
    }

    fn distance(&self, one: &[f64], other: &[f64], stretches: &[f64]) -> f64 {
        let gaps = one.iter().zip(other).map(|(one, other)| (one - other) * (one - other));
        let squares = gaps.zip(&self.dimensions).map(|(gap, dimension)| match dimension {
            Dimension::Choice(_) => gap.min(CHOICE_GAP),
            Dimension::Range { .. } => gap,
        });
        squares.zip(stretches).map(|(square, stretch)| square * stretch).sum::<f64>().sqrt()
    }

    fn trend_width(&self, axis: usize) -> usize {
        self.factor_width(axis).max(2)
    }

    fn factor_width(&self, axis: usize) -> usize {
        if let Dimension::Choice(count) = self.dimensions[axis] { count } else { 1 }
    }

    /// One of the simplest functions of a dimension: its slope, or whether it has one choice.
    fn factor(&self, point: &[f64], axis: usize, index: usize) -> f64 {
        match self.dimensions[axis] {
            Dimension::Choice(count) => f64::from(point[axis] == index as f64) - 1.0 / count as f64,
            Dimension::Range { .. } if index == 0 => 2.0 * point[axis] - 1.0,
            Dimension::Range { .. } => (2.0 * point[axis] - 1.0).powi(2),
        }
    }

    /// Writes every function's value at `point`.
    pub(super) fn evaluate(&self, point: &[f64], values: &mut [f64]) {
        for term in &self.terms {
            let values = &mut values[term.columns.clone()];
            match &term.shape {
                Shape::Bowl { default_point } => {
                    values.fill(0.0);
                    for (axis, dimension) in self.dimensions.iter().enumerate() {
                        if let Dimension::Range { .. } = dimension {
                            values[0] += self.factor(point, axis, 1);
                            values[1] += (2.0 * (point[axis] - default_point[axis])).powi(2);
                        }
                    }
                }
                &Shape::Trend(axis) => fill(values, |index| self.factor(point, axis, index)),
                Shape::Curve { axis, knots, stretch } => {
                    fill(values, |index| matern((point[*axis] - knots[index]).abs() * stretch));
                }
                &Shape::Pair(one, other) => {
                    let width = self.factor_width(other);
                    fill(values, |index| {
                        self.factor(point, one, index / width)
                            * self.factor(point, other, index % width)
                    });
                }
                Shape::Joint { knots, stretches } => {
                    fill(values, |index| matern(self.distance(point, &knots[index], stretches)));
                }
            }
        }
    }

    /// A column of values for each point.
    pub(super) fn columns<'a>(
        &self,
        points: impl ExactSizeIterator<Item = &'a Point>,
    ) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.width(), points.len());
        for (column, point) in matrix.as_mut_slice().chunks_mut(self.width()).zip(points) {
            self.evaluate(point, column);
        }
        matrix
    }
}

fn fill(values: &mut [f64], value: impl Fn(usize) -> f64) {
    for (index, slot) in values.iter_mut().enumerate() {
        *slot = value(index);
    }
}

/// The Matérn kernel of order 5/2.
fn matern(distance: f64) -> f64 {
    let scaled = 5f64.sqrt() * distance;
    (1.0 + scaled + scaled * scaled / 3.0) * (-scaled).exp()
}

fn kernel_matrix<T>(knots: &[T], distance: impl Fn(&T, &T) -> f64) -> DMatrix<f64> {
    // A small addition to the diagonal keeps the matrix invertible when two knots nearly coincide.
    DMatrix::from_fn(knots.len(), knots.len(), |row, column| {
        matern(distance(&knots[row], &knots[column])) + if row == column { 1e-7 } else { 0.0 }
    })
}
