//! What a step is worth on each part of each route.

use super::{Act, Plan, Route};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// What one step costs on each stage of each route. Late workers pay more, so work drifts to the
/// early ones, and a step before a spawn delays the clone as well.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prices {
    /// For each worker, the workers that it spawns, in order.
    children: Vec<Vec<usize>>,
    /// For each worker, a price for each number of spawns passed.
    pub(crate) stages: Vec<Vec<f32>>,
    /// The same with less regard to who is late, for rerouting. Most squares have only one worker
    /// near them, which would drop them and take them back at every swing of its price.
    pub(crate) steady: Vec<Vec<f32>>,
    /// A lead of this many steps over the mean raises a worker's price by a factor of e.
    pub(crate) stiffness: f32,
    /// The part of each log price that has built up through a lasting lead.
    drift: Vec<f32>,
}

impl Prices {
    pub(crate) fn new(children: Vec<Vec<usize>>) -> Self {
        let stages: Vec<_> =
            children.iter().map(|children| vec![1.0; children.len() + 1]).collect();
        Self {
            drift: vec![0.0; children.len()],
            children,
            steady: stages.clone(),
            stages,
            stiffness: 1.0,
        }
    }

    pub(crate) fn of(plan: &Plan) -> Self {
        let child = |act| if let Act::Spawn(child) = act { Some(usize::from(child)) } else { None };
        let children = |route: &Route| route.iter().filter_map(|step| child(step.act)).collect();
        Self::new(plan.routes.iter().map(children).collect())
    }

    /// Lets a lasting lead push a price further, by this share of its present effect.
    pub(crate) fn drift(&mut self, finishes: &[i32], share: f32) {
        let mean = mean(finishes);
        for (drift, &finish) in self.drift.iter_mut().zip(finishes) {
            *drift = (*drift + share * ((finish as f32 - mean) / self.stiffness).clamp(-1.0, 1.0))
                .clamp(-0.7, 0.7);
        }
    }

    pub(crate) fn update(&mut self, finishes: &[i32]) {
        let mean = mean(finishes);
        // A clone's number is above its parent's, so its own price is known in time.
        for worker in (0..finishes.len()).rev() {
            let lead = (finishes[worker] as f32 - mean) / self.stiffness;
            let log_price = (lead + self.drift[worker]).clamp(-1.2, 1.0);
            for (table, share) in
                [(&mut self.stages, 1.0), (&mut self.steady, TUNING.balance.steady_share)]
            {
                let mut price = (log_price * share).exp();
                for stage in (0..table[worker].len()).rev() {
                    price += self.children[worker].get(stage).map_or(0.0, |&child| table[child][0]);
                    table[worker][stage] = price;
                }
            }
        }
    }

    /// The cost of lengthening the routes by `changes` that their present prices miss.
    pub(crate) fn imbalance(&self, changes: &[f32]) -> f32 {
        let sum: f32 = changes.iter().sum();
        let squares: f32 = changes.iter().map(|change| change * change).sum();
        (squares - sum * sum / changes.len() as f32) / (2.0 * self.stiffness)
    }
}

fn mean(finishes: &[i32]) -> f32 {
    finishes.iter().map(|&finish| finish as f32).sum::<f32>() / finishes.len() as f32
}
