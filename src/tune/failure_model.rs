//! A model of the settings at which runs fail.
//!
//! Failures tend to begin at an edge, such as the step count that exceeds the time limit, and the
//! best setting is often just inside it. So they are modelled by decision trees, whose cuts may be
//! oblique. A cut needs strong evidence: failures that do not depend on the parameters must not
//! affect the model, because a false risk of 1% outweighs most real differences in score.

use nalgebra::{DMatrix, DVector};

use super::space::{Dimension, Point, Space};
use crate::base::Rng;

const TREES: usize = 12;
const DEEPEST: usize = 6;
/// The most runs that one tree sees.
const SAMPLE: usize = 1000;
/// The ridge penalty and the number of Newton steps for fitting a cut's direction.
const CUT_FIT: (f64, usize) = (0.01, 7);

/// A run's coordinates, with a choice as one flag for each value, and whether it failed.
pub(super) type Case = (DVector<f64>, bool);

enum Node {
    Leaf { failed: f64, runs: f64 },
    Cut { direction: DVector<f64>, at: f64, sides: Box<[Node; 2]> },
}

struct Tree {
    root: Node,
    /// The rate of failure that remains at even the safest setting.
    floor: f64,
}

#[derive(Default)]
pub(super) struct FailureModel {
    dimensions: Vec<Dimension>,
    /// Each is grown on a different sample of the runs. Empty if failures do not depend on the
    /// parameters.
    trees: Vec<Tree>,
    /// Whether over a third of the runs fail.
    pub(super) are_failures_common: bool,
}

impl FailureModel {
    pub(super) fn fit(space: &Space, runs: &[(&Point, bool)], rng: &mut Rng) -> Self {
        let failures = runs.iter().filter(|(_, has_failed)| *has_failed).count();
        let are_failures_common = failures * 3 > runs.len();
        let mut failure_model =
            Self { dimensions: space.dimensions.clone(), trees: Vec::new(), are_failures_common };
        if failures == 0 || failures == runs.len() {
            return failure_model;
        }
        let kept = (SAMPLE as f64 / runs.len() as f64).min(0.9);
        for _ in 0..TREES {
            let part = runs.iter().filter(|_| f64::from(rng.unit()) <= kept);
            let cases: Vec<_> =
                part.map(|(point, outcome)| (failure_model.encode(point), *outcome)).collect();
            let root = grow(cases.iter().collect(), DEEPEST, rng);
            failure_model.trees.push(Tree { floor: root.floor(), root });
        }
        // If fewer than half of the trees found a cut, it is taken to be chance.
        let cut = failure_model.trees.iter().filter(|tree| matches!(tree.root, Node::Cut { .. }));
        if cut.count() * 2 < TREES {
            failure_model.trees.clear();
        }
        failure_model
    }

    /// Whether failures are many, and nothing explains them yet.
    pub(super) fn has_unexplained_failures(&self) -> bool {
        self.are_failures_common && self.trees.is_empty()
    }

    fn encode(&self, point: &[f64]) -> DVector<f64> {
        let mut values = vec![1.0];
        for (dimension, &position) in self.dimensions.iter().zip(point) {
            match *dimension {
                Dimension::Range { .. } => values.push(2.0 * position - 1.0),
                Dimension::Choice(count) => {
                    values.extend((0..count).map(|index| f64::from(index as f64 == position)));
                }
            }
        }
        DVector::from_vec(values)
    }

    /// The chance of a failure that another setting would avoid. It is by the tree that `tree`
    /// picks, or for None the mean of all trees.
    pub(super) fn risk(&self, point: &[f64], tree: Option<usize>) -> f64 {
        if self.trees.is_empty() {
            return 0.0;
        }
        let values = self.encode(point);
        match tree {
            Some(tree) => self.trees[tree % TREES].risk(&values),
            None => self.trees.iter().map(|tree| tree.risk(&values)).sum::<f64>() / TREES as f64,
        }
    }
}

impl Tree {
    fn risk(&self, values: &DVector<f64>) -> f64 {
        let mut node = &self.root;
        loop {
            match node {
                Node::Cut { direction, at, sides } => {
                    node = &sides[usize::from(direction.dot(values) > *at)];
                }
                &Node::Leaf { failed, runs } if exceeds(failed, runs, self.floor) => {
                    return failed / runs - self.floor;
                }
                Node::Leaf { .. } => return 0.0,
            }
        }
    }
}

