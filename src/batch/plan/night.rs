//! A night: it looks at every task, and then works in rounds until its end.
//!
//! Each round shares all of the time that is left equally: an optimiser gains about as much from a
//! doubling of its time on one task as on another. Caps and early finishes leave some for another
//! round, which begins as soon as a worker finds nothing in this one.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::trial::{Manner, Moment, Next, Observation, Planner, Profile, Stage, Trial};
use crate::store::Ending;

/// Long attempts gain most, but a kill loses what an attempt has not yet turned into an answer.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(30 * 60);
/// Shorter attempts would be all set-up.
const SHORTEST_SEARCH: Duration = Duration::from_millis(100);
const SHORTEST_PROGRAM: Duration = Duration::from_secs(1);
/// Kept back at the end for the last save, and for a judge that has not been timed yet.
const SAVING: Duration = Duration::from_millis(50);
const UNTIMED_JUDGE: Duration = Duration::from_secs(5);
/// A task that has found nothing tonight, and has failed so often over so long, keeps no night going.
const HOPELESS: (u32, Duration) = (3, Duration::from_secs(7));

pub(crate) struct Night {
    tasks: Vec<Task>,
    cores: usize,
    /// The first task that has not been looked at, and how many are being looked at.
    unseen: usize,
    surveying: usize,
    /// The round's tasks that have not begun.
    queue: VecDeque<usize>,
    /// When each task that is out is due back.
    out: BTreeMap<usize, Duration>,
    /// The latest [`crate::store::Turn::reached`].
    clock: u64,
    longest_judging: Option<Duration>,
}

#[derive(Default)]
struct Progress {
    is_solved: bool,
    /// Nothing more is to be tried.
    is_settled: bool,
    /// Main trials tonight, and how long the last one took.
    trials: u64,
    last_time: Duration,
    /// The longest limit that ran out too soon to be of use.
    too_short: Duration,
    judging: Option<Duration>,
    has_found: bool,
    /// Failures in a row, the time of the first, and the end of the pause after the last.
    failures: u32,
    failing_since: Duration,
    rests_until: Duration,
    is_hopeless: bool,
}

struct Task {
    profile: Profile,
    progress: Progress,
}

/// How long a trial may be.
struct Bounds {
    least: Duration,
    most: Duration,
    /// With less of the night left than this, it is not begun.
    useful: Duration,
}

impl Night {
    pub(crate) fn new(profiles: Vec<Profile>, cores: usize) -> Self {
        let clock = profiles.iter().map(|profile| profile.turn.reached).max().unwrap_or(0);
        let task = |profile| Task { profile, progress: Progress::default() };
        Self {
            tasks: profiles.into_iter().map(task).collect(),
            cores,
            unseen: 0,
            surveying: 0,
            queue: VecDeque::new(),
            out: BTreeMap::new(),
            clock,
            longest_judging: None,
        }
    }

    fn open_tasks(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&task| !self.tasks[task].progress.is_settled)
    }

    fn is_ready(&self, task: usize, now: Moment) -> bool {
        let progress = &self.tasks[task].progress;
        !progress.is_settled && !self.out.contains_key(&task) && progress.rests_until <= now.elapsed
    }

    /// The cores' time that no trial has been promised, in seconds.
    fn free_time(&self, now: Moment, left: Duration) -> f64 {
        let promised = self.out.values().map(|due| due.saturating_sub(now.elapsed).min(left));
        (left.as_secs_f64() * self.cores as f64 - promised.sum::<Duration>().as_secs_f64()).max(0.0)
    }

    fn plan_round(&mut self) {
        let mut round: Vec<_> = self.open_tasks().collect();
        round.sort_by_key(|&task| self.urgency(task));
        self.queue = round.into();
    }

    /// Lowest first: unsolved tasks, those that end by themselves, and those that have waited longest.
    fn urgency(&self, task: usize) -> (bool, bool, u64) {
        let Task { profile, progress } = &self.tasks[task];
        // A task that failed to get an answer tonight must not keep the others waiting.
        let has_had_its_chance = progress.is_solved || progress.trials > 0;
        (has_had_its_chance, profile.manner != Manner::Exact, profile.turn.reached)
    }

    fn bounds(&self, task: usize) -> Bounds {
        let Task { profile, progress } = &self.tasks[task];
        let most = profile.limit.unwrap_or(LONGEST_ATTEMPT);
        // What ran out of time without a result would do so again in the same time.
        let doubled = progress.too_short * 2;
        match profile.manner {
            // A program with a stated limit may well need all of it.
            Manner::Program => {
                let least = profile.limit.unwrap_or(SHORTEST_PROGRAM.max(doubled));
                let useful = progress.last_time.mul_f64(1.2).min(least / 2).max(SHORTEST_SEARCH);
                Bounds { least, most, useful: useful.min(most) }
            }
            Manner::Anytime => {
                Bounds { least: SHORTEST_SEARCH, most, useful: SHORTEST_SEARCH.min(most) }
            }
            Manner::Exact => {
                let most = profile.limit.unwrap_or(Duration::MAX);
                Bounds { least: SHORTEST_SEARCH.max(doubled), most, useful: doubled }
            }
        }
    }

    /// What is left of the night for a solver, once time is kept back to judge and save its answer.
    fn usable(&self, task: usize, left: Duration) -> Duration {
        let Task { profile, progress } = &self.tasks[task];
        let judging = progress.judging.or(self.longest_judging).map(|time| time.mul_f64(1.5));
        let reserve = match profile.manner {
            // A program may overrun by half a per cent.
            Manner::Program => judging.unwrap_or(UNTIMED_JUDGE.min(left / 10)) + left / 200,
            Manner::Anytime | Manner::Exact => Duration::ZERO,
        };
        left.saturating_sub(reserve + SAVING)
    }

    /// The round's next trial, with its share of the time that is really left.
    fn draw(&mut self, now: Moment, left: Duration) -> Option<Trial> {
        loop {
            let place = self.queue.iter().position(|&task| self.is_ready(task, now))?;
            let fair = Duration::from_secs_f64(self.free_time(now, left) / self.queue.len() as f64);
            let task = self.queue.remove(place)?;
            let (bounds, usable) = (self.bounds(task), self.usable(task, left));
            let limit = fair.max(bounds.least).min(bounds.most).min(usable);
            if usable < bounds.useful || bounds.most < bounds.useful || limit.is_zero() {
                self.tasks[task].progress.is_settled = true;
                continue;
            }
            self.out.insert(task, now.elapsed + limit);
            return Some(Trial {
                round: self.tasks[task].progress.trials,
                is_followed: true,
                ends_the_night: usable - limit < limit / 20,
                ..Trial::new(task, Stage::Main, limit)
            });
        }
    }
}

