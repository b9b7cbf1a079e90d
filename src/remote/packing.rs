//! Decides how many trials go into a job: enough to outweigh its start-up time, and few enough that
//! the planner can still adapt and that all slots end together.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use crate::trial::{Passes, SolverSpec, TrialSpec};

/// A job should last this many times as long as it takes to start, within these bounds in seconds.
const START_UPS_PER_JOB: f64 = 15.0;
const JOB_SECONDS: (f64, f64) = (4.0, 120.0);
/// Neither engine starts jobs much faster, so with very many slots the jobs are longer.
const JOBS_PER_SECOND: f64 = 25.0;
const MOST_TRIALS: usize = 256;
/// The start-up is the least of so many measurements, as the others include waiting for a slot.
const START_UP_SAMPLES: usize = 32;
/// The weight of the latest trial in a solver's usual time.
const SMOOTHING: f64 = 0.2;

/// Trials of one sort are taken to last equally long.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct TrialSort(String, bool);

impl TrialSort {
    pub(super) fn of(spec: &TrialSpec) -> Self {
        match &spec.solver {
            SolverSpec::Strategy { passes, .. } => {
                Self(spec.task.kind.clone(), *passes == Passes::Quick)
            }
            SolverSpec::Program { name, .. } => Self(name.clone(), false),
        }
    }
}

pub(super) struct Pace {
    start_ups: VecDeque<f64>,
    usual: HashMap<TrialSort, f64>,
}

impl Pace {
    pub(super) fn new(start_up: Duration) -> Self {
        Self { start_ups: [start_up.as_secs_f64()].into(), usual: HashMap::new() }
    }

    pub(super) fn note_start_up(&mut self, took: Duration) {
        self.start_ups.push_front(took.as_secs_f64());
        self.start_ups.truncate(START_UP_SAMPLES);
    }

    pub(super) fn note_trial(&mut self, spec: &TrialSpec, took: Duration) {
        let usual = self.usual.entry(TrialSort::of(spec)).or_insert(took.as_secs_f64());
        *usual += SMOOTHING * (took.as_secs_f64() - *usual);
    }

    /// In seconds. Until one of its sort has ended, a trial is taken to use its limit.
    pub(super) fn expected(&self, sort: &TrialSort, limit: Duration) -> f64 {
        self.usual.get(sort).map_or(limit.as_secs_f64(), |usual| usual.min(limit.as_secs_f64()))
    }

    pub(super) fn job_seconds(&self, slots: usize) -> f64 {
        let start_up = self.start_ups.iter().copied().fold(f64::INFINITY, f64::min);
        let hiding = (start_up * START_UPS_PER_JOB).clamp(JOB_SECONDS.0, JOB_SECONDS.1);
        hiding.max(slots as f64 / JOBS_PER_SECOND)
    }

    /// For trials of `seconds` each. `remaining` counts those that are in no job yet, if that is
    /// known, and `left` is of the night.
    pub(super) fn trials_per_job(
        &self,
        seconds: f64,
        slots: usize,
        (remaining, left): (Option<usize>, Option<Duration>),
    ) -> usize {
        let wanted = (self.job_seconds(slots) / seconds).round() as usize;
        let share = remaining.map(|remaining| remaining.div_ceil(slots.max(1)));
        let fitting = left.map(|left| (left.as_secs_f64() / seconds) as usize);
        share.into_iter().chain(fitting).fold(wanted, usize::min).clamp(1, MOST_TRIALS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_hides_its_start_up_and_shrinks_towards_the_end() {
        let mut pace = Pace::new(Duration::from_secs(2));
        let seconds = |count| Some(Duration::from_secs(count));
        assert_eq!(pace.trials_per_job(2.0, 16, (None, None)), 15);
        assert_eq!(pace.trials_per_job(600.0, 16, (None, None)), 1);
        assert_eq!(pace.trials_per_job(0.0, 16, (None, None)), MOST_TRIALS);
        assert_eq!(pace.trials_per_job(2.0, 16, (Some(40), None)), 3);
        assert_eq!(pace.trials_per_job(2.0, 16, (None, seconds(9))), 4);
        pace.note_start_up(Duration::from_millis(400));
        pace.note_start_up(Duration::from_secs(3600));
        assert_eq!(pace.trials_per_job(2.0, 16, (None, None)), 3);
        assert_eq!(pace.trials_per_job(2.0, 2000, (None, None)), 40);
    }
}
