//! A draft in a form that other threads can take up.

use std::sync::Arc;

use super::draft::Draft;
use super::model::{Cover, Plan, Prices, Reach, Schedule};

pub(super) struct Snapshot {
    plan: Plan,
    reach: Arc<Reach>,
    weights: Vec<f32>,
    base: f32,
    prices: Prices,
    pub(super) schedule: Schedule,
}

impl Snapshot {
    pub(super) fn of(draft: &Draft) -> Arc<Self> {
        Arc::new(Self {
            plan: draft.plan.clone(),
            reach: Arc::clone(&draft.cover.reach),
            weights: draft.cover.weights.clone(),
            base: draft.cover.base,
            prices: draft.prices.clone(),
            schedule: draft.schedule.clone(),
        })
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(super) fn restore<'a>(&self, blank: &Cover<'a>) -> Draft<'a> {
        let mut cover = blank.clone();
        (cover.reach, cover.base) = (Arc::clone(&self.reach), self.base);
        cover.weights.copy_from_slice(&self.weights);
        let draft = Draft::new(self.plan.clone(), cover);
        Draft { prices: self.prices.clone(), schedule: self.schedule.clone(), ..draft }
    }
}
