//! A draft in a form that other threads can take up.

use std::sync::Arc;

use crate::puzzles::wrappers::optimise::model::{Cover, Draft, Plan, Prices, Reach, Schedule};

pub(crate) struct Snapshot {
    plan: Plan,
    reach: Arc<Reach>,
    weights: Vec<f32>,
    base: f32,
    prices: Prices,
    pub(crate) schedule: Schedule,
}

impl Snapshot {
    pub(crate) fn of(draft: &Draft) -> Arc<Self> {
        Arc::new(Self {
            plan: draft.plan.clone(),
            reach: Arc::clone(&draft.cover.reach),
            weights: draft.cover.weights.clone(),
            base: draft.cover.base,
            prices: draft.prices.clone(),
            schedule: draft.schedule.clone(),
        })
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(crate) fn restore<'a>(&self, blank: &Cover<'a>) -> Draft<'a> {
        let mut cover = blank.clone();
        (cover.reach, cover.base) = (Arc::clone(&self.reach), self.base);
        cover.weights.copy_from_slice(&self.weights);
        let draft = Draft::new(self.plan.clone(), cover);
        Draft { prices: self.prices.clone(), schedule: self.schedule.clone(), ..draft }
    }
}