impl Node {
    fn leaves(&self) -> Vec<(f64, f64)> {
        match self {
            &Self::Leaf { failed, runs } => vec![(failed, runs)],
            Self::Cut { sides, .. } => sides.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The failure rate of the leaf whose rate has the lowest upper bound.
    fn floor(&self) -> f64 {
        let bound = |&(failed, runs): &(f64, f64)| (failed + 2.0 * failed.sqrt() + 3.0) / runs;
        let safest =
            self.leaves().into_iter().min_by(|one, other| bound(one).total_cmp(&bound(other)));
        safest.map_or(0.0, |(failed, runs)| failed / runs.max(1.0))
    }
}

/// Whether this many failures are over two standard deviations more than `rate` would give.
fn exceeds(failed: f64, runs: f64, rate: f64) -> bool {
    failed > runs * rate + 2.0 * (runs * rate * (1.0 - rate)).sqrt() + 1e-9
}

fn grow(cases: Vec<&Case>, depth: usize, rng: &mut Rng) -> Node {
    let failed = cases.iter().filter(|case| case.1).count() as f64;
    let runs = cases.len() as f64;
    if depth == 0 || failed == 0.0 || failed == runs {
        return Node::Leaf { failed, runs };
    }
    let width = cases[0].0.len();
    // The log-likelihood ratio that a cut needs. It allows for choosing the best direction and
    // position, and is higher for an oblique cut.
    let price = 3.5 + (width as f64).ln() + runs.ln().ln().max(0.0);
    let axes =
        (1..width).map(|axis| (DVector::from_fn(width, |at, _| f64::from(at == axis)), price));
    let oblique_directions = oblique_directions(&cases)
        .into_iter()
        .map(|(direction, used)| (direction, price + 2.0 * used as f64));
    let cuts = axes.chain(oblique_directions).map(|(direction, price)| {
        let (evidence, gap) = best_gap(&cases, &direction, failed);
        (evidence - price, direction, gap)
    });
    let best = cuts.max_by(|one, other| one.0.total_cmp(&other.0)).filter(|cut| cut.0 > 0.0);
    let Some((_, direction, [low, high])) = best else { return Node::Leaf { failed, runs } };
    // The edge may be anywhere in the gap, so the trees differ on it.
    let at = high - (high - low) * f64::from(rng.unit());
    let (above, below) = cases.iter().partition(|case| direction.dot(&case.0) > at);
    let sides = Box::new([below, above].map(|side| grow(side, depth - 1, rng)));
    Node::Cut { direction, at, sides }
}

/// The gap between cases that best parts the failures from the rest, and its log-likelihood ratio.
fn best_gap(cases: &[&Case], direction: &DVector<f64>, failed: f64) -> (f64, [f64; 2]) {
    let fit = |failed: f64, runs: f64| {
        let part = |count: f64| if count > 0.0 { count * (count / runs).ln() } else { 0.0 };
        part(failed) + part(runs - failed)
    };
    let mut line: Vec<_> = cases.iter().map(|case| (direction.dot(&case.0), case.1)).collect();
    line.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let runs = line.len() as f64;
    let (mut best, mut failed_below) = ((f64::MIN, [0.0; 2]), 0.0);
    for at in 1..line.len() {
        let (low, high) = (line[at - 1], line[at]);
        failed_below += f64::from(low.1);
        // The best cut is never within a stretch of one outcome.
        let is_tied = |other: usize, own: f64| line.get(other).is_some_and(|it| it.0 == own);
        let may_be_best =
            low.1 != high.1 || is_tied(at.wrapping_sub(2), low.0) || is_tied(at + 1, high.0);
        if low.0 < high.0 && may_be_best {
            let both = fit(failed_below, at as f64) + fit(failed - failed_below, runs - at as f64);
            if both > best.0 {
                best = (both, [low.0, high.0]);
            }
        }
    }
    (best.0 - fit(failed, runs), best.1)
}

/// Oblique directions from logistic regressions on the two strongest coordinates, the three
/// strongest, and all. Each comes with its number of coordinates.
fn oblique_directions(cases: &[&Case]) -> Vec<(DVector<f64>, usize)> {
    let width = cases[0].0.len();
    let all: Vec<_> = (0..width).collect();
    let full = regress(cases, &all, CUT_FIT);
    let mut ranked = all;
    ranked[1..].sort_by(|&one, &other| full[other].abs().total_cmp(&full[one].abs()));
    let fewer = [2, 3].into_iter().filter(|used| used + 1 < width);
    let mut oblique_directions: Vec<_> =
        fewer.map(|used| (regress(cases, &ranked[..=used], CUT_FIT), used)).collect();
    oblique_directions.push((full, width - 1));
    oblique_directions
}

/// The weights of a logistic regression on some coordinates; 0 for the others.
pub(super) fn regress(
    cases: &[&Case],
    axes: &[usize],
    (ridge, steps): (f64, usize),
) -> DVector<f64> {
    let values = DMatrix::from_fn(cases.len(), axes.len(), |row, at| cases[row].0[axes[at]]);
    let outcomes = DVector::from_fn(cases.len(), |row, _| f64::from(cases[row].1));
    let mut weights = DVector::zeros(axes.len());
    for _ in 0..steps {
        let chances = (&values * &weights).map(|odds| 1.0 / (1.0 + (-odds).exp()));
        let slopes = chances.map(|chance| chance * (1.0 - chance) + 1e-4);
        let scaled = values.map_with_location(|row, _, value| value * slopes[row]);
        let curvature = values.tr_mul(&scaled) + DMatrix::identity(axes.len(), axes.len()) * ridge;
        let Some(curvature) = curvature.cholesky() else { break };
        weights += curvature.solve(&(values.tr_mul(&(&outcomes - chances)) - &weights * ridge));
    }
    let mut direction = DVector::zeros(cases[0].0.len());
    for (&axis, weight) in axes.iter().zip(&weights) {
        direction[axis] = *weight;
    }
    direction
}
