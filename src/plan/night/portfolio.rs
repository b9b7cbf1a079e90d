//! Plans a night with the user's programs. Any solver may run on any of its tasks, on several cores
//! at once, and [`Shares`] chooses among them by their gains.
//!
//! An **improver** is a solver that takes `{best}`, and a **constructor** starts from nothing.
//! `Shares` does not see the tasks, so each change to a task must be followed by `update`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::time::Duration;

use super::pace::{Offer, Pace, free_time, wait_for};
use super::shares::{Outcome, Pick, Priority, Shares};
use crate::plan::trial::{
    Moment, Next, Observation, Planner, Profile, Purpose, SolverProfile, SolverType, Trial,
};
use crate::store::{LastTrial, Verdict};

/// Where several solvers share a task and one has no stated limit, its first trial gets this part
/// of its equal share. Later ones get half of all that it has had, since long trials gain most.
const FIRST_PART: f64 = 0.125;

pub(super) struct Portfolio {
    tasks: Vec<Task>,
    arms: Vec<Arm>,
    shares: Shares,
    cores: usize,
    /// Each running trial and the time at which it should end, by task and round.
    running: HashMap<(usize, u64), (Pick, Duration)>,
    /// The arms that are paused after failures, ordered by the end of their pause.
    paused: BTreeSet<(Duration, usize)>,
    /// The tasks that are not finished, and those of them that have had no trial tonight.
    open: usize,
    untried: usize,
    longest_judging: Option<Duration>,
    /// The solvers that have given a valid answer tonight.
    working: HashSet<usize>,
}

struct Task {
    arms: Range<usize>,
    last_trial: LastTrial,
    is_solved: bool,
    is_finished: bool,
    /// How many trials it has been given, and how many of them are running.
    rounds: u64,
    running: u32,
    /// Whether an improver has found tonight's latest best.
    is_improved: bool,
    /// The constructor's arm whose answer the improvers are now working on. It shares the credit
    /// for their gains. None unless that answer beat one that had been improved tonight.
    origin: Option<usize>,
}

struct Arm {
    task: usize,
    solver: SolverProfile,
    pace: Pace,
    /// How many of its trials are running, and the time that the finished ones took.
    running: u32,
    used: Duration,
}

impl Portfolio {
    pub(super) fn new(profiles: Vec<Profile>, cores: usize, seed: u64) -> Self {
        let (mut tasks, mut arms) = (Vec::new(), Vec::new());
        for (task, Profile { solvers, last_trial, .. }) in profiles.into_iter().enumerate() {
            let first = arms.len();
            let arm = |solver| Arm {
                task,
                solver,
                pace: Pace::default(),
                running: 0,
                used: Duration::ZERO,
            };
            arms.extend(solvers.into_iter().map(arm));
            let (is_solved, is_finished, rounds, running, is_improved, origin) = Default::default();
            tasks.push(Task {
                arms: first..arms.len(),
                last_trial,
                is_solved,
                is_finished,
                rounds,
                running,
                is_improved,
                origin,
            });
        }
        Self {
            shares: Shares::new(arms.iter().map(|arm| &arm.solver), seed),
            open: tasks.len(),
            untried: tasks.len(),
            tasks,
            arms,
            cores,
            running: HashMap::new(),
            paused: BTreeSet::new(),
            longest_judging: None,
            working: HashSet::new(),
        }
    }

    /// Tells [`Shares`] which of the task's arms can run, and with what priority.
    fn update(&mut self, task_index: usize, now: Moment) {
        let task = &self.tasks[task_index];
        for (position, number) in task.arms.clone().enumerate() {
            let Arm { solver, pace, running, .. } = &self.arms[number];
            let is_open = !task.is_finished
                && !pace.is_done
                && (task.is_solved || !solver.needs_best)
                && (*running == 0 || solver.solver_type != SolverType::Exact);
            let is_paused = pace.paused_until > now.elapsed;
            if is_open && is_paused {
                self.paused.insert((pace.paused_until, number));
            }
            // Untried arms are ordered so that every task gets one trial before any gets a second,
            // the longest-waiting task first. The solver of that trial rotates from task to task.
            let rotation = ((position + task_index) % task.arms.len()) as u64;
            let priority = Priority {
                is_urgent: !task.is_solved && pace.trials == 0 && task.running == 0,
                is_unsolved: !task.is_solved && task.running == 0 && !pace.is_failing(),
                order: rotation << 54 | task.last_trial.reached.min((1 << 54) - 1),
                running_on_task: task.running,
            };
            self.shares.set_priority(number, (is_open && !is_paused).then_some(priority));
        }
    }

    /// The time limit offered to an arm without `seconds`. A task's only solver gets the task's
    /// whole share of the night.
    fn share_limit(&self, Arm { task, used, .. }: &Arm, now: Moment) -> Duration {
        let (solvers, is_untried) = (self.tasks[*task].arms.len(), self.tasks[*task].rounds == 0);
        let free = free_time(self.cores, self.running.values().map(|(_, due)| *due), now);
        let tasks = if is_untried && solvers == 1 { self.untried } else { self.open };
        let share = (free / tasks.max(1) as u32).min(now.left.unwrap_or_default());
        match solvers {
            1 => share,
            _ => share.mul_f64(FIRST_PART / solvers as f64).max(*used / 2).min(share / 2),
        }
    }

