//! The tasks' features, and parameter values that may be expressions of them.

use std::collections::BTreeMap;

use super::response::median;
use super::space::{Setting, Space};
use crate::base::Expression;

/// By dimension, for those whose value is worked out for each task.
pub(crate) type Expressions = BTreeMap<usize, Expression>;

/// A value for each dimension on every task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Policy {
    /// For a dimension that has an expression, its median over the tasks.
    pub(crate) setting: Setting,
    pub(crate) expressions: Expressions,
}

impl From<Setting> for Policy {
    fn from(setting: Setting) -> Self {
        Self { setting, expressions: Expressions::new() }
    }
}

/// What a tuning knows of its tasks before it runs them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tasks {
    /// By task: its numeric features. A task that cannot be read has none.
    pub(crate) features: Vec<BTreeMap<String, f64>>,
    /// What the parameters may depend on. Without any, one setting is found for all tasks.
    pub(crate) by: Vec<Expression>,
    /// The defaults that are expressions.
    pub(crate) defaults: Expressions,
}

impl Tasks {
    pub(super) fn count(&self) -> usize {
        self.features.len()
    }

    pub(super) fn value(&self, expression: &Expression, task: usize) -> Option<f64> {
        expression.value(|name| self.features[task].get(name).copied())
    }

    /// The values that an expression gives dimension `axis`, on the tasks where it has one.
    pub(super) fn values(&self, space: &Space, axis: usize, expression: &Expression) -> Vec<f64> {
        let values = (0..self.count()).filter_map(|task| self.value(expression, task));
        values.map(|value| space.dimensions[axis].nearest(value)).collect()
    }

    /// The entries of `setting` that have an expression are replaced.
    pub(super) fn policy(
        &self,
        space: &Space,
        setting: &[f64],
        expressions: Expressions,
    ) -> Policy {
        let mut setting = setting.to_vec();
        for (&axis, expression) in &expressions {
            let typical = median(&mut self.values(space, axis, expression));
            setting[axis] = typical.unwrap_or(setting[axis]);
        }
        Policy { setting, expressions }
    }

    pub(super) fn setting_on(&self, space: &Space, policy: &Policy, task: usize) -> Setting {
        let mut setting = policy.setting.clone();
        for (&axis, expression) in &policy.expressions {
            let value = self.value(expression, task).unwrap_or(setting[axis]);
            setting[axis] = space.dimensions[axis].nearest(value);
        }
        setting
    }
}
