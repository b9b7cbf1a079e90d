//! The cost of one step on each part of each route.
//!
//! The objective is the makespan, which most moves do not change. Prices linearise it, so that
//! every move can be evaluated by a weighted sum of steps.

use super::plan::{Plan, Route};
use super::schedule::{Schedule, Stage};
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Steps cost more for workers that finish late, so work moves to those that finish early. A step
/// before a spawn also pays for delaying the clone. If another worker collects that clone, the
/// extra price falls mostly on whichever of the two arrives later.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prices {
    /// For each worker, a price for each number of milestones passed.
    pub(crate) stages: Vec<Vec<f32>>,
    /// The same with smaller differences between workers, for rerouting. Most squares have only one
    /// worker nearby, which would otherwise drop them and cover them again whenever its price
    /// changed.
    pub(crate) damped: Vec<Vec<f32>>,
    /// Finishing this many steps after the mean raises a worker's price by a factor of e.
    pub(crate) stiffness: f32,
}

impl Prices {
    pub(crate) fn of(plan: &Plan) -> Self {
        let ones = |route: &Route| vec![1.0; route.last().map_or(0, |last| last.stage.into()) + 1];
        let stages: Vec<_> = plan.routes.iter().map(ones).collect();
        Self { damped: stages.clone(), stages, stiffness: 1.0 }
    }

    pub(crate) fn update(&mut self, schedule: &Schedule) {
        let (mean, balance) = (mean(&schedule.finishes), &TUNING.balance);
        for (table, share) in [(&mut self.stages, 1.0), (&mut self.damped, balance.damping)] {
            for (stages, &finish) in table.iter_mut().zip(&schedule.finishes) {
                let lead = (finish as f32 - mean) / self.stiffness;
                stages.fill((lead.clamp(-1.2, 1.0) * share).exp());
            }
            // A spawn delays only workers with higher numbers, so the spawns are priced in reverse
            // order.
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

    /// The cost of delaying each worker's finish: its price, plus a second-order term for the
    /// imbalance that the delays themselves cause.
    pub(crate) fn of_delays(&self, delays: &[f32]) -> f32 {
        let prices = self.stages.iter().map(|stages| stages[stages.len() - 1]);
        let linear: f32 = prices.zip(delays).map(|(price, delay)| price * delay).sum();
        let sum: f32 = delays.iter().sum();
        let squares: f32 = delays.iter().map(|delay| delay * delay).sum();
        linear + (squares - sum * sum / delays.len() as f32) / (2.0 * self.stiffness)
    }

    /// Whether a stage ends with a milestone, so that its steps can delay other workers.
    pub(crate) fn is_before_milestone(&self, (worker, stage): Stage) -> bool {
        stage + 1 < self.stages[worker].len()
    }
}

/// Adds to the price of a stage and of those before it.
fn raise(table: &mut [Vec<f32>], (worker, stage): Stage, by: f32) {
    table[worker][..=stage].iter_mut().for_each(|price| *price += by);
}

fn mean(finishes: &[i32]) -> f32 {
    finishes.iter().map(|&finish| finish as f32).sum::<f32>() / finishes.len() as f32
}
