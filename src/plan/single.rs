//! A plain run: a quick answer for every task, and then the rest of each task's limit,
//! once for each seed.

use std::collections::VecDeque;
use std::time::Duration;

use super::trial::{Moment, Next, Observation, Planner, Profile, Purpose, SolverType, Trial};
use crate::store::Ending;

pub(crate) struct Single {
    tasks: Vec<Task>,
    /// For the tasks that have none of their own.
    limit: Duration,
    repeats: u64,
    /// Whether the tasks are still getting their first answers.
    is_surveying: bool,
    /// Each task with its round. A task goes to the back for its next round, so that a stopped
    /// run has about as many seeds of each.
    queue: VecDeque<(usize, u64)>,
    out: usize,
}

struct Task {
    profile: Profile,
    is_solved: bool,
    is_settled: bool,
    quick_time: Duration,
}

impl Single {
    pub(crate) fn new(profiles: Vec<Profile>, limit: Duration) -> Self {
        let queue = (0..profiles.len()).filter(|&task| profiles[task].has_quick_pass);
        let queue = queue.map(|task| (task, 0)).collect();
        let task = |profile: Profile| Task {
            is_solved: profile.has_file,
            is_settled: false,
            quick_time: Duration::ZERO,
            profile,
        };
        let tasks = profiles.into_iter().map(task).collect();
        Self { tasks, limit, repeats: 1, is_surveying: true, queue, out: 0 }
    }

    pub(crate) fn repeated(self, repeats: u32) -> Self {
        Self { repeats: repeats.into(), ..self }
    }

    /// Unsolved tasks, those that end by themselves, and then those that have waited longest.
    fn main_queue(&self) -> VecDeque<(usize, u64)> {
        let mut open: Vec<_> =
            (0..self.tasks.len()).filter(|&task| !self.tasks[task].is_settled).collect();
        open.sort_by_key(|&task| {
            let Task { profile, is_solved, .. } = &self.tasks[task];
            (*is_solved, profile.solver_type != SolverType::Exact, profile.last_trial.reached)
        });
        open.into_iter().map(|task| (task, 0)).collect()
    }
}

impl Planner for Single {
    fn next(&mut self, _: Moment) -> Next {
        if self.is_surveying && self.queue.is_empty() {
            if self.out > 0 {
                return Next::Wait(None);
            }
            (self.is_surveying, self.queue) = (false, self.main_queue());
        }
        let Some((task, round)) = self.queue.pop_front() else { return Next::Done };
        if !self.is_surveying && round + 1 < self.repeats {
            self.queue.push_back((task, round + 1));
        }
        self.out += 1;
        let Task { profile, quick_time, .. } = &self.tasks[task];
        let limit = profile.limit.unwrap_or(self.limit).saturating_sub(*quick_time);
        let purpose = match (self.is_surveying, self.repeats) {
            (true, _) => Purpose::FirstAnswer,
            (false, 1) => Purpose::Solve,
            (false, _) => Purpose::Sample,
        };
        Next::Run(Trial { round, ..Trial::new(task, profile.solver, purpose, limit) })
    }

    fn planned_trials(&self) -> Option<usize> {
        Some(self.tasks.len() * self.repeats as usize)
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, _: Moment) {
        self.out -= 1;
        let (task, record) = (&mut self.tasks[trial.task], &seen.record);
        task.is_solved = record.start.is_some() || record.own.is_some();
        task.is_settled = record.ending != Ending::Quick;
        if seen.has_run && trial.purpose == Purpose::FirstAnswer {
            task.quick_time = Duration::from_secs_f64(record.seconds);
        }
        if record.digest != task.profile.last_trial.digest {
            task.profile.last_trial.reached = 0;
        }
    }
}
