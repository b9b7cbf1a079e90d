//! A night of built-in solvers alone: rounds in which every task gets the same time.
//!
//! Each round shares all of the time that is left equally: an optimiser gains about as much from a
//! doubling of its time on one task as on another. Caps and early finishes leave some for another
//! round, which begins as soon as a worker finds nothing in this one.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::pace::{Offer, Pace, free_time, wait_for};
use crate::plan::trial::{Moment, Next, Observation, Planner, Profile, Purpose, SolverType, Trial};

pub(super) struct Rounds {
    tasks: Vec<Task>,
    cores: usize,
    /// The round's tasks that have not begun.
    queue: VecDeque<usize>,
    /// When each task's running trial should end.
    running: BTreeMap<usize, Duration>,
    /// The latest [`crate::store::LastTrial::reached`].
    clock: u64,
    longest_judging: Option<Duration>,
}

struct Task {
    profile: Profile,
    is_solved: bool,
    pace: Pace,
}

impl Rounds {
    pub(super) fn new(profiles: Vec<Profile>, cores: usize) -> Self {
        let clock = profiles.iter().map(|profile| profile.last_trial.reached).max().unwrap_or(0);
        let task = |profile| Task { profile, is_solved: false, pace: Pace::default() };
        let tasks = profiles.into_iter().map(task).collect();
        Self {
            tasks,
            cores,
            queue: VecDeque::new(),
            running: BTreeMap::new(),
            clock,
            longest_judging: None,
        }
    }

    fn open_tasks(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&task| !self.tasks[task].pace.is_done)
    }

    fn is_ready(&self, task: usize, now: Moment) -> bool {
        let pace = &self.tasks[task].pace;
        !pace.is_done && !self.running.contains_key(&task) && pace.paused_until <= now.elapsed
    }

    fn plan_round(&mut self) {
        let mut round: Vec<_> = self.open_tasks().collect();
        round.sort_by_key(|&task| self.urgency(task));
        self.queue = round.into();
    }

    /// The sort key of a round: first the unsolved tasks, then those with an exact solver, and then
    /// those that have waited longest.
    fn urgency(&self, task: usize) -> (bool, bool, u64) {
        let Task { profile, is_solved, pace } = &self.tasks[task];
        // A task that failed to get an answer tonight must not keep the others waiting.
        let can_wait = *is_solved || pace.trials > 0;
        (can_wait, profile.first().solver_type != SolverType::Exact, profile.last_trial.reached)
    }

    /// The round's next trial, with its share of the time that is really left.
    fn next_in_round(&mut self, now: Moment, left: Duration) -> Option<Trial> {
        loop {
            let place = self.queue.iter().position(|&task| self.is_ready(task, now))?;
            let share = free_time(self.cores, self.running.values().copied(), now)
                / self.queue.len() as u32;
            let task = self.queue.remove(place)?;
            let Task { profile, pace, .. } = &mut self.tasks[task];
            let offer = Offer { share, left, judging: self.longest_judging };
            if let Some(trial) = pace.trial(task, profile.first(), offer) {
                self.running.insert(task, now.elapsed + trial.limit);
                return Some(Trial { round: pace.trials, ..trial });
            }
        }
    }
}

impl Planner for Rounds {
    fn next(&mut self, now: Moment) -> Next {
        let left = now.left.unwrap_or_default();
        loop {
            if let Some(trial) = self.next_in_round(now, left) {
                return Next::Run(trial);
            } else if !self.open_tasks().any(|task| self.is_ready(task, now)) {
                break;
            }
            self.plan_round();
        }
        let idle = self.open_tasks().filter(|task| !self.running.contains_key(task));
        wait_for(idle.map(|task| &self.tasks[task].pace), !self.running.is_empty(), now)
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.longest_judging = self.longest_judging.max(seen.judging);
        let Task { profile, is_solved, pace } = &mut self.tasks[trial.task];
        profile.last_trial.forget_if_changed(&seen.record.digest);
        *is_solved = seen.has_answer();
        pace.learn(trial, (seen, seen.is_fruitless_failure()), profile.first().solver_type, now);
        if trial.purpose != Purpose::FirstAnswer {
            self.running.remove(&trial.task);
            self.clock += 1;
            profile.last_trial.reached = self.clock;
        }
    }
}
