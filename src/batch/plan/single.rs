//! A plain run: a quick answer for every task, and then the rest of each task's limit, once.

use std::collections::VecDeque;
use std::time::Duration;

use super::trial::{Manner, Moment, Next, Observation, Planner, Profile, Stage, Trial};
use crate::store::Conclusion;

pub(crate) struct Single {
    tasks: Vec<Task>,
    limit: Duration,
    stage: Stage,
    queue: VecDeque<usize>,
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
        let queue = (0..profiles.len()).filter(|&task| profiles[task].has_quick_pass).collect();
        let task = |profile: Profile| Task {
            is_solved: profile.has_file,
            is_settled: false,
            quick_time: Duration::ZERO,
            profile,
        };
        let tasks = profiles.into_iter().map(task).collect();
        Self { tasks, limit, stage: Stage::Quick, queue, out: 0 }
    }

    /// Unsolved tasks, those that end by themselves, and then those that have waited longest.
    fn main_queue(&self) -> VecDeque<usize> {
        let mut open: Vec<_> =
            (0..self.tasks.len()).filter(|&task| !self.tasks[task].is_settled).collect();
        open.sort_by_key(|&task| {
            let Task { profile, is_solved, .. } = &self.tasks[task];
            (*is_solved, profile.manner != Manner::Exact, profile.turn.reached)
        });
        open.into()
    }
}

impl Planner for Single {
    fn next(&mut self, _: Moment) -> Next {
        if self.stage == Stage::Quick && self.queue.is_empty() {
            if self.out > 0 {
                return Next::Wait(None);
            }
            (self.stage, self.queue) = (Stage::Main, self.main_queue());
        }
        let Some(task) = self.queue.pop_front() else { return Next::Done };
        self.out += 1;
        let limit = self.limit.saturating_sub(self.tasks[task].quick_time);
        let is_followed = self.stage == Stage::Quick;
        Next::Run(Trial { is_followed, ..Trial::new(task, self.stage, limit) })
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, _: Moment) {
        self.out -= 1;
        let (task, record) = (&mut self.tasks[trial.task], &seen.record);
        task.is_solved = record.start.is_some() || record.own.is_some();
        task.is_settled = record.ending != Conclusion::Quick;
        if seen.has_run {
            task.quick_time = Duration::from_secs_f64(record.seconds);
        }
        if record.digest != task.profile.turn.digest {
            task.profile.turn.reached = 0;
        }
    }
}
