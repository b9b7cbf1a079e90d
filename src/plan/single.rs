//! A plain run: a quick answer for every task, and then the rest of each task's limit,
//! once for each seed.
//!
//! A task with several solvers has a trial of each. One that goes on from the best answer waits
//! for those before it.

use std::collections::VecDeque;
use std::time::Duration;

use super::trial::{Moment, Next, Observation, Planner, Profile, Purpose, SolverType, Trial};
use crate::store::Ending;

pub(crate) struct Single {
    tasks: Vec<Task>,
    /// The time limit for the tasks that have none of their own.
    limit: Duration,
    repeats: u64,
    /// Whether the tasks are still getting their first answers.
    is_first_pass: bool,
    /// Each entry is a task, its round, and the index of one of its solvers. A task goes to the
    /// back for its next round, so that a stopped run has about as many seeds of each.
    queue: VecDeque<(usize, u64, usize)>,
    in_flight: usize,
    /// How many trials wait for other trials of their task to end.
    waiting: usize,
}

struct Task {
    profile: Profile,
    is_solved: bool,
    is_settled: bool,
    quick_time: Duration,
    /// How many of its solvers have been queued, and how many of those are not yet observed.
    queued: usize,
    open: usize,
}

impl Single {
    pub(crate) fn new(profiles: Vec<Profile>, limit: Duration) -> Self {
        let queue = (0..profiles.len()).filter(|&task| profiles[task].first().has_quick_pass);
        let queue = queue.map(|task| (task, 0, 0)).collect();
        let task = |profile: Profile| Task {
            is_solved: profile.has_file,
            is_settled: false,
            quick_time: Duration::ZERO,
            queued: 0,
            open: 0,
            profile,
        };
        let tasks = profiles.into_iter().map(task).collect();
        Self { tasks, limit, repeats: 1, is_first_pass: true, queue, in_flight: 0, waiting: 0 }
    }

    pub(crate) fn repeated(self, repeats: u32) -> Self {
        Self { repeats: repeats.into(), ..self }
    }

    /// The order of the main trials: unsolved tasks, then those whose solver ends by itself, then
    /// those that have waited longest.
    fn main_queue(&mut self) -> VecDeque<(usize, u64, usize)> {
        let mut open: Vec<_> =
            (0..self.tasks.len()).filter(|&task| !self.tasks[task].is_settled).collect();
        open.sort_by_key(|&task| {
            let Task { profile, is_solved, .. } = &self.tasks[task];
            (
                *is_solved,
                profile.first().solver_type != SolverType::Exact,
                profile.last_trial.reached,
            )
        });
        let mut queue = VecDeque::new();
        for place in open {
            let Task { profile, queued, open, .. } = &mut self.tasks[place];
            *queued = 1 + profile.solvers[1..].iter().take_while(|it| !it.takes_best).count();
            (*open, self.waiting) = (*queued, self.waiting + profile.solvers.len() - *queued);
            queue.extend((0..*queued).map(|solver| (place, 0, solver)));
        }
        queue
    }

    /// Queues the task's next solver once the others are done, unless the task is finished.
    fn follow(&mut self, place: usize, seen: &Observation) {
        let Task { profile, queued, open, .. } = &mut self.tasks[place];
        *open = open.saturating_sub(1);
        let left = profile.solvers.len() - *queued;
        if seen.finishes_the_task() {
            (*queued, self.waiting) = (*queued + left, self.waiting - left);
        } else if *open == 0 && left > 0 {
            self.queue.push_front((place, 0, *queued));
            (*queued, *open, self.waiting) = (*queued + 1, 1, self.waiting - 1);
        }
    }
}

impl Planner for Single {
    fn next(&mut self, _: Moment) -> Next {
        if self.is_first_pass && self.queue.is_empty() {
            if self.in_flight > 0 {
                return Next::Wait(None);
            }
            (self.is_first_pass, self.queue) = (false, self.main_queue());
        }
        let Some((task, round, place)) = self.queue.pop_front() else {
            return if self.waiting > 0 { Next::Wait(None) } else { Next::Done };
        };
        if !self.is_first_pass && round + 1 < self.repeats {
            self.queue.push_back((task, round + 1, place));
        }
        self.in_flight += 1;
        let Task { profile, quick_time, .. } = &self.tasks[task];
        let solver = &profile.solvers[place];
        let spent = if solver.has_quick_pass { *quick_time } else { Duration::ZERO };
        let limit = solver.limit.unwrap_or(self.limit).saturating_sub(spent);
        let purpose = match (self.is_first_pass, self.repeats) {
            (true, _) => Purpose::FirstAnswer,
            (false, 1) => Purpose::Solve,
            (false, _) => Purpose::Sample,
        };
        Next::Run(Trial { round, ..Trial::new(task, solver.solver, purpose, limit) })
    }

    fn planned_trials(&self) -> Option<usize> {
        Some(
            self.tasks.iter().map(|task| task.profile.solvers.len()).sum::<usize>()
                * self.repeats as usize,
        )
    }

    fn trials_ahead(&self) -> Option<usize> {
        // The tasks in the queue are at most one round apart.
        let round = self.queue.back().filter(|_| !self.is_first_pass).map(|(_, round, _)| *round);
        Some(self.queue.len() * round.map_or(1, |round| (self.repeats - round) as usize))
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, _: Moment) {
        self.in_flight -= 1;
        let (task, record) = (&mut self.tasks[trial.task], &seen.record);
        task.is_solved = seen.has_answer();
        task.is_settled = record.ending != Ending::Quick;
        if seen.has_run && trial.purpose == Purpose::FirstAnswer {
            task.quick_time = Duration::from_secs_f64(record.seconds);
        }
        task.profile.last_trial.forget_if_changed(&record.digest);
        if trial.purpose != Purpose::FirstAnswer {
            self.follow(trial.task, seen);
        }
    }
}
