//! What is recorded of one solver's trials on a task: their totals, and how fast it has gained lately.

use serde::{Deserialize, Serialize};

use super::trial::TrialRecord;

/// The factor by which earlier gains, and the time that they took, are discounted at each new gain.
const DISCOUNT: f64 = 0.7;
/// After this many times the usual wait without a gain, no further gains are expected.
const LONGEST_WAIT: f64 = 8.0;

/// An estimate of the points that a further second would gain.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GainRate {
    /// Discounted sums, up to the latest gain.
    points: f64,
    gains: f64,
    seconds: f64,
    /// The seconds since then.
    waited: f64,
}

impl GainRate {
    pub(crate) fn add(&mut self, points: f64, seconds: f64) {
        self.waited += seconds;
        if points > 0.0 {
            // Gains from before a long wait say little of those to come.
            let discount = DISCOUNT * self.decay(self.waited - seconds).sqrt().max(0.1);
            *self = Self {
                points: self.points * discount + points,
                gains: self.gains * discount + 1.0,
                seconds: self.seconds * discount + self.waited,
                waited: 0.0,
            };
        }
    }

    /// Adds to the latest gain.
    pub(crate) fn raise(&mut self, points: f64) {
        self.points += points;
    }

    /// The same rate, as if the latest gain had just happened.
    pub(crate) fn restarted(self) -> Self {
        Self { waited: 0.0, ..self }
    }

    pub(crate) fn per_second(&self) -> f64 {
        if self.seconds > 0.0 { self.points / self.seconds * self.decay(self.waited) } else { 0.0 }
    }

    /// 0 without a gain.
    pub(crate) fn seconds_per_gain(&self) -> f64 {
        self.seconds / self.gains.max(1.0)
    }

    /// The factor by which the rate has fallen after a wait. It is relative to the usual wait, so a
    /// solver that gains on every trial is soon dropped once it stops, and one that gains rarely is
    /// given time. A rate that rests on several gains falls more slowly than one that rests on one.
    fn decay(&self, waited: f64) -> f64 {
        let waits = waited / self.seconds_per_gain();
        if waits < LONGEST_WAIT { (1.0 + waits / (1.0 + self.gains)).powi(-2) } else { 0.0 }
    }
}

/// What a solver has gained for its time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SolverTotals {
    pub(crate) trials: u64,
    pub(crate) failed: u64,
    pub(crate) seconds: f64,
    /// The trials that gave a new best, and the points that those gained.
    pub(crate) gains: u64,
    pub(crate) points: f64,
}

impl SolverTotals {
    /// `record` stands for one trial, or for several that gained nothing.
    pub(crate) fn of(record: &TrialRecord) -> Self {
        Self {
            trials: record.trials,
            failed: record.failed,
            seconds: record.seconds,
            gains: u64::from(record.gained().is_some()),
            points: record.points,
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.trials += other.trials;
        self.failed += other.failed;
        self.seconds += other.seconds;
        self.gains += other.gains;
        self.points += other.points;
    }
}

/// One solver on one version of a task, over all runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SolverHistory {
    #[serde(flatten)]
    pub(crate) totals: SolverTotals,
    pub(crate) rate: GainRate,
}

impl SolverHistory {
    pub(crate) fn add(&mut self, record: &TrialRecord) {
        self.totals.add(SolverTotals::of(record));
        record
            .gain_in_points()
            .into_iter()
            .for_each(|points| self.rate.add(points, record.seconds));
    }
}
