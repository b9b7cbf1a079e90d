//! How a tuning's lines are made from attempts, and read back.

use super::record::{Ending, Line, TrialRecord};
use super::sample::Verdict;
use super::tuning::{Tuned, TuningTrial};
use crate::solve::Score;
use crate::tune::Role;

impl TuningTrial {
    /// None for a trial that was stopped before the solver could be judged.
    pub(crate) fn of(attempt: &TrialRecord, role: Role, round: u64, at: f64) -> Option<Self> {
        let is_cut_short = attempt.ending == Ending::Cancelled
            || (attempt.verdict == Some(Verdict::Unjudged) && attempt.failure.is_none());
        let score = attempt.samples().pop().and_then(|sample| sample.score);
        (!is_cut_short).then(|| Self {
            task: attempt.task.clone(),
            role,
            round,
            params: attempt.params.clone(),
            score: score.as_ref().and_then(Score::value),
            verdict: attempt.verdict,
            at,
        })
    }
}

/// All that a tuning's journal holds after its first line.
#[derive(Debug, Default)]
pub(crate) struct TuningLog {
    pub(crate) trials: Vec<TuningTrial>,
    pub(crate) tuned: Option<Tuned>,
    /// The time that it has used, up to its last trial.
    pub(crate) seconds: f64,
    /// That part of it which was used before it last carried on.
    earlier_seconds: f64,
}

impl TuningLog {
    pub(super) fn add(&mut self, line: Line) {
        match line {
            Line::Trial(trial) => {
                self.seconds = self.seconds.max(self.earlier_seconds + trial.at);
                self.trials.push(*trial);
            }
            Line::Resumed(_) => self.earlier_seconds = self.seconds,
            Line::Tuned(tuned) => self.tuned = Some(*tuned),
            Line::Run(_) | Line::Attempt(_) | Line::End(_) => {}
        }
    }
}
