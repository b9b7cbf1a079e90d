//! What a run has done for one task.

use crate::results::Status;
use crate::solve::Score;
use crate::store::{Ending, TrialRecord};
use crate::tasks::{TaskFile, contest_points};

/// All of a run's trials on one task.
#[derive(Debug, Clone)]
pub(crate) struct TaskResult {
    /// Its place among the monitor's rows, and its run's among the command's runs.
    pub(crate) index: usize,
    pub(crate) run: usize,
    /// Set if it is the task of that row with another variant than the user's.
    pub(crate) variant_of: Option<usize>,
    pub(crate) total: TrialRecord,
    /// Whether it has had a main trial that was not cut short.
    pub(crate) reached: bool,
    trials: u32,
    had_file: bool,
    /// What the best entry earns on this task in the contest, if it is part of one.
    weight: Option<f64>,
    /// Whether its kind has the key `points`.
    has_points: bool,
}

impl TaskResult {
    pub(super) fn untouched(index: usize, run: usize, file: &TaskFile) -> Self {
        let (task, kind) = (file.name.clone(), file.kind.name().into());
        let total = TrialRecord { task, kind, ending: Ending::Cancelled, ..TrialRecord::default() };
        let had_file = file.slot.path().exists();
        Self {
            index,
            run,
            variant_of: None,
            total,
            reached: false,
            trials: 0,
            had_file,
            weight: None,
            has_points: file.kind.settings().points.is_some(),
        }
    }

    pub(super) fn with_variant(&self, index: usize) -> Self {
        Self { index, variant_of: Some(self.index), reached: false, trials: 0, ..self.clone() }
    }

    pub(super) fn add(&mut self, trial: TrialRecord, weight: Option<f64>) {
        self.reached |= !matches!(trial.ending, Ending::Quick | Ending::Cancelled);
        self.weight = weight.or(self.weight);
        self.trials += 1;
        if self.trials == 1 { self.total = trial } else { self.total.followed_by(trial) }
    }

    pub(crate) fn status(&self) -> Status {
        match Status::of(&self.total) {
            // Its turn may have gone to a trial with other purchases.
            Status::NotReached if self.reached => Status::Unchanged,
            status => status,
        }
    }

    pub(crate) fn gained(&self) -> Option<&Score> {
        self.total.gained()
    }

    pub(crate) fn relative_gain(&self) -> Option<f64> {
        self.gained()?.gain_over(self.total.start.as_ref()?)
    }

    /// The contest's points that the old answer would lose to the new one; all, if there was none.
    pub(crate) fn points_gained(&self) -> Option<u64> {
        if self.has_points {
            return self.gained().map(|_| self.total.points.round() as u64);
        }
        let (weight, new) = (self.weight?, self.gained()?.value()?);
        let old = self.total.start.as_ref().and_then(Score::value);
        let points = |time| contest_points(weight, new, time);
        Some(points(new) - old.map_or(0, points))
    }

    pub(super) fn lacks_an_answer(&self) -> bool {
        self.total.kept.is_none() && (self.trials > 0 || !self.had_file)
    }
}
