//! The best valid solution of all threads, from which large neighbourhood search continues.

use std::sync::Arc;

use parking_lot::Mutex;

use super::snapshot::Snapshot;
use crate::puzzles::wrappers::action::write_routes;
use crate::puzzles::wrappers::optimise::model::{Schedule, Solution, export};
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::solve::{Score, SearchThread};

#[derive(Default)]
pub(crate) struct Elite(Mutex<Option<Arc<Snapshot>>>);

impl Elite {
    pub(crate) fn best(&self) -> Option<Arc<Snapshot>> {
        self.0.lock().clone()
    }

    /// Submits a repaired solution as an answer, and stores it unless the stored one is better. A
    /// tie replaces the stored one, so that the search can cross plateaus.
    pub(crate) fn submit(&self, solution: &Solution, thread: &SearchThread) {
        let is_beaten =
            |best: &Snapshot| soft_makespan(&best.schedule) < soft_makespan(&solution.schedule);
        let is_slower = |best: &Snapshot| best.schedule.time() <= solution.schedule.time();
        if self.best().is_some_and(|best| is_beaten(&best) && is_slower(&best)) {
            return;
        }
        let Some((routes, time)) =
            export(&solution.plan, solution.grid, &solution.coverage.reach.shape)
        else {
            return;
        };
        thread.offer(Score::Cost(time), || write_routes(&routes));
        let (snapshot, mut best) = (Snapshot::of(solution), self.0.lock());
        if !best.as_deref().is_some_and(is_beaten) {
            *best = Some(snapshot);
        }
    }
}

/// The log-sum-exp of the finishing times. Unlike the makespan, it also falls a little when a
/// worker other than the last finishes sooner.
fn soft_makespan(schedule: &Schedule) -> f64 {
    let last = f64::from(schedule.time());
    let softness = (last * f64::from(TUNING.makespan_softness)).max(1.0);
    let weights =
        schedule.finishes.iter().map(|&finish| ((f64::from(finish) - last) / softness).exp());
    last + softness * weights.sum::<f64>().ln()
}
