//! A run's result on a task in a small form, so that a whole history of them fits in memory.
//!
//! Invariant: it has the same scores, verdicts, times and conditions as the result that it was made
//! from, and so gives the same shares, totals and warnings.

use std::sync::Arc;

use super::side_result::{Attempt, SideResult, Trials};
use crate::solve::Score;
use crate::store::{Sample, Verdict};

#[derive(Debug, Clone)]
pub(crate) struct BriefResult {
    /// For each seed: its verdict, its score and its seconds.
    seeds: Box<[(Verdict, Option<Score>, f64)]>,
    /// Its purchases, and its trials without their samples. Most of a run's tasks share them.
    conditions: Arc<(Option<String>, Trials)>,
}

impl BriefResult {
    /// None unless a run tried the task. It shares what it can with `neighbour`.
    pub(crate) fn of(result: SideResult, neighbour: Option<&Self>) -> Option<Self> {
        let is_tried = result.is_tried();
        let mut trials = result.trials.filter(|it| is_tried && !it.samples.is_empty())?;
        let samples = std::mem::take(&mut trials.samples).into_iter();
        trials.start.take_if(|_| !trials.is_warm);
        let conditions = (result.purchases, trials);
        let shared = neighbour.map(|it| &it.conditions).filter(|it| ***it == conditions);
        Some(Self {
            seeds: samples.map(|it| (it.verdict, it.score, it.seconds)).collect(),
            conditions: shared.cloned().unwrap_or_else(|| conditions.into()),
        })
    }

    /// As a result of the run with this id. It has no reasons, data or curves.
    pub(crate) fn expand(&self, run: &str) -> SideResult {
        let sample = |(verdict, score, seconds): &(Verdict, Option<Score>, f64)| Sample {
            verdict: *verdict,
            score: score.clone(),
            seconds: *seconds,
            memory_mb: None,
            data: Default::default(),
            curve: Default::default(),
        };
        let (purchases, trials) = (*self.conditions).clone();
        let has_score = self.seeds.iter().any(|(_, score, _)| score.is_some());
        SideResult {
            attempt: if has_score { Attempt::Scored } else { Attempt::Missing(None) },
            source: run.into(),
            seeds: self.seeds.iter().map(|(_, score, _)| score.clone()).collect(),
            purchases,
            trials: Some(Trials { samples: self.seeds.iter().map(sample).collect(), ..trials }),
        }
    }
}
