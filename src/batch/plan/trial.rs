//! What planners and the executor say to each other.

use std::sync::Arc;
use std::time::Duration;

use crate::solve::{Forecast, Item};
use crate::store::{TrialRecord, Turn};
use crate::tasks::{Parameters, Stakes};
use crate::tune::Role;

/// One go of one solver at one task.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Trial {
    /// Its place among the run's tasks.
    pub(crate) task: usize,
    pub(crate) variant: Variant,
    pub(crate) stage: Stage,
    /// Added to the run's seed.
    pub(crate) round: u64,
    pub(crate) limit: Duration,
    /// In place of the run's `--work`.
    pub(crate) work: Option<u64>,
    /// Whether it is a short trial from nothing, to see what its variant is worth.
    pub(crate) is_a_probe: bool,
    /// Whether later trials of the task may go on from its answer, even under `--fresh`.
    pub(crate) is_followed: bool,
    /// Whether it counts for itself, as one of several seeds, and not only if it is the best.
    pub(crate) is_a_sample: bool,
    /// Its part in a tuning, if it has one.
    pub(crate) role: Option<Role>,
    /// Whether the limit is all that the night has left, so that running out is no failure.
    pub(crate) ends_the_night: bool,
    /// How often it has met a fault that may pass, and whether the next such fault is final.
    pub(crate) retries: u32,
    pub(crate) is_last_try: bool,
}

impl Trial {
    pub(crate) fn new(task: usize, stage: Stage, limit: Duration) -> Self {
        Self {
            task,
            variant: Variant::default(),
            stage,
            round: 0,
            limit,
            work: None,
            is_a_probe: false,
            is_followed: false,
            is_a_sample: false,
            role: None,
            ends_the_night: false,
            retries: 0,
            is_last_try: true,
        }
    }
}

/// What a trial changes of the task or of the solver.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Variant {
    /// Sorted letters, in place of the user's own purchases.
    pub(crate) purchases: Option<String>,
    pub(crate) parameters: Parameters,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Looks at the task, and gives it a quick answer if it has none and the solver can.
    Quick,
    Main,
}

/// How a task's solver uses time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    /// It ends by itself, and another go in the same time would do the same.
    Exact,
    /// It uses all its time, and does better with more.
    Anytime,
    /// The user's program.
    Program,
}

/// What is known of a task before it is read.
#[derive(Debug, Clone)]
pub(crate) struct Profile {
    pub(crate) manner: Manner,
    pub(crate) has_quick_pass: bool,
    /// Of each trial, if a flag or a key states one.
    pub(crate) limit: Option<Duration>,
    /// Whether there is a file in its slot.
    pub(crate) has_file: bool,
    /// Whether the run's purse may buy something for it.
    pub(crate) is_for_sale: bool,
    pub(crate) turn: Turn,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moment {
    pub(crate) elapsed: Duration,
    /// Of the night, if it is one.
    pub(crate) left: Option<Duration>,
}

/// What came of a trial.
#[derive(Debug, Clone, Default)]
pub(crate) struct Observation {
    pub(crate) record: TrialRecord,
    /// Whether the solver was run, and so the task could be read.
    pub(crate) has_run: bool,
    /// Set if it failed for a cause that may pass.
    pub(crate) away: Option<Away>,
    /// Of the task's bounding box.
    pub(crate) area: Option<f64>,
    /// The longest that a verdict took.
    pub(crate) judging: Option<Duration>,
    /// From the first look at a task that is for sale.
    pub(crate) market: Option<Market>,
}

/// What can be bought for a task, and what is kept for it.
#[derive(Debug, Clone)]
pub(crate) struct Market {
    pub(crate) items: &'static [Item],
    pub(crate) forecast: Arc<dyn Forecast>,
    pub(crate) stakes: Stakes,
    /// Purchases, each with the time of its answer.
    pub(crate) kept: Vec<(String, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Away {
    /// One task's file.
    Task,
    /// What other trials need too: a program, or the scratch disk.
    Shared,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Next {
    Run(Trial),
    /// Nothing until a trial is observed, or until this much time has passed.
    Wait(Option<Duration>),
    /// Nothing ever again, once the trials that are out are in.
    Done,
    /// A fault has lasted too long for the run to go on.
    GiveUp(String),
}

pub(crate) trait Planner {
    /// Is asked whenever a worker is free.
    fn next(&mut self, now: Moment) -> Next;

    /// Hears once of each trial that `next` gave, after its answer is saved.
    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment);

    /// How many main trials it will give, if it knows before the first.
    fn planned_trials(&self) -> Option<usize> {
        None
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
}
