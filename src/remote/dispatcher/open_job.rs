//! One job that has been submitted: reads its inbox, and hands on each group's results.
//!
//! All the results of a group come from one job. If the group must run again, its partial results
//! are discarded.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::pending::{PendingGroup, PendingTrial};
use super::tally::HostTally;
use crate::remote::executor::{Receipt, RemoteEvent};
use crate::remote::heartbeat::LONGEST_SILENCE;
use crate::remote::messages::{Line, Outcome, TrialNumber};
use crate::remote::packing::Pace;
use crate::remote::spool::Spool;

/// The time from planning a job's trials until the engine could start it.
const LEAD_SECONDS: f64 = 0.4;

pub(super) enum Ending {
    /// It has printed its last line. It may have left groups for other jobs.
    Done,
    Lost(String),
    /// Home no longer waits for it.
    Withdrawn,
}

pub(super) struct FollowedJob {
    receipt: Arc<Receipt>,
    /// Those that are not answered yet, in order.
    groups: Vec<PendingGroup>,
    /// How far its inbox has been read, and when that last grew or the job was submitted.
    offset: u64,
    last_seen: Instant,
    host: Option<String>,
    /// The trial that is running, with the time at which it started.
    running: Option<(TrialNumber, Instant)>,
}

impl FollowedJob {
    pub(super) fn new(spool: &Spool, job: String, groups: Vec<PendingGroup>) -> Self {
        let receipt = Arc::new(Receipt { spool: spool.clone(), job, is_complete: OnceLock::new() });
        Self { receipt, groups, offset: 0, last_seen: Instant::now(), host: None, running: None }
    }

    pub(super) fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    pub(super) fn waiting(&self) -> Option<Duration> {
        self.host.is_none().then(|| self.last_seen.elapsed())
    }

    pub(super) fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// Whether its last trial runs, and has about as long left as a job takes to be queued.
    pub(super) fn is_about_to_end(&self, pace: &Pace) -> bool {
        let ([group], Some((number, since))) = (&self.groups[..], self.running) else {
            return false;
        };
        let left = group.seconds_each(pace) - since.elapsed().as_secs_f64();
        group.trials.last().is_some_and(|last| last.sent.number == number)
            && left.abs() < LEAD_SECONDS
    }

    pub(super) fn is_silent(&self) -> bool {
        self.host.is_some() && self.last_seen.elapsed() > LONGEST_SILENCE
    }

    /// Takes the new lines.
    pub(super) fn read(
        &mut self,
        pace: &mut Pace,
        tally: &mut HostTally,
        is_stopping: bool,
    ) -> Option<Ending> {
        for line in self.receipt.spool.read_inbox(&self.receipt.job, &mut self.offset) {
            match line {
                Line::Began { host } => {
                    self.waiting().into_iter().for_each(|took| pace.note_start_up(took));
                    self.host = Some(host);
                }
                Line::Started { number, .. } => {
                    self.pause();
                    self.running = Some((number, Instant::now()));
                    let host = self.host.clone().unwrap_or_default();
                    self.tell(number, RemoteEvent::Started { host });
                }
                Line::Improved { number, answer } => {
                    self.tell(number, RemoteEvent::Improved(answer))
                }
                // The job was stopped by something other than home, so the trial must run again.
                // Its answer is still offered.
                Line::Finished { number, outcome } if outcome.was_interrupted && !is_stopping => {
                    let found = outcome.result.found.into_iter();
                    found.for_each(|answer| self.tell(number, RemoteEvent::Improved(answer)));
                }
                Line::Finished { number, outcome } => {
                    self.pause();
                    self.finish(number, *outcome, pace, tally);
                }
                Line::Ended { fault } => return Some(fault.map_or(Ending::Done, Ending::Lost)),
                Line::Alive | Line::Ready | Line::Hello { .. } | Line::Checked(_) => {}
            }
            self.last_seen = Instant::now();
        }
        None
    }

    /// Returns the groups that must run again. If the run is stopping, they are answered with the
    /// results so far instead.
    pub(super) fn close(mut self, ending: &Ending, is_stopping: bool) -> Vec<PendingGroup> {
        self.pause();
        self.receipt.spool.withdraw(&self.receipt.job);
        // Otherwise its inbox may hold answers, now or later, and is left for `recovery`.
        if matches!(ending, Ending::Done) || self.groups.is_empty() {
            let _ = self.receipt.is_complete.set(());
        }
        if is_stopping {
            let (host, receipt) = (self.host.as_deref(), Some(&self.receipt));
            self.groups.drain(..).for_each(|group| group.answer(host, receipt));
        }
        // The trials of a group are compared, so they must all come from one job.
        self.groups.iter_mut().flat_map(|it| &mut it.trials).for_each(|it| it.outcome = None);
        self.groups
    }

    /// A result that comes twice is dropped.
    fn finish(
        &mut self,
        number: TrialNumber,
        outcome: Outcome,
        pace: &mut Pace,
        tally: &mut HostTally,
    ) {
        let host = self.host.clone().unwrap_or_default();
        let Some(trial) = self.trial(number).filter(|it| it.outcome.is_none()) else { return };
        tally.add(&host, &outcome.result);
        pace.note_trial(&trial.sent.spec, outcome.elapsed);
        trial.outcome = Some(outcome);
        let is_whole =
            |group: &mut PendingGroup| group.trials.iter().all(|it| it.outcome.is_some());
        for group in self.groups.extract_if(.., is_whole) {
            group.answer(self.host.as_deref(), Some(&self.receipt));
        }
    }

    fn pause(&mut self) {
        if let Some((number, _)) = self.running.take() {
            self.tell(number, RemoteEvent::Paused);
        }
    }

    fn tell(&mut self, number: TrialNumber, event: RemoteEvent) {
        if let Some(trial) = self.trial(number) {
            (trial.on_event)(event);
        }
    }

    fn trial(&mut self, number: TrialNumber) -> Option<&mut PendingTrial> {
        self.groups.iter_mut().flat_map(|it| &mut it.trials).find(|it| it.sent.number == number)
    }
}
