//! A group of trials that is waiting for its results. They are handed on together, once the whole
//! group has ended.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use crate::base::Digest;
use crate::remote::bundle::BundledTasks;
use crate::remote::executor::{Receipt, RemoteEvent, Returned, Submission};
use crate::remote::messages::{JobTrial, Outcome, TrialNumber};
use crate::remote::packing::{Pace, TrialSort};
use crate::store::Ending;
use crate::trial::TrialResult;

pub(super) struct PendingGroup {
    pub(super) trials: Vec<PendingTrial>,
    pub(super) since: Instant,
    pub(super) losses: u32,
}

pub(super) struct PendingTrial {
    pub(super) sent: JobTrial,
    pub(super) on_event: Box<dyn Fn(RemoteEvent) + Send>,
    /// The trial's result, held until the rest of its group has results from the same job.
    pub(super) outcome: Option<Outcome>,
}

impl PendingGroup {
    pub(super) fn new(
        trials: Vec<Submission>,
        next_number: &mut TrialNumber,
        bundled: &BundledTasks,
    ) -> Self {
        let pending = |Submission { mut spec, is_night_round, on_event }| {
            *next_number += 1;
            let copy = bundled.get(Path::new(&spec.task.path));
            spec.task.path = copy.map_or(spec.task.path, |copy| copy.place.clone().into());
            let content = Digest::of([&*spec.task.bytes]);
            let is_bundled = copy.is_some_and(|copy| copy.content == Some(content));
            if is_bundled {
                spec.task.bytes = Arc::default();
            }
            let sent = JobTrial { number: *next_number, spec, content, is_bundled, is_night_round };
            PendingTrial { sent, on_event, outcome: None }
        };
        Self { trials: trials.into_iter().map(pending).collect(), since: Instant::now(), losses: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.trials.len()
    }

    pub(super) fn seconds_each(&self, pace: &Pace) -> f64 {
        let specs = self.trials.iter().map(|trial| &trial.sent.spec);
        specs.map(|it| pace.expected(&TrialSort::of(it), it.limit)).sum::<f64>() / self.len() as f64
    }

    pub(super) fn for_a_job(&self) -> Vec<JobTrial> {
        self.trials.iter().map(|trial| trial.sent.clone()).collect()
    }

    /// Hands on the outcomes that it has. A trial without one was stopped before it ended.
    pub(super) fn answer(self, host: Option<&str>, receipt: Option<&Arc<Receipt>>) {
        for PendingTrial { on_event, outcome, .. } in self.trials {
            let host = outcome.as_ref().and(host).map(String::from);
            let outcome = outcome.unwrap_or_else(|| Outcome {
                result: TrialResult { ending: Ending::Cancelled, ..TrialResult::default() },
                ..Outcome::default()
            });
            let returned = Returned { outcome, host, receipt: receipt.cloned() };
            on_event(RemoteEvent::Ended(Box::new(returned)));
        }
    }

    pub(super) fn cancel(self) {
        self.answer(None, None);
    }

    /// `is_transient` is whether another try may work.
    pub(super) fn fail(mut self, cause: &str, is_transient: bool) {
        for trial in &mut self.trials {
            let (failure, could_not_start) = (Some(cause.into()), is_transient);
            let result = TrialResult { failure, could_not_start, ..TrialResult::default() };
            trial.outcome = Some(Outcome { result, ..Outcome::default() });
        }
        self.answer(None, None);
    }
}
