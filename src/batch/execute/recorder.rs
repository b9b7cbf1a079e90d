//! Puts each trial in the run's state and in its journal.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::time::Instant;

use super::message::Report;
use super::worker::rounded;
use crate::base::Error;
use crate::batch::state::{Event, Monitor};
use crate::store::{Ending, Journal, TrialRecord, TuningTrial};
use crate::tune::Role;

/// Further trials that bring no news share a line until they have taken this long. Otherwise a
/// fast solver would write gigabytes of journal in a night.
const SECONDS_PER_IDLE_LINE: f64 = 60.0;

pub(super) struct Recorder<'a> {
    journal: &'a mut Journal,
    monitor: &'a Monitor,
    /// Tasks that have had a whole trial, and those that have had a failure.
    reached: HashSet<usize>,
    failed: HashSet<usize>,
    /// Trials that brought no news and are not yet in the journal, added up.
    idle: BTreeMap<usize, TrialRecord>,
    /// Faults that may pass. One that has not passed by the end of the run is a failure.
    unresolved: BTreeMap<usize, TrialRecord>,
    has_warned_of_journal: bool,
    began: Instant,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(journal: &'a mut Journal, monitor: &'a Monitor) -> Self {
        Self {
            journal,
            monitor,
            reached: HashSet::new(),
            failed: HashSet::new(),
            idle: BTreeMap::new(),
            unresolved: BTreeMap::new(),
            has_warned_of_journal: false,
            began: Instant::now(),
        }
    }

    pub(super) fn record(&mut self, report: &Report) {
        let mut record = report.seen.record.clone();
        let task = self.monitor.row_for(report.trial.task, &record);
        record.repeat.take_if(|_| record.failure.is_none());
        let was_away = self.unresolved.remove(&task).is_some();
        if report.seen.away.is_some() && !report.trial.is_last_try {
            if let Some(failure) = record.failure.as_ref().filter(|_| !was_away) {
                self.monitor.apply(Event::Warning(Error::failed(failure).with("trying again")));
            }
            self.unresolved.insert(task, record);
        } else if let Some(role) = report.trial.role.filter(|_| report.is_worth_a_record) {
            self.add_to_tuning(report, role, record);
        } else if report.is_worth_a_record {
            self.add(task, record, report.weight);
        }
    }

    /// `was_stopped` is whether the user stopped the run, which left faults no time to pass.
    pub(super) fn finish(mut self, was_stopped: bool) {
        for (task, record) in mem::take(&mut self.unresolved).into_iter().filter(|_| !was_stopped) {
            self.add(task, record, None);
        }
        while let Some((task, idle)) = self.idle.pop_first() {
            self.publish(task, idle);
        }
    }

    fn add(&mut self, task: usize, mut record: TrialRecord, weight: Option<f64>) {
        let is_whole = matches!(record.ending, Ending::Finished | Ending::Limit);
        let is_first = is_whole && self.reached.insert(task);
        let is_first_failure = record.failure.is_some() && self.failed.insert(task);
        let is_news =
            is_first || is_first_failure || record.round.is_some() || !record.params.is_empty();
        let is_idle = is_whole && !is_news && record.kept == record.start;
        let is_other_program = self.idle.get(&task).is_some_and(|it| it.program != record.program);
        if (!is_idle || is_other_program)
            && let Some(idle) = self.idle.remove(&task)
        {
            self.publish(task, idle);
        }
        self.monitor.apply(Event::Tried { task, record: Box::new(record.clone()), weight });
        if let Some(mut idle) = self.idle.remove(&task) {
            idle.followed_by(record);
            record = idle;
        }
        if is_idle && record.seconds < SECONDS_PER_IDLE_LINE {
            self.idle.insert(task, record);
        } else {
            self.publish(task, record);
        }
    }

    /// A tuning's trial is an attempt only if it beat the kept answer, and has no verdict there.
    fn add_to_tuning(&mut self, report: &Report, role: Role, record: TrialRecord) {
        let at = rounded(self.began.elapsed());
        if let Some(trial) = TuningTrial::of(&record, role, report.trial.round, at) {
            let written = self.journal.record_trial(trial);
            self.mind(written);
        }
        if record.gained().is_some() {
            let gain = TrialRecord { verdict: None, failure: None, repeat: None, ..record };
            self.add(report.trial.task, gain, report.weight);
        } else {
            self.monitor.apply(Event::Probed(Box::new(record)));
        }
    }

    fn publish(&mut self, task: usize, record: TrialRecord) {
        let written = self.journal.record(record);
        self.mind(written);
        self.monitor.apply(Event::Recorded { task });
    }

    /// A journal that cannot be written costs history only, so it is worth one warning.
    fn mind(&mut self, written: Result<(), Error>) {
        if let Err(error) = written
            && !mem::replace(&mut self.has_warned_of_journal, true)
        {
            self.monitor.apply(Event::Warning(error));
        }
    }
}
