//! The two halves of a trial that runs on another machine: sending it, and receiving its result.
//!
//! A worker thread does each half and is free in between, so a few threads keep thousands of slots
//! busy.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use super::messages::{RemoteTrial, Report, Start, TrialId};
use super::worker::Worker;
use crate::batch::clock::rounded;
use crate::batch::state::Event;
use crate::plan::{Purpose, Trial};
use crate::remote::{Group, RemoteEvent, RemoteExecutor, Returned, Submission};
use crate::store::Ending;
use crate::tasks::OpenTask;
use crate::trial::{TrialEvent, TrialSpec};

impl Worker<'_> {
    /// Prepares these trials and sends them to one other machine. `ahead` is how many more trials
    /// the planner can give before it needs results.
    pub(super) fn send_to_host(
        &self,
        remote: &RemoteExecutor,
        trials: Vec<(TrialId, Trial)>,
        ahead: Option<usize>,
    ) {
        let mut submissions = Vec::new();
        for (id, trial) in trials {
            let (mut report, began) = (self.blank_report(id, trial), Instant::now());
            match self.begin(&mut report, began) {
                Ok(Some((task, spec))) => submissions.push(self.submission(report, task, spec)),
                ended => self.stage_and_send(report, ended.map(|_| Vec::new()), began.elapsed()),
            }
        }
        if !submissions.is_empty() {
            remote.submit(Group { trials: submissions, ahead, stop: self.context.stop.clone() });
        }
    }

    fn submission(
        &self,
        report: Box<Report>,
        task: Arc<OpenTask>,
        mut spec: TrialSpec,
    ) -> Submission {
        let (job, trial) = (self.context.job, &report.trial);
        let control = self.control(report.id, (trial, &report.seen.record), &task);
        let (monitor, queue) = (job.monitor.clone(), self.queue.shared.clone());
        let (row, limit) = (monitor.row_of(trial), report.seen.record.limit.map(|_| spec.limit));
        let is_night_round = trial.purpose == Purpose::NightRound;
        // Send no more than the host needs: it judges every answer, and most programs do not read
        // the kept one.
        spec.known = None;
        spec.start.take_if(|_| job.solvers.list[trial.solver].takes_best() == Some(false));
        let start = Start {
            entry: spec.start.clone().filter(|_| trial.purpose == Purpose::Sample),
            known: None,
        };
        let (remote_trial, place) =
            (Cell::new(Some(RemoteTrial { report, task, start })), Cell::new(None));
        let on_event = move |event| match event {
            RemoteEvent::Started { host } => {
                place.set(Some(monitor.occupy(row, limit.map(|it| Instant::now() + it), host)));
            }
            RemoteEvent::Paused => {
                place.take().into_iter().for_each(|worker| monitor.apply(Event::Idle { worker }))
            }
            RemoteEvent::Improved(answer) => (control.on_event)(TrialEvent::Improved(answer)),
            RemoteEvent::Ended(returned) => remote_trial
                .take()
                .into_iter()
                .zip([returned])
                .for_each(|it| queue.has_returned(it)),
        };
        Submission { spec, is_night_round, on_event: Box::new(on_event) }
    }

    pub(super) fn receive(&self, remote_trial: RemoteTrial, returned: Returned) {
        let (RemoteTrial { mut report, task, start }, Returned { outcome, host, receipt }) =
            (remote_trial, returned);
        let (mut result, elapsed) = (outcome.result, outcome.elapsed);
        report.receipt = receipt;
        if host.is_none() && result.ending == Ending::Cancelled {
            (report.seen.record.ending, report.should_record) = (Ending::Cancelled, false);
            return self.stage_and_send(report, Ok(Vec::new()), elapsed);
        }
        if let Some(limit) = outcome.shortened_to {
            (report.trial.limit, report.trial.ends_the_night) = (limit, true);
            report.seen.record.limit = Some(rounded(limit));
        }
        if let Some(host) = &host {
            let (sent, kept) =
                (self.context.first_judge_version(&task), report.seen.record.start.as_ref());
            let warning = self.context.verifier.verify((&task, &sent, kept), host, &mut result);
            warning.into_iter().for_each(|warning| self.context.job.folder.store.warn(warning));
            result.failure = result.failure.map(|failure| format!("{failure} (on {host})"));
        }
        report.seen.record.host = host;
        let saves = self.finish(&mut report, (&task, start), result, elapsed);
        self.stage_and_send(report, saves, elapsed);
    }
}
