//! Iterated local search over a tour (Martin, Otto and Felten): a kick, a descent by 2-opt and
//! 3-opt moves, and an annealing criterion that accepts or undoes the result.

mod descent;
mod kicks;
mod tabu;

use self::descent::Search;
use self::tabu::Tabu;
use super::order::Order;
use super::tour::Tour;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

impl Tour {
    /// Searches for `allowance` units of work, or for less if more would be wasted.
    pub(super) fn improve(&mut self, allowance: u64, context: &mut Context) {
        let points = self.order.places.len();
        let timer = context.timer(allowance.min(points as u64 * TUNING.tour.work));
        let end_kick_scale =
            (allowance as f32 / points as f32 / TUNING.tour.kicks.full_rate_work).min(1.0);
        let mut search = Search::new(self, end_kick_scale, context);
        let mut before = Order::default();
        while let Some(progress) = timer.progress(&search.context.budget) {
            search.stiffness = search.tour.estimate().max(1.0) * TUNING.tour.stiffness.at(progress);
            search.drill_penalty = TUNING.tour.drill_penalty.at(progress);
            if search.queue.is_empty() {
                search.iterate(
                    search.tour.spacing * TUNING.tour.temperature.at(progress),
                    &mut before,
                );
            } else {
                search.improve_at_next_point();
            }
            if !search.spend() {
                break;
            }
        }
    }
}

impl Search<'_, '_> {
    /// One kick and the descent from it. `before` is a buffer.
    fn iterate(&mut self, temperature: f32, before: &mut Order) {
        before.copy(&self.tour.order);
        self.effort += 100 + before.places.len() as u64 / 2;
        self.kick();
        self.descend();
        if let Some(Tabu::End(point)) = self.tabu.take() {
            self.queue.add(point);
        }
        self.descend();
        let limit = self.cost(before.evaluation) - temperature * self.context.rng.unit().ln();
        if self.cost(self.tour.order.evaluation) > limit {
            std::mem::swap(&mut self.tour.order, before);
        }
    }
}