    fn begin(&mut self, mut pick: Pick, now: Moment) -> Option<Trial> {
        let arm = &self.arms[pick.arm];
        let is_stated = arm.solver.limit.is_some() && arm.solver.solver_type == SolverType::Program;
        let share = if is_stated { Duration::ZERO } else { self.share_limit(arm, now) };
        let offer =
            Offer { share, left: now.left.unwrap_or_default(), judging: self.longest_judging };
        let arm = &mut self.arms[pick.arm];
        let Some(trial) = arm.pace.trial(arm.task, &arm.solver, offer) else {
            self.shares.set_priority(pick.arm, None);
            return None;
        };
        let task = &mut self.tasks[trial.task];
        let round = task.rounds;
        self.untried -= usize::from(round == 0);
        (task.rounds, task.running, arm.running) = (round + 1, task.running + 1, arm.running + 1);
        self.shares.start(&mut pick, trial.limit.as_secs_f64());
        self.running.insert((trial.task, round), (pick, now.elapsed + trial.limit));
        self.update(trial.task, now);
        Some(Trial { round, ..trial })
    }

    /// Whether the trial counts as a failure of its solver. It does not if the solver has given a
    /// valid answer tonight, and searched an unsolved task for at least half of its limit without
    /// finding one. That is usual on a hard task, and only more tries help.
    fn has_failed(&self, trial: &Trial, arm: usize, seen: &Observation) -> bool {
        let (solver, record) = (&self.arms[arm].solver, &seen.record);
        let is_normal_failure =
            matches!(record.verdict, Some(Verdict::Invalid | Verdict::OverTime))
                && !seen.has_answer()
                && record.seconds >= trial.limit.saturating_sub(solver.margin).as_secs_f64() / 2.0
                && self.working.contains(&solver.solver);
        seen.is_fruitless_failure() && !is_normal_failure
    }

    fn finish(&mut self, pick: Pick, seen: &Observation, has_failed: bool) {
        let (arm, record) = (&mut self.arms[pick.arm], &seen.record);
        let task = &mut self.tasks[arm.task];
        (task.running, arm.running) = (task.running - 1, arm.running - 1);
        arm.used += Duration::from_secs_f64(record.seconds);
        let (number, seconds, points) = (pick.arm, record.seconds, record.gain_in_points());
        let counted = if pick.seeks_a_first_answer() { Some(record.points) } else { points };
        self.shares.finish(pick, Outcome { seconds, points: counted, has_failed });
        if record.gained().is_none() {
            return;
        } else if arm.solver.takes_best && record.start.is_some() {
            // Credit the gain also to the constructor whose answer was improved.
            task.origin.into_iter().for_each(|it| self.shares.credit(it, points.unwrap_or(0.0)));
            task.is_improved = true;
            return;
        }
        // The constructor gets credit for later gains only if it beat an improved answer. Otherwise
        // the improvers would have gained without it.
        task.origin = std::mem::take(&mut task.is_improved).then_some(number);
        let improvers =
            task.arms.clone().filter(|&it| self.arms[it].solver.takes_best && it != number);
        improvers.for_each(|improver| self.shares.restart(improver));
    }
}

impl Planner for Portfolio {
    fn next(&mut self, now: Moment) -> Next {
        while let Some(&(_, arm)) = self.paused.first().filter(|(until, _)| *until <= now.elapsed) {
            self.paused.pop_first();
            self.update(self.arms[arm].task, now);
        }
        let night = now.elapsed.saturating_add(now.left.unwrap_or_default());
        while let Some(pick) = self.shares.pick(now.elapsed.div_duration_f64(night)) {
            if let Some(trial) = self.begin(pick, now) {
                return Next::Run(trial);
            }
        }
        let paused = self.paused.iter().map(|&(_, arm)| &self.arms[arm]);
        let paused = paused
            .filter(|arm| !self.tasks[arm.task].is_finished && arm.pace.paused_until > now.elapsed);
        wait_for(paused.map(|arm| &arm.pace), !self.running.is_empty(), now)
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        self.longest_judging = self.longest_judging.max(seen.judging);
        let pick = self
            .running
            .remove(&(trial.task, trial.round))
            .filter(|_| trial.purpose != Purpose::FirstAnswer);
        let arm = pick.as_ref().map_or(self.tasks[trial.task].arms.start, |(pick, _)| pick.arm);
        let has_failed = self.has_failed(trial, arm, seen);
        let (task, arm) = (&mut self.tasks[trial.task], &mut self.arms[arm]);
        self.working.extend(seen.record.own.is_some().then_some(arm.solver.solver));
        arm.pace.learn(trial, (seen, has_failed), arm.solver.solver_type, now);
        task.last_trial.forget_if_changed(&seen.record.digest);
        // A trial that failed before it read the kept answer says nothing of it.
        task.is_solved = seen.has_answer() || (task.is_solved && seen.record.failure.is_some());
        if seen.finishes_the_task() && !std::mem::replace(&mut task.is_finished, true) {
            (self.open, self.untried) =
                (self.open - 1, self.untried - usize::from(task.rounds == 0));
        }
        pick.into_iter().for_each(|(pick, _)| self.finish(pick, seen, has_failed));
        self.update(trial.task, now);
    }
}