impl Planner for Night {
    fn next(&mut self, now: Moment) -> Next {
        let Some(left) = now.left.filter(|left| !left.is_zero()) else { return Next::Done };
        if self.unseen < self.tasks.len() {
            let limit = self.tasks[self.unseen].profile.limit.unwrap_or(LONGEST_ATTEMPT).min(left);
            let trial = Trial { is_followed: true, ..Trial::new(self.unseen, Stage::Quick, limit) };
            (self.unseen, self.surveying) = (self.unseen + 1, self.surveying + 1);
            return Next::Run(trial);
        } else if self.surveying > 0 {
            return Next::Wait(None);
        }
        loop {
            if let Some(trial) = self.draw(now, left) {
                return Next::Run(trial);
            } else if !self.open_tasks().any(|task| self.is_ready(task, now)) {
                break;
            }
            self.plan_round();
        }
        let progress = |task: usize| &self.tasks[task].progress;
        if self.out.is_empty() && self.open_tasks().all(|task| progress(task).is_hopeless) {
            return Next::Done;
        }
        let resting = self.open_tasks().filter(|task| !self.out.contains_key(task));
        let pause = resting.map(|task| progress(task).rests_until - now.elapsed).min();
        match pause.filter(|pause| *pause < left) {
            None if self.out.is_empty() => Next::Done,
            pause => Next::Wait(pause),
        }
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.longest_judging = self.longest_judging.max(seen.judging);
        let (Task { profile, progress }, record) = (&mut self.tasks[trial.task], &seen.record);
        if !record.digest.is_empty() && record.digest != profile.turn.digest {
            profile.turn.digest.clone_from(&record.digest);
            profile.turn.reached = 0;
        }
        progress.learn(trial, seen, profile.manner, now);
        if trial.stage == Stage::Quick {
            self.surveying -= 1;
            return;
        }
        self.out.remove(&trial.task);
        self.clock += 1;
        profile.turn.reached = self.clock;
    }
}

impl Progress {
    fn learn(&mut self, trial: &Trial, seen: &Observation, manner: Manner, now: Moment) {
        let (record, took) = (&seen.record, Duration::from_secs_f64(seen.record.seconds));
        self.is_solved = record.start.is_some() || record.own.is_some();
        self.has_found |= record.own.is_some();
        self.judging = self.judging.max(seen.judging);
        let has_nothing_more = seen.has_run && manner != Manner::Program;
        self.is_settled = match record.ending {
            Ending::Proved | Ending::Skipped => true,
            Ending::Finished => has_nothing_more,
            _ => false,
        };
        if trial.stage == Stage::Main {
            (self.trials, self.last_time) = (self.trials + 1, took);
            if record.ending == Ending::Limit && (record.own.is_none() || manner == Manner::Exact) {
                self.too_short = trial.limit;
            }
        }
        if record.failure.is_none() || record.own.is_some() {
            (self.failures, self.is_hopeless) = (0, false);
            return;
        }
        if self.failures == 0 {
            self.failing_since = now.elapsed;
        }
        self.failures += 1;
        // One failure may be the seed's. After more, the pause doubles, from the time that one costs.
        let doublings = self.failures.checked_sub(2).map(|count| 1 << count.min(10));
        self.rests_until = now.elapsed + took.max(SHORTEST_PROGRAM) * doublings.unwrap_or(0);
        self.is_hopeless = !self.has_found
            && self.failures >= HOPELESS.0
            && now.elapsed - self.failing_since >= HOPELESS.1;
    }
}
