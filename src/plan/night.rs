//! A night: it looks at every task, and then works in rounds until its end.
//!
//! Each round shares all of the time that is left equally: an optimiser gains about as much from a
//! doubling of its time on one task as on another. Caps and early finishes leave some for another
//! round, which begins as soon as a worker finds nothing in this one.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::trial::{Moment, Next, Observation, Planner, Profile, Purpose, SolverType, Trial};
use crate::store::Ending;

/// Long trials gain most, but a kill loses what a trial has not yet turned into an answer.
const LONGEST_TRIAL: Duration = Duration::from_secs(30 * 60);
/// Shorter trials would be all set-up.
const SHORTEST_SEARCH: Duration = Duration::from_millis(100);
const SHORTEST_PROGRAM: Duration = Duration::from_secs(1);
/// Kept back at the end for the last save, and for a judge that has not been timed yet.
const SAVING: Duration = Duration::from_millis(50);
const UNTIMED_JUDGE: Duration = Duration::from_secs(5);
/// A task that has found nothing tonight, and has failed so often over so long, keeps no night going.
const GIVE_UP_AFTER: (u32, Duration) = (3, Duration::from_secs(7));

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
    /// The latest [`crate::store::LastTrial::reached`].
    clock: u64,
    longest_judging: Option<Duration>,
}

#[derive(Default)]
struct TaskState {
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
    paused_until: Duration,
    is_given_up: bool,
}

struct Task {
    profile: Profile,
    state: TaskState,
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
        let clock = profiles.iter().map(|profile| profile.last_trial.reached).max().unwrap_or(0);
        let task = |profile| Task { profile, state: TaskState::default() };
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
        (0..self.tasks.len()).filter(|&task| !self.tasks[task].state.is_settled)
    }

    fn is_ready(&self, task: usize, now: Moment) -> bool {
        let state = &self.tasks[task].state;
        !state.is_settled && !self.out.contains_key(&task) && state.paused_until <= now.elapsed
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
        let Task { profile, state } = &self.tasks[task];
        // A task that failed to get an answer tonight must not keep the others waiting.
        let has_had_its_chance = state.is_solved || state.trials > 0;
        (has_had_its_chance, profile.solver_type != SolverType::Exact, profile.last_trial.reached)
    }

    fn bounds(&self, task: usize) -> Bounds {
        let Task { profile, state } = &self.tasks[task];
        let most = profile.limit.unwrap_or(LONGEST_TRIAL);
        // What ran out of time without a result would do so again in the same time.
        let doubled = state.too_short * 2;
        match profile.solver_type {
            // A program with a stated limit may well need all of it.
            SolverType::Program => {
                let least = profile.limit.unwrap_or(SHORTEST_PROGRAM.max(doubled));
                let useful = state.last_time.mul_f64(1.2).min(least / 2).max(SHORTEST_SEARCH);
                Bounds { least, most, useful: useful.min(most) }
            }
            SolverType::Anytime => {
                Bounds { least: SHORTEST_SEARCH, most, useful: SHORTEST_SEARCH.min(most) }
            }
            SolverType::Exact => {
                let most = profile.limit.unwrap_or(Duration::MAX);
                Bounds { least: SHORTEST_SEARCH.max(doubled), most, useful: doubled }
            }
        }
    }

    /// What is left of the night for a solver, once time is kept back to judge and save its answer.
    fn usable(&self, task: usize, left: Duration) -> Duration {
        let Task { profile, state } = &self.tasks[task];
        let judging = state.judging.or(self.longest_judging).map(|time| time.mul_f64(1.5));
        let reserve = match profile.solver_type {
            // A program may overrun by half a per cent.
            SolverType::Program => judging.unwrap_or(UNTIMED_JUDGE.min(left / 10)) + left / 200,
            SolverType::Anytime | SolverType::Exact => Duration::ZERO,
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
                self.tasks[task].state.is_settled = true;
                continue;
            }
            self.out.insert(task, now.elapsed + limit);
            return Some(Trial {
                round: self.tasks[task].state.trials,
                ends_the_night: usable - limit < limit / 20,
                ..Trial::new(task, self.tasks[task].profile.solver, Purpose::NightRound, limit)
            });
        }
    }
}

impl Planner for Night {
    fn next(&mut self, now: Moment) -> Next {
        let Some(left) = now.left.filter(|left| !left.is_zero()) else { return Next::Done };
        if self.unseen < self.tasks.len() {
            let Profile { solver, limit, .. } = self.tasks[self.unseen].profile;
            let limit = limit.unwrap_or(LONGEST_TRIAL).min(left);
            let trial = Trial::new(self.unseen, solver, Purpose::FirstAnswer, limit);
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
        let state = |task: usize| &self.tasks[task].state;
        if self.out.is_empty() && self.open_tasks().all(|task| state(task).is_given_up) {
            return Next::Done;
        }
        let paused = self.open_tasks().filter(|task| !self.out.contains_key(task));
        let pause = paused.map(|task| state(task).paused_until - now.elapsed).min();
        match pause.filter(|pause| *pause < left) {
            None if self.out.is_empty() => Next::Done,
            pause => Next::Wait(pause),
        }
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.longest_judging = self.longest_judging.max(seen.judging);
        let (Task { profile, state }, record) = (&mut self.tasks[trial.task], &seen.record);
        if !record.digest.is_empty() && record.digest != profile.last_trial.digest {
            profile.last_trial.digest.clone_from(&record.digest);
            profile.last_trial.reached = 0;
        }
        state.learn(trial, seen, profile.solver_type, now);
        if trial.purpose == Purpose::FirstAnswer {
            self.surveying -= 1;
            return;
        }
        self.out.remove(&trial.task);
        self.clock += 1;
        profile.last_trial.reached = self.clock;
    }
}

impl TaskState {
    fn learn(&mut self, trial: &Trial, seen: &Observation, solver_type: SolverType, now: Moment) {
        let (record, took) = (&seen.record, Duration::from_secs_f64(seen.record.seconds));
        self.is_solved = record.start.is_some() || record.own.is_some();
        self.has_found |= record.own.is_some();
        self.judging = self.judging.max(seen.judging);
        let has_nothing_more = seen.has_run && solver_type != SolverType::Program;
        self.is_settled = match record.ending {
            Ending::Proved | Ending::Skipped => true,
            Ending::Finished => has_nothing_more,
            _ => false,
        };
        if trial.purpose != Purpose::FirstAnswer {
            (self.trials, self.last_time) = (self.trials + 1, took);
            if record.ending == Ending::Limit
                && (record.own.is_none() || solver_type == SolverType::Exact)
            {
                self.too_short = trial.limit;
            }
        }
        if record.failure.is_none() || record.own.is_some() {
            (self.failures, self.is_given_up) = (0, false);
            return;
        }
        if self.failures == 0 {
            self.failing_since = now.elapsed;
        }
        self.failures += 1;
        // One failure may be the seed's. After more, the pause doubles, from the time that one costs.
        let doublings = self.failures.checked_sub(2).map(|count| 1 << count.min(10));
        self.paused_until = now.elapsed + took.max(SHORTEST_PROGRAM) * doublings.unwrap_or(0);
        self.is_given_up = !self.has_found
            && self.failures >= GIVE_UP_AFTER.0
            && now.elapsed - self.failing_since >= GIVE_UP_AFTER.1;
    }
}
