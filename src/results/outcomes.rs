//! The verdicts that a race and a tuning recorded when they ended.
//!
//! Invariant: a verdict that was reached under another `goal` is never given, as it would be
//! backwards.

use crate::base::Error;
use crate::solve::Goal;
use crate::store::{RaceRecord, Run, Tuned, TuningStart, TuningTrial};
use crate::tasks::{Folder, Kinds};

/// How a race ended.
pub(crate) fn race_ending<'a>(run: &'a Run, kinds: &Kinds) -> Option<&'a RaceRecord> {
    run.end.as_ref()?.race.as_ref().filter(|_| !race_had_other_goal(run, kinds))
}

pub(crate) fn race_had_other_goal(run: &Run, kinds: &Kinds) -> bool {
    let has_changed =
        |(name, goal): (&String, &Goal)| kinds.named(name).is_ok_and(|it| it.goal() != Some(*goal));
    run.end.iter().flat_map(|end| &end.goals).any(has_changed)
}

pub(crate) struct TuningOutcome {
    pub(crate) trials: Vec<TuningTrial>,
    /// None until it has finished.
    pub(crate) tuned: Option<Tuned>,
    /// That of its tasks now.
    pub(crate) goal: Goal,
    pub(crate) had_other_goal: bool,
}

impl TuningOutcome {
    pub(crate) fn read(run: &Run, start: &TuningStart, folder: &Folder) -> Result<Self, Error> {
        let log = run.tuning()?;
        let goal_of = |trial: &TuningTrial| {
            let place = folder.tasks.binary_search_by(|file| file.name.cmp(&trial.task)).ok()?;
            folder.tasks[place].kind.goal()
        };
        let goal = log.trials.iter().find_map(goal_of).unwrap_or(start.goal);
        let had_other_goal = goal != start.goal;
        let tuned = log.tuned.filter(|_| !had_other_goal);
        Ok(Self { trials: log.trials, tuned, goal, had_other_goal })
    }

    /// None for a run that is no tuning, or cannot be read.
    pub(crate) fn of(run: &Run, folder: &Folder) -> Option<Self> {
        Self::read(run, run.start.tuning.as_ref()?, folder).ok()
    }
}
