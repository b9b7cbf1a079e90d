//! The `Planner` trait, the trials that a planner asks for, and the observations that it gets back.
//!
//! A planner is told of each trial exactly once, after its answer has been saved.

use std::time::Duration;

use crate::program::Parameters;
use crate::store::{Ending, GainRate, LastTrial, TrialRecord};
use crate::tune::Role;

/// One execution of one solver on one task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Trial {
    /// Indices into the command's runs, tasks and solvers. Only a sweep or a race has several runs.
    pub(crate) run: usize,
    pub(crate) task: usize,
    pub(crate) solver: usize,
    pub(crate) purpose: Purpose,
    /// The variant to solve (in ICFPC 2019, the purchases). None for the user's own.
    pub(crate) variant: Option<String>,
    /// Values that override the run's parameters.
    pub(crate) parameters: Parameters,
    /// Added to the run's seed.
    pub(crate) round: u64,
    pub(crate) limit: Duration,
    /// A work limit that overrides the run's `--work`.
    pub(crate) work: Option<u64>,
    /// Whether the limit is all that the night has left, so that running out is no failure.
    pub(crate) ends_the_night: bool,
    /// How often it is still tried again after a transient fault.
    pub(crate) retries_left: u32,
}

impl Trial {
    pub(crate) fn new(task: usize, solver: usize, purpose: Purpose, limit: Duration) -> Self {
        Self {
            run: 0,
            task,
            solver,
            purpose,
            variant: None,
            parameters: Parameters::new(),
            round: 0,
            limit,
            work: None,
            ends_the_night: false,
            retries_left: 0,
        }
    }
}

/// What a trial is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Reads the task, and gives it a quick answer if it has none and the solver can.
    FirstAnswer,
    /// A plain run's one full trial.
    Solve,
    /// One of several seeds, which all count.
    Sample,
    /// One of a night's trials, each of which goes on from those before it.
    NightRound,
    /// A short trial from nothing, to see what its variant is worth.
    Probe,
    Tuning(Role),
}

impl Purpose {
    /// Whether later trials of the task may go on from its answer, even under `--fresh`.
    pub(crate) fn is_followed(self) -> bool {
        matches!(self, Purpose::FirstAnswer | Purpose::NightRound | Purpose::Probe)
    }
}

/// How a task's solver uses time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SolverType {
    /// It ends by itself, and another try with the same limit would give the same result.
    Exact,
    /// It uses all its time, and does better with more.
    Anytime,
    /// The user's program.
    Program,
}

/// What is known of a task before it is read.
#[derive(Debug, Clone)]
pub(crate) struct Profile {
    /// Never empty. Those that start from nothing come first, and those that need an answer last;
    /// but a built-in solver comes before all.
    pub(crate) solvers: Vec<SolverProfile>,
    /// Whether there is a file in its slot.
    pub(crate) has_file: bool,
    pub(crate) last_trial: LastTrial,
}

impl Profile {
    pub(crate) fn first(&self) -> &SolverProfile {
        &self.solvers[0]
    }
}

/// One solver on one task.
#[derive(Debug, Clone)]
pub(crate) struct SolverProfile {
    /// Its index among the command's solvers.
    pub(crate) solver: usize,
    pub(crate) solver_type: SolverType,
    pub(crate) has_quick_pass: bool,
    /// Whether it goes on from the best answer, and whether it cannot do without one.
    pub(crate) takes_best: bool,
    pub(crate) needs_best: bool,
    /// The time limit of each trial, if a flag or a key states one.
    pub(crate) limit: Option<Duration>,
    /// `margin` is taken off the limit that a program is told. `grace` is how long it may run after
    /// SIGTERM.
    pub(crate) margin: Duration,
    pub(crate) grace: Duration,
    /// How fast it gained on this task in earlier runs.
    pub(crate) rate: GainRate,
}

impl SolverProfile {
    pub(crate) fn new(solver: usize, solver_type: SolverType) -> Self {
        let (has_quick_pass, takes_best, needs_best, limit, margin, grace, rate) =
            Default::default();
        Self {
            solver,
            solver_type,
            has_quick_pass,
            takes_best,
            needs_best,
            limit,
            margin,
            grace,
            rate,
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moment {
    pub(crate) elapsed: Duration,
    /// The time until the night's end, if the run is a night.
    pub(crate) left: Option<Duration>,
}

/// The result of a trial, as its planner is told it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Observation {
    pub(crate) record: TrialRecord,
    /// Whether the solver was run, and so the task could be read.
    pub(crate) has_run: bool,
    /// Set if it failed for a transient cause.
    pub(crate) unavailable: Option<Unavailable>,
    /// The longest time that the judge took on one answer.
    pub(crate) judging: Option<Duration>,
}

impl Observation {
    pub(super) fn has_answer(&self) -> bool {
        self.record.start.is_some() || self.record.own.is_some()
    }

    /// Whether the task's best can no longer be beaten.
    pub(super) fn finishes_the_task(&self) -> bool {
        matches!(self.record.ending, Ending::Proved | Ending::Skipped)
    }

    pub(super) fn is_fruitless_failure(&self) -> bool {
        self.record.failure.is_some() && self.record.own.is_none()
    }
}

/// What a trial could not reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unavailable {
    /// One task's file.
    Task,
    /// What other trials need too: a program, or the scratch disk.
    Shared,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Next {
    Run(Trial),
    /// There is no trial until one is observed, or until this much time has passed.
    Wait(Option<Duration>),
    /// There will be no more trials. Those in flight are still observed.
    Done,
    /// A fault has lasted too long for the run to go on.
    GiveUp(String),
}

pub(crate) trait Planner: Send {
    /// Called whenever a worker is free.
    fn next(&mut self, now: Moment) -> Next;

    /// Called once for each trial that `next` gave, after its answer is saved.
    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment);

    /// How many trials it will give besides first answers, if it knows before the first.
    fn planned_trials(&self) -> Option<usize> {
        None
    }

    /// How many more it can give before it needs their results, if it knows.
    fn trials_ahead(&self) -> Option<usize> {
        None
    }

    /// Whether its next trial will be compared with the last, so that both need the same machine.
    fn is_next_paired(&self) -> bool {
        false
    }

    /// Whether the trials in flight are of no more use, and should be stopped.
    fn is_over(&self) -> bool {
        false
    }
}

impl<P: Planner + ?Sized> Planner for &mut P {
    fn next(&mut self, now: Moment) -> Next {
        (**self).next(now)
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        (**self).observe(trial, seen, now);
    }

    fn planned_trials(&self) -> Option<usize> {
        (**self).planned_trials()
    }

    fn trials_ahead(&self) -> Option<usize> {
        (**self).trials_ahead()
    }

    fn is_next_paired(&self) -> bool {
        (**self).is_next_paired()
    }

    fn is_over(&self) -> bool {
        (**self).is_over()
    }
}
