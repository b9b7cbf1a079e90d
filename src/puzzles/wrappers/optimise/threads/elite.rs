//! The best finished plan of all the threads, from which they go on.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Snapshot;
use crate::puzzles::wrappers::action::write_routes;
use crate::puzzles::wrappers::optimise::model::{Draft, Schedule, export};
use crate::puzzles::wrappers::optimise::tuning::TUNING;
use crate::solve::{Score, SearchThread};

#[derive(Default)]
pub(crate) struct Elite(Mutex<Option<Arc<Snapshot>>>);

impl Elite {
    pub(crate) fn best(&self) -> Option<Arc<Snapshot>> {
        self.0.lock().clone()
    }

    /// Offers a finished draft as an answer, and keeps it unless a better plan is here. Ties
    /// replace the old plan: most gains lie beyond a stretch of equal ones.
    pub(crate) fn enter(&self, draft: &Draft, thread: &SearchThread) {
        let is_beaten = |best: &Snapshot| merit(&best.schedule) < merit(&draft.schedule);
        let is_slower = |best: &Snapshot| best.schedule.time() <= draft.schedule.time();
        if self.best().is_some_and(|best| is_beaten(&best) && is_slower(&best)) {
            return;
        }
        let Some((routes, time)) = export(&draft.plan, draft.floor, &draft.cover.reach.shape)
        else {
            return;
        };
        thread.offer(Score::Cost(time), || write_routes(&routes));
        let (snapshot, mut best) = (Snapshot::of(draft), self.0.lock());
        if !best.as_deref().is_some_and(is_beaten) {
            *best = Some(snapshot);
        }
    }
}

/// The finishing time, softened so that a gain for an early worker counts a little.
fn merit(schedule: &Schedule) -> f64 {
    let last = f64::from(schedule.time());
    let softness = (last * f64::from(TUNING.merit_softness)).max(1.0);
    let weights =
        schedule.finishes.iter().map(|&finish| ((f64::from(finish) - last) / softness).exp());
    last + softness * weights.sum::<f64>().ln()
}
