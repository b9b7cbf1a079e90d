//! Wraps any planner, and tries a trial that met a transient fault again after a pause. The
//! planner hears only of the last try.

use std::time::Duration;

use super::trial::{Moment, Next, Observation, Planner, Trial, Unavailable};

/// The pauses double from this one, and last about 16 seconds in all.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const RETRIES: u32 = 6;
const LONGEST_HOLD: Duration = Duration::from_secs(8);
/// A plain run gives up on an outage of this length. A night waits for as long as it lasts.
const LONGEST_OUTAGE: Duration = Duration::from_secs(30);

pub(crate) struct Retrying<P> {
    inner: P,
    /// The trials to repeat, each with the time at which it is due.
    retries: Vec<(Duration, Trial)>,
    outage: Option<Outage>,
    in_flight: usize,
}

/// A period in which every trial has failed for lack of something that all need, such as the solver
/// or the scratch disk.
struct Outage {
    since: Duration,
    /// No trial starts before this time. Otherwise every waiting task would fail in turn.
    hold_until: Duration,
    /// Whether the last failure was a retry. The fault may then be that one task's, so another task
    /// is tried first.
    was_a_retry: bool,
    cause: String,
}

impl<P> Retrying<P> {
    pub(crate) fn new(inner: P) -> Self {
        Self { inner, retries: Vec::new(), outage: None, in_flight: 0 }
    }

    fn retry(&mut self, now: Moment) -> Option<Trial> {
        let place = self.retries.iter().position(|(due, _)| *due <= now.elapsed)?;
        let (_, mut trial) = self.retries.remove(place);
        if let Some(usable) = now.left.map(|left| left.mul_f64(0.9)).filter(|it| *it < trial.limit)
        {
            (trial.limit, trial.ends_the_night) = (usable, true);
        }
        Some(trial)
    }

    fn give(&mut self, trial: Trial) -> Next {
        self.in_flight += 1;
        Next::Run(trial)
    }
}

impl<P: Planner> Planner for Retrying<P> {
    fn next(&mut self, now: Moment) -> Next {
        if now.left.is_some_and(|left| left.is_zero()) {
            return Next::Done;
        }
        let is_paired = self.is_next_paired();
        if let Some(outage) =
            self.outage.as_ref().filter(|it| it.hold_until > now.elapsed && !is_paired)
        {
            return match now.left.is_none() && now.elapsed - outage.since > LONGEST_OUTAGE {
                true => Next::GiveUp(outage.cause.clone()),
                false => Next::Wait(Some(outage.hold_until - now.elapsed)),
            };
        }
        let is_retry_first =
            !is_paired && !self.outage.as_ref().is_some_and(|outage| outage.was_a_retry);
        if let Some(trial) = is_retry_first.then(|| self.retry(now)).flatten() {
            return self.give(trial);
        }
        let planned = self.inner.next(now);
        if let Next::Run(trial) = planned {
            return self.give(Trial { retries_left: RETRIES, ..trial });
        } else if let Some(trial) = self.retry(now) {
            return self.give(trial);
        }
        let due = self.retries.iter().map(|(due, _)| due.saturating_sub(now.elapsed)).min();
        match planned {
            Next::Wait(pause) => Next::Wait(pause.into_iter().chain(due).min()),
            // A trial that is still in flight may need another try.
            Next::Done if due.is_some() || self.in_flight > 0 => Next::Wait(due),
            planned => planned,
        }
    }

    fn trials_ahead(&self) -> Option<usize> {
        self.inner.trials_ahead()
    }

    fn is_next_paired(&self) -> bool {
        self.inner.is_next_paired()
    }

    fn is_over(&self) -> bool {
        self.inner.is_over()
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.in_flight -= 1;
        if seen.unavailable == Some(Unavailable::Shared) {
            let since = self.outage.as_ref().map_or(now.elapsed, |outage| outage.since);
            self.outage = Some(Outage {
                since,
                hold_until: now.elapsed + (now.elapsed - since).clamp(FIRST_PAUSE, LONGEST_HOLD),
                was_a_retry: trial.retries_left < RETRIES,
                cause: seen.record.failure.clone().unwrap_or_default(),
            });
        } else if seen.has_run {
            self.outage = None;
        }
        if seen.unavailable.is_none() || trial.retries_left == 0 {
            return self.inner.observe(trial, seen, now);
        }
        let due = now.elapsed + FIRST_PAUSE * (1 << (RETRIES - trial.retries_left));
        self.retries.push((due, Trial { retries_left: trial.retries_left - 1, ..trial.clone() }));
    }
}
