//! The result of one run on one task, which combines all its trials there.

use crate::results::{Status, Worth};
use crate::solve::Score;
use crate::store::{Ending, TrialRecord};
use crate::tasks::TaskFile;

/// All of a run's trials on one task.
#[derive(Debug, Clone)]
pub(crate) struct TaskResult {
    /// Its index among the monitor's rows, and its run's index among the command's runs.
    pub(crate) index: usize,
    pub(crate) run: usize,
    /// Set if this row is for other purchases than the user's: the index of the task's own row.
    pub(crate) variant_of: Option<usize>,
    pub(crate) total: TrialRecord,
    /// Whether it has had a main trial that was not cut short.
    pub(crate) reached: bool,
    trials: u32,
    had_file: bool,
    /// Set once the task has been read.
    worth: Option<Worth>,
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
            worth: None,
        }
    }

    pub(super) fn with_variant(&self, index: usize) -> Self {
        Self { index, variant_of: Some(self.index), reached: false, trials: 0, ..self.clone() }
    }

    pub(super) fn add(&mut self, trial: TrialRecord, worth: Option<Worth>) {
        self.reached |= !matches!(trial.ending, Ending::Quick | Ending::Cancelled);
        self.worth = worth.or(self.worth.take());
        self.trials += 1;
        if self.trials == 1 { self.total = trial } else { self.total.followed_by(trial) }
    }

    pub(crate) fn status(&self) -> Status {
        match Status::of(&self.total) {
            // The task's main trial may have run with other purchases, and so be in another row.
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
    pub(crate) fn points_gained(&self) -> Option<f64> {
        let worth = self.worth.as_ref().filter(|worth| worth.has_points())?;
        Some(worth.gain(self.total.start.as_ref(), self.gained()?))
    }

    pub(super) fn lacks_an_answer(&self) -> bool {
        self.total.kept.is_none() && (self.trials > 0 || !self.had_file)
    }
}
