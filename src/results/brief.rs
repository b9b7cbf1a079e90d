//! A run's result on a task in a small form, so that a whole history of them fits in memory.
//!
//! Invariant: it has the same scores, verdicts and times as the result that it was made from, and
//! so gives the same shares and totals.

use super::side_result::{Attempt, SideResult, Trials};
use crate::solve::Score;
use crate::store::{Sample, Verdict};

/// For each seed: its verdict, its score and its seconds.
#[derive(Debug, Clone)]
pub(crate) struct BriefResult(Box<[(Verdict, Option<Score>, f64)]>);

impl BriefResult {
    /// None unless a run tried the task.
    pub(crate) fn of(result: &SideResult) -> Option<Self> {
        let seeds = result.samples().iter().map(|it| (it.verdict, it.score.clone(), it.seconds));
        result.is_tried().then(|| Self(seeds.collect())).filter(|brief| !brief.0.is_empty())
    }

    /// As a result of the run with this id. It has no limits, reasons, data or curves.
    pub(crate) fn expand(&self, run: &str) -> SideResult {
        let sample = |(verdict, score, seconds): &(Verdict, Option<Score>, f64)| Sample {
            verdict: *verdict,
            score: score.clone(),
            seconds: *seconds,
            memory_mb: None,
            data: Default::default(),
            curve: Default::default(),
        };
        let has_score = self.0.iter().any(|(_, score, _)| score.is_some());
        SideResult {
            attempt: if has_score { Attempt::Scored } else { Attempt::Missing(None) },
            source: run.into(),
            seeds: self.0.iter().map(|(_, score, _)| score.clone()).collect(),
            purchases: None,
            trials: Some(Trials {
                samples: self.0.iter().map(sample).collect(),
                ..Trials::default()
            }),
        }
    }
}
