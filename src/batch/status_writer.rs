//! Writes a run's status file, from a thread that the run does not wait for.
//!
//! A status that cannot be written never fails the run.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{process, thread};

use crossbeam_channel::{Receiver, Sender, bounded};
use jiff::Timestamp;
use serde_json::json;

use super::clock::NightEnd;
use super::state::{Activity, Monitor, Snapshot};
use crate::store::{LiveCommand, RunStatus, RunningTrial, SolverStatus};

const TICK: Duration = Duration::from_millis(250);
/// The status is rewritten at least this often, since the expected end drifts even while nothing
/// happens.
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);
/// How long the thread may take to end. If its file is left, the next run removes it.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(50);

/// What is known beforehand of a run's length.
pub(super) struct Schedule {
    pub(super) runs: usize,
    pub(super) night: Option<NightEnd>,
    pub(super) trials: Option<usize>,
    pub(super) threads: usize,
    /// The run's length if every trial uses all its time.
    pub(super) longest: Option<Duration>,
}

/// Rewrites the status file on a background thread until dropped.
pub(super) struct StatusWriter {
    stop: Sender<()>,
    gone: Receiver<()>,
}

impl StatusWriter {
    /// Starts the thread. If the status cannot be written, the run goes on without a warning.
    pub(super) fn start(live: Arc<LiveCommand>, monitor: Monitor, schedule: Schedule) -> Self {
        let ((stop, stopped), (going, gone)) = (bounded(1), bounded(1));
        let began = Instant::now();
        let _ = thread::Builder::new().spawn(move || {
            let mut written = None;
            loop {
                let snapshot = monitor.snapshot();
                let is_known = |(old, at): &(Snapshot, Instant)| {
                    *old == snapshot && at.elapsed() < LONGEST_INTERVAL
                };
                if !written.as_ref().is_some_and(is_known) {
                    let _ = live.write_status(&status(&snapshot, &schedule, began));
                    written = Some((snapshot, Instant::now()));
                }
                if !stopped.recv_timeout(TICK).is_err_and(|cause| cause.is_timeout()) {
                    break;
                }
            }
            drop(live);
            going.send(())
        });
        Self { stop, gone }
    }
}

impl Drop for StatusWriter {
    fn drop(&mut self) {
        let _ = self.stop.try_send(());
        let _ = self.gone.recv_timeout(SHUTDOWN_TIMEOUT);
    }
}

fn status(snapshot: &Snapshot, schedule: &Schedule, began: Instant) -> RunStatus {
    let (now, updated) = (Instant::now(), Timestamp::now());
    let on_the_clock = |time: Instant| {
        let ahead = updated.checked_add(time.saturating_duration_since(now));
        ahead.and_then(|it| it.checked_sub(now.saturating_duration_since(time))).unwrap_or(updated)
    };
    let working = |it: &Activity| RunningTrial {
        task: it.task.clone(),
        since: on_the_clock(it.since),
        deadline: it.deadline.map(on_the_clock),
        best: json!(it.best),
        host: it.host.clone(),
    };
    let left = schedule.time_left(snapshot, now - began, now);
    let Snapshot { tally, trials, activities, gains, failures, hosts, .. } = snapshot;
    RunStatus {
        pid: process::id(),
        updated,
        expected_end: left.and_then(|left| updated.checked_add(left).ok()),
        runs: schedule.runs,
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
        hosts: hosts.clone(),
        results: snapshot.results.clone(),
        solvers: (snapshot.solvers.clone().into_iter())
            .map(|((kind, solver), totals)| SolverStatus { kind, solver, totals })
            .collect(),
        race: snapshot.race.clone(),
    }
}

impl Schedule {
    /// Estimates the time left, assuming that the remaining trials last as long as those so far.
    fn time_left(&self, snapshot: &Snapshot, elapsed: Duration, now: Instant) -> Option<Duration> {
        if let Some(night) = self.night {
            return Some(night.remaining());
        }
        let Some(planned) = self.trials.filter(|_| snapshot.trials > 0) else {
            return self.longest.map(|longest| longest.saturating_sub(elapsed));
        };
        let usual = snapshot.trial_seconds / snapshot.trials as f64;
        let left_of = |it: &Activity| (usual - (now - it.since).as_secs_f64()).max(0.0);
        let running: Vec<_> = snapshot.activities.iter().map(left_of).collect();
        let waiting = planned.saturating_sub(snapshot.trials + running.len());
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
        let schedule = Schedule { runs: 1, night: None, trials: Some(100), threads: 2, longest };
        let busy =
            Activity { task: "a".into(), since: now, deadline: None, best: None, host: None };
        let mut snapshot = Snapshot { activities: vec![busy; 2], ..Snapshot::default() };
        assert_eq!(schedule.time_left(&snapshot, seconds(1), now + seconds(1)), Some(seconds(499)));
        (snapshot.trials, snapshot.trial_seconds) = (10, 40.0);
        assert_eq!(
            schedule.time_left(&snapshot, seconds(21), now + seconds(1)),
            Some(seconds(179))
        );
    }
}
