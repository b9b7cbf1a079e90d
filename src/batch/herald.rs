//! Tells other terminals how a run stands, from a thread that the run does not wait for.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{process, thread};

use crossbeam_channel::{Receiver, Sender, bounded};
use jiff::Timestamp;
use serde_json::json;

use super::clock::NightEnd;
use super::state::{Activity, Monitor, Outlook};
use crate::store::{RunStatus, StatusFile, Working};

const TICK: Duration = Duration::from_millis(250);
/// The expected end drifts even while nothing happens.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
/// How long the file's removal may take. If it is left, the next run removes it.
const FAREWELL: Duration = Duration::from_millis(50);

/// What is known beforehand of a run's length.
pub(super) struct Schedule {
    pub(super) night: Option<NightEnd>,
    pub(super) trials: Option<usize>,
    pub(super) threads: usize,
    /// If every trial uses all its time.
    pub(super) longest: Option<Duration>,
}

/// It speaks until it is dropped.
pub(super) struct Herald {
    stop: Sender<()>,
    gone: Receiver<()>,
}

impl Herald {
    /// A status that cannot be written is no reason to stop or to warn.
    pub(super) fn start(journal: &Path, monitor: Monitor, schedule: Schedule) -> Self {
        let ((stop, stopped), (going, gone)) = (bounded(1), bounded(1));
        let (journal, began) = (journal.to_owned(), Instant::now());
        let _ = thread::Builder::new().spawn(move || {
            let (file, mut told) = (StatusFile::beside(&journal), None);
            loop {
                let outlook = monitor.outlook();
                let is_known = |(old, at): &(Outlook, Instant)| {
                    *old == outlook && at.elapsed() < LONGEST_SILENCE
                };
                if !told.as_ref().is_some_and(is_known) {
                    let _ = file.write(&status(&outlook, &schedule, began));
                    told = Some((outlook, Instant::now()));
                }
                if !stopped.recv_timeout(TICK).is_err_and(|cause| cause.is_timeout()) {
                    break;
                }
            }
            drop(file);
            going.send(())
        });
        Self { stop, gone }
    }
}

impl Drop for Herald {
    fn drop(&mut self) {
        let _ = self.stop.try_send(());
        let _ = self.gone.recv_timeout(FAREWELL);
    }
}

fn status(outlook: &Outlook, schedule: &Schedule, began: Instant) -> RunStatus {
    let (now, updated) = (Instant::now(), Timestamp::now());
    let on_the_clock = |time: Instant| {
        let ahead = updated.checked_add(time.saturating_duration_since(now));
        ahead.and_then(|it| it.checked_sub(now.saturating_duration_since(time))).unwrap_or(updated)
    };
    let working = |it: &Activity| Working {
        task: it.task.clone(),
        since: on_the_clock(it.since),
        deadline: it.deadline.map(on_the_clock),
        best: json!(it.best),
    };
    let left = schedule.time_left(outlook, now - began, now);
    let Outlook { tally, trials, activities, gains, failures, .. } = outlook;
    RunStatus {
        pid: process::id(),
        updated,
        expected_end: left.and_then(|left| updated.checked_add(left).ok()),
        tasks: tally.tasks,
        reached: tally.reached,
        new: tally.new,
        improved: tally.improved,
        failed: tally.failed,
        trials: *trials,
        planned_trials: schedule.trials,
        working: activities.iter().map(working).collect(),
        gains: gains.clone(),
        failures: failures.clone(),
    }
}

impl Schedule {
    /// The trials to come are taken to last as long as those so far.
    fn time_left(&self, outlook: &Outlook, elapsed: Duration, now: Instant) -> Option<Duration> {
        if let Some(night) = self.night {
            return Some(night.remaining());
        }
        let Some(planned) = self.trials.filter(|_| outlook.trials > 0) else {
            return self.longest.map(|longest| longest.saturating_sub(elapsed));
        };
        let usual = outlook.trial_seconds / outlook.trials as f64;
        let left_of = |it: &Activity| (usual - (now - it.since).as_secs_f64()).max(0.0);
        let running: Vec<_> = outlook.activities.iter().map(left_of).collect();
        let waiting = planned.saturating_sub(outlook.trials + running.len());
        let shared = (waiting as f64 * usual + running.iter().sum::<f64>()) / self.threads as f64;
        Duration::try_from_secs_f64(running.into_iter().fold(shared, f64::max)).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_told_from_the_limits_and_then_from_the_pace() {
        let (seconds, now) = (Duration::from_secs, Instant::now());
        let longest = Some(seconds(500));
        let schedule = Schedule { night: None, trials: Some(100), threads: 2, longest };
        let busy = Activity { task: "a".into(), since: now, deadline: None, best: None };
        let mut outlook = Outlook { activities: vec![busy; 2], ..Outlook::default() };
        assert_eq!(schedule.time_left(&outlook, seconds(1), now + seconds(1)), Some(seconds(499)));
        (outlook.trials, outlook.trial_seconds) = (10, 40.0);
        assert_eq!(schedule.time_left(&outlook, seconds(21), now + seconds(1)), Some(seconds(179)));
    }
}
