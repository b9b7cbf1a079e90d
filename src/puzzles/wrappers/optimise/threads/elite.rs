//! The best valid solution that the threads have submitted, from which large neighbourhood search continues.

use std::sync::Arc;

use parking_lot::Mutex;

use super::snapshot::Snapshot;
use crate::puzzles::wrappers::action::write_routes;
use crate::puzzles::wrappers::optimise::model::{Solution, export, soft_makespan};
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
        let is_beaten = |best: &Snapshot| {
            soft_makespan(&best.schedule.finishes) < soft_makespan(&solution.schedule.finishes)
        };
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
