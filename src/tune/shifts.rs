//! How far each task's best values lie from those of the average task.
//!
//! The search subtracts a task's **shift** from each point that it ran there, and adds it to each
//! point that it proposes. So one model serves all tasks, and every run counts for all of them.

use super::policy::{Expressions, Policy, Tasks};
use super::regressor::{Regressor, expression};
use super::space::{Dimension, Point, Space};
use crate::base::Rng;

/// One dimension's dependence on one feature.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slope {
    pub(super) axis: usize,
    pub(super) regressor: usize,
    /// The share of the range for one standard deviation of the regressor.
    pub(super) size: f64,
}

pub(super) struct Shifts {
    pub(super) regressors: Vec<Regressor>,
    pub(super) slopes: Vec<Slope>,
    /// Each regressor's mean over the runs. A change of slopes then leaves the average run in place.
    means: Vec<f64>,
}

impl Shifts {
    pub(super) fn new(tasks: &Tasks) -> Self {
        let regressors = Regressor::all(tasks);
        Self { means: vec![0.0; regressors.len()], regressors, slopes: Vec::new() }
    }

    /// `runs` has each task's count.
    pub(super) fn centre(&mut self, runs: &[usize]) {
        let total = runs.iter().sum::<usize>().max(1) as f64;
        let mean = |regressor: &Regressor| {
            regressor.values.iter().zip(runs).map(|(it, &runs)| it * runs as f64 / total).sum()
        };
        self.means = self.regressors.iter().map(mean).collect();
    }

    pub(super) fn centred(&self, regressor: usize, task: usize) -> f64 {
        self.regressors[regressor].values[task] - self.means[regressor]
    }

    fn along(&self, axis: usize) -> impl Iterator<Item = &Slope> {
        self.slopes.iter().filter(move |slope| slope.axis == axis)
    }

    pub(super) fn moves(&self, axis: usize) -> bool {
        self.along(axis).next().is_some()
    }

    /// At most the whole range, so that a task with an extreme feature does not upset the model.
    pub(super) fn of(&self, axis: usize, task: usize) -> f64 {
        let parts = self.along(axis).map(|it| it.size * self.centred(it.regressor, task));
        parts.sum::<f64>().clamp(-1.0, 1.0)
    }

    /// Converts a point on `task` to the average task's. The result may lie outside the unit cube.
    pub(super) fn subtract(&self, point: &[f64], task: usize) -> Point {
        point.iter().enumerate().map(|(axis, position)| position - self.of(axis, task)).collect()
    }

    /// The point to run on `task`. One at the end of a range stands for all beyond it too, or the
    /// tasks that are shifted inwards would never try that end.
    pub(super) fn add(&self, mut point: Point, task: usize, rng: &mut Rng) -> Point {
        for (axis, position) in point.iter_mut().enumerate().filter(|it| self.moves(it.0)) {
            let is_at_an_end = !(0.01..0.99).contains(position);
            let share = if is_at_an_end { f64::from(rng.unit()) } else { 1.0 };
            *position = (*position + share * self.of(axis, task)).clamp(0.0, 1.0);
        }
        point
    }

    /// The space of the average task, where a whole number that moves may be a fraction.
    pub(super) fn relax(&self, declared: &Space) -> Space {
        let mut space = declared.clone();
        for slope in &self.slopes {
            if let Dimension::Range { is_whole, .. } = &mut space.dimensions[slope.axis] {
                *is_whole = false;
            }
        }
        space
    }

    /// The values on every task, if the average task has `point`. An expression that gives all
    /// tasks one value becomes that value.
    pub(super) fn policy(&self, space: &Space, tasks: &Tasks, point: &[f64]) -> Policy {
        let (mut setting, mut expressions) = (space.setting(point), Expressions::new());
        for (axis, &dimension) in space.dimensions.iter().enumerate().filter(|it| self.moves(it.0))
        {
            let mean: f64 = self.along(axis).map(|it| it.size * self.means[it.regressor]).sum();
            let slopes = self.along(axis).map(|it| (&self.regressors[it.regressor], it.size));
            let slopes: Vec<_> = slopes.collect();
            let Some(found) = expression(dimension, point[axis] - mean, &slopes) else { continue };
            let values = tasks.values(space, axis, &found);
            let readable = tasks.features.iter().filter(|features| !features.is_empty()).count();
            if values.len() < readable {
                continue;
            } else if values.iter().all(|&value| value == values[0]) {
                setting[axis] = values[0];
            } else {
                expressions.insert(axis, found);
            }
        }
        tasks.policy(space, &setting, expressions)
    }
}
