//! Records each committed trial: in the run's state, for progress output, and in the store's
//! history.
//!
//! Every trial is counted, but those that change nothing may share one record.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::time::Instant;

use super::messages::Report;
use crate::base::Error;
use crate::batch::clock::rounded;
use crate::batch::state::{Event, Monitor};
use crate::plan::Purpose;
use crate::results::Worth;
use crate::store::{Ending, Recording, TrialRecord, TuningTrial};
use crate::tune::Role;

/// Trials that change nothing share a record until together they have taken this long. Otherwise a
/// fast solver would write gigabytes in a night.
const SECONDS_PER_IDLE_RECORD: f64 = 60.0;

pub(super) struct Recorder<'a> {
    recording: &'a mut Recording,
    monitor: &'a Monitor,
    /// The monitor's rows that have had a whole trial, and those that have had a failure.
    reached: HashSet<usize>,
    failed: HashSet<usize>,
    /// Trials that changed nothing and are not yet recorded, added up by row and solver.
    idle: BTreeMap<(usize, Option<String>), TrialRecord>,
    /// Transient faults. One that lasts until the end of the run is a failure.
    unresolved: BTreeMap<usize, TrialRecord>,
    /// When the command began. For a resumed tuning, it is moved back by the time that was used
    /// before.
    began: Instant,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(recording: &'a mut Recording, monitor: &'a Monitor, began: Instant) -> Self {
        Self {
            recording,
            monitor,
            reached: HashSet::new(),
            failed: HashSet::new(),
            idle: BTreeMap::new(),
            unresolved: BTreeMap::new(),
            began,
        }
    }

    pub(super) fn record(&mut self, report: &mut Report) {
        let (mut record, trial) = (report.seen.record.clone(), &report.trial);
        let row = self.monitor.row_for(trial, &record);
        record.repeat.take_if(|_| record.failure.is_none());
        if let Some((log, answer)) = report.output.take() {
            self.recording.add_output(trial.run, &record, log, answer);
        }
        self.recording.remove_interim(trial.run, &record.task);
        let was_unavailable = self.unresolved.remove(&row).is_some();
        if report.seen.unavailable.is_some() && trial.retries_left > 0 {
            if let Some(failure) = record.failure.as_ref().filter(|_| !was_unavailable) {
                self.monitor.apply(Event::Warning(Error::failed(failure).with("trying again")));
            }
            self.unresolved.insert(row, record);
        } else if let (Purpose::Tuning(role), true) = (trial.purpose, report.should_record) {
            self.add_to_tuning(report, role, record);
        } else if report.should_record {
            self.add(row, record, report.worth.clone());
        }
    }

    /// Records that a trial which is still running has saved a better answer.
    pub(super) fn record_interim(&mut self, run: usize, record: TrialRecord) {
        self.recording.add_interim(run, TrialRecord { ending: Ending::Cancelled, ..record });
    }

    /// Writes what has been recorded to the store.
    pub(super) fn flush(&mut self) {
        self.recording.flush();
    }

    /// Records what is still pending. If the user stopped the run (`was_stopped`), a transient
    /// fault had no time to pass, and is not a failure.
    pub(super) fn finish(mut self, was_stopped: bool) {
        for (row, record) in mem::take(&mut self.unresolved).into_iter().filter(|_| !was_stopped) {
            self.add(row, record, None);
        }
        while let Some(((row, _), idle)) = self.idle.pop_first() {
            self.publish(row, idle);
        }
    }

    fn add(&mut self, row: usize, mut record: TrialRecord, worth: Option<Worth>) {
        let is_whole = matches!(record.ending, Ending::Finished | Ending::Limit);
        let is_first = is_whole && self.reached.insert(row);
        let is_first_failure = record.failure.is_some() && self.failed.insert(row);
        let is_news =
            is_first || is_first_failure || record.round.is_some() || !record.params.is_empty();
        let is_idle = is_whole && !is_news && record.kept == record.start && record.points == 0.0;
        let key = (row, record.solver.clone());
        let differs = |it: &TrialRecord| it.program != record.program || it.kept != record.start;
        if !is_idle || self.idle.get(&key).is_some_and(differs) {
            let earlier: Vec<_> =
                self.idle.extract_if((row, None)..(row + 1, None), |_, _| true).collect();
            earlier.into_iter().for_each(|(_, idle)| self.publish(row, idle));
        }
        if record.solver.is_some() && record.ending != Ending::Skipped {
            (record.trials, record.failed) = (1, record.failure.is_some().into());
        }
        self.monitor.apply(Event::Tried { row, record: Box::new(record.clone()), worth });
        if let Some(mut idle) = self.idle.remove(&key) {
            idle.followed_by(record);
            record = idle;
        }
        if is_idle && record.seconds < SECONDS_PER_IDLE_RECORD {
            self.idle.insert(key, record);
        } else {
            self.publish(row, record);
        }
    }

    /// Records a trial of a tuning. If it beat the kept answer, it is also recorded as an ordinary
    /// trial, without a verdict.
    fn add_to_tuning(&mut self, report: &Report, role: Role, record: TrialRecord) {
        let at = rounded(self.began.elapsed());
        let trial = TuningTrial::of(&record, role, report.trial.round, at);
        trial
            .into_iter()
            .for_each(|trial| self.recording.add_tuning_trial(report.trial.run, trial));
        if record.gained().is_some() {
            let gain = TrialRecord { verdict: None, failure: None, repeat: None, ..record };
            self.add(self.monitor.row_of(&report.trial), gain, report.worth.clone());
        } else {
            self.monitor.apply(Event::Probed(Box::new(record)));
        }
    }

    fn publish(&mut self, row: usize, record: TrialRecord) {
        self.recording.add_trial(self.monitor.run_of(row), record);
        self.monitor.apply(Event::Recorded { row });
    }
}
