//! Decides how long a solver's next trial on a task may be, and when to pause or give up on it.
//!
//! A trial's limit always leaves time before the night's end to save its answer.

use std::time::Duration;

use crate::plan::trial::{Moment, Next, Observation, Purpose, SolverProfile, SolverType, Trial};
use crate::store::Ending;

/// Long trials gain most, but a kill loses what a trial has not yet turned into an answer.
pub(super) const LONGEST_TRIAL: Duration = Duration::from_secs(30 * 60);
/// A shorter trial would spend all its time on set-up.
const SHORTEST_SEARCH: Duration = Duration::from_millis(100);
const SHORTEST_PROGRAM: Duration = Duration::from_secs(1);
/// Time reserved at the night's end for the last save, and for a judge that has not been timed yet.
const SAVING: Duration = Duration::from_millis(50);
const UNTIMED_JUDGE: Duration = Duration::from_secs(5);
/// The night no longer waits for a solver that has found nothing tonight, once it has failed this
/// many times in a row over at least this long.
const GIVE_UP_AFTER: (u32, Duration) = (3, Duration::from_secs(7));

#[derive(Default)]
pub(super) struct Pace {
    /// Nothing more is to be tried.
    pub(super) is_done: bool,
    /// Main trials tonight, and how long the last one took.
    pub(super) trials: u64,
    pub(super) last_time: Duration,
    /// The longest limit that ran out too soon to be of use.
    too_short: Duration,
    judging: Option<Duration>,
    has_found: bool,
    /// Failures in a row, the time of the first, and the end of the pause after the last.
    failures: u32,
    failing_since: Duration,
    pub(super) paused_until: Duration,
    pub(super) is_given_up: bool,
}

/// The time that a night can offer a trial.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub(super) share: Duration,
    pub(super) left: Duration,
    /// The longest that judging has taken on any task.
    pub(super) judging: Option<Duration>,
}

/// The time left on all cores together, less what the running trials will still use. `due` has the
/// times at which those trials should end.
pub(super) fn free_time(
    cores: usize,
    due: impl Iterator<Item = Duration>,
    now: Moment,
) -> Duration {
    let left = now.left.unwrap_or_default();
    let promised: Duration = due.map(|due| due.saturating_sub(now.elapsed).min(left)).sum();
    left.saturating_mul(cores as u32).saturating_sub(promised)
}

/// Decides what to do when no trial can start: wait for a `paused` solver or a running trial, or
/// end the night.
pub(super) fn wait_for<'a>(
    paused: impl Iterator<Item = &'a Pace>,
    is_any_running: bool,
    now: Moment,
) -> Next {
    let (mut should_wait, mut pause) = (is_any_running, None);
    for pace in paused {
        should_wait |= !pace.is_given_up;
        pause = pause.into_iter().chain([pace.paused_until.saturating_sub(now.elapsed)]).min();
    }
    match pause.filter(|pause| Some(*pause) < now.left) {
        None if !is_any_running => Next::Done,
        pause if should_wait => Next::Wait(pause),
        _ => Next::Done,
    }
}

/// A program that is given whole seconds may be unable to read a fraction, so a trial that the
/// night's end cuts short gets whole seconds too. None if that leaves it nothing.
fn whole_if_stated_so(limit: Duration, solver: &SolverProfile) -> Option<Duration> {
    let whole = Duration::from_secs(limit.as_secs());
    let is_stated_whole = solver.solver_type == SolverType::Program
        && solver.limit.is_some_and(|stated| stated.subsec_nanos() == 0 && stated > limit);
    if is_stated_whole { (whole > solver.margin).then_some(whole) } else { Some(limit) }
}

impl Pace {
    pub(super) fn is_failing(&self) -> bool {
        self.failures > 0
    }

