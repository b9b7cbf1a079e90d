//! What a step is worth on each part of each route.

use super::schedule::Stage;
use super::{Plan, Route, Schedule};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// What one step costs on each stage of each route. Late workers pay more, so work drifts to the
/// early ones, and a step before a spawn delays the clone as well. If another worker fetches that
/// clone, the price falls mostly on whichever of the two is later.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prices {
    /// For each worker, a price for each number of milestones passed.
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
    pub(crate) fn of(plan: &Plan) -> Self {
        let ones = |route: &Route| vec![1.0; route.last().map_or(0, |last| last.stage.into()) + 1];
        let stages: Vec<_> = plan.routes.iter().map(ones).collect();
        Self { drift: vec![0.0; stages.len()], steady: stages.clone(), stages, stiffness: 1.0 }
    }

    /// Lets a lasting lead push a price further, by this share of its present effect.
    pub(crate) fn drift(&mut self, finishes: &[i32], share: f32) {
        let mean = mean(finishes);
        for (drift, &finish) in self.drift.iter_mut().zip(finishes) {
            *drift = (*drift + share * ((finish as f32 - mean) / self.stiffness).clamp(-1.0, 1.0))
                .clamp(-0.7, 0.7);
        }
    }

    pub(crate) fn update(&mut self, schedule: &Schedule) {
        let (mean, balance) = (mean(&schedule.finishes), &TUNING.balance);
        for (table, share) in [(&mut self.stages, 1.0), (&mut self.steady, balance.steady_share)] {
            for ((stages, &finish), drift) in
                table.iter_mut().zip(&schedule.finishes).zip(&self.drift)
            {
                let lead = (finish as f32 - mean) / self.stiffness;
                stages.fill(((lead + drift).clamp(-1.2, 1.0) * share).exp());
            }
            // All that a spawn holds up has a higher number, and so is priced by then.
            for (clone, spawn) in schedule.spawns.iter().enumerate().rev() {
                let (child, (parent, stage)) = (table[clone + 1][0], spawn.parent);
                let mut passed_on = 0.0;
                if let Some(supplier) = spawn.supplier {
                    let lateness = spawn.lateness as f32
                        / (self.stiffness * balance.supply_stiffness).max(2.0);
                    let share = (1.0 / (1.0 + (-lateness).exp())).min(balance.supply_share);
                    passed_on = share * (child + table[parent][stage + 1]);
                    raise(table, supplier, passed_on);
                }
                raise(table, spawn.parent, child - passed_on);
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

/// Adds to the price of a stage and of those before it.
fn raise(table: &mut [Vec<f32>], (worker, stage): Stage, by: f32) {
    table[worker][..=stage].iter_mut().for_each(|price| *price += by);
}

fn mean(finishes: &[i32]) -> f32 {
    finishes.iter().map(|&finish| finish as f32).sum::<f32>() / finishes.len() as f32
}