    /// The next trial on `task`. If too little of the night is left, returns None and sets
    /// `is_done`.
    pub(super) fn trial(
        &mut self,
        task: usize,
        solver: &SolverProfile,
        offer: Offer,
    ) -> Option<Trial> {
        let ([least, most, useful], usable) = (self.bounds(solver), self.usable(solver, offer));
        let limit = offer.share.max(least).min(most).min(usable);
        let given = whole_if_stated_so(limit, solver).or((self.trials == 0).then_some(limit));
        let given = given.filter(|it| usable >= useful && most >= useful && !it.is_zero());
        self.is_done = given.is_none();
        given.map(|given| Trial {
            ends_the_night: usable - limit < limit / 20,
            ..Trial::new(task, solver.solver, Purpose::NightRound, given)
        })
    }

    /// A trial's shortest and longest limit, and the least remaining time for which it is started.
    fn bounds(&self, solver: &SolverProfile) -> [Duration; 3] {
        let most = solver.limit.unwrap_or(LONGEST_TRIAL);
        // What ran out of time without a result would do so again in the same time.
        let doubled = self.too_short * 2;
        match solver.solver_type {
            // A program with a stated limit may well need all of it.
            SolverType::Program => {
                let least = solver.limit.unwrap_or((SHORTEST_PROGRAM + solver.margin).max(doubled));
                let useful = self.last_time.mul_f64(1.2).min(least / 2);
                [least, most, useful.max(SHORTEST_SEARCH + solver.margin).min(most)]
            }
            SolverType::Anytime => [SHORTEST_SEARCH, most, SHORTEST_SEARCH.min(most)],
            SolverType::Exact => {
                [SHORTEST_SEARCH.max(doubled), solver.limit.unwrap_or(Duration::MAX), doubled]
            }
        }
    }

    /// What is left of the night for a solver, once time is kept back to judge and save its answer.
    fn usable(&self, solver: &SolverProfile, Offer { left, judging, .. }: Offer) -> Duration {
        let judging = self.judging.or(judging).map(|time| time.mul_f64(1.5));
        let reserve = match solver.solver_type {
            // A program may overrun by half a per cent.
            SolverType::Program => judging.unwrap_or(UNTIMED_JUDGE.min(left / 10)) + left / 200,
            SolverType::Anytime | SolverType::Exact => Duration::ZERO,
        };
        left.saturating_sub(reserve + solver.grace + SAVING)
    }

    pub(super) fn learn(
        &mut self,
        trial: &Trial,
        (seen, has_failed): (&Observation, bool),
        solver_type: SolverType,
        now: Moment,
    ) {
        let (record, took) = (&seen.record, Duration::from_secs_f64(seen.record.seconds));
        self.has_found |= record.own.is_some();
        self.judging = self.judging.max(seen.judging);
        let has_nothing_more = seen.has_run && solver_type != SolverType::Program;
        self.is_done =
            seen.finishes_the_task() || (record.ending == Ending::Finished && has_nothing_more);
        if trial.purpose != Purpose::FirstAnswer {
            (self.trials, self.last_time) = (self.trials + 1, took);
            if record.ending == Ending::Limit
                && (record.own.is_none() || solver_type == SolverType::Exact)
            {
                self.too_short = trial.limit;
            }
        }
        if !has_failed {
            (self.failures, self.paused_until, self.is_given_up) = (0, Duration::ZERO, false);
            return;
        } else if now.elapsed < self.paused_until {
            // This trial started before the pause began. Many such trials may fail together, and
            // they must not each double the pause.
            return;
        }
        if self.failures == 0 {
            self.failing_since = now.elapsed;
        }
        self.failures += 1;
        // One failure may be due to the seed, so it causes no pause. The second pauses for as long
        // as the trial took, at least a second, and each further one doubles that.
        let doublings = self.failures.checked_sub(2).map(|count| 1 << count.min(10));
        self.paused_until = now.elapsed + took.max(SHORTEST_PROGRAM) * doublings.unwrap_or(0);
        self.is_given_up = !self.has_found
            && self.failures >= GIVE_UP_AFTER.0
            && now.elapsed - self.failing_since >= GIVE_UP_AFTER.1;
    }
}
