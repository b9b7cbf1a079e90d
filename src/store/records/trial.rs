//! The record of a trial. Readers ignore fields that they do not know.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::curve::Curve;
use super::verdict::{Sample, Verdict};
use crate::base::Digest;
use crate::solve::{Count, Goal, Measure, Ranking, Score};

/// The record of a trial. A run may hold several for a task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TrialRecord {
    /// The task's path inside the task folder, with `/` between its parts.
    pub(crate) task: String,
    pub(crate) kind: String,
    /// The digest of the task and its purchases; empty if the task could not be read.
    pub(crate) digest: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) purchases: String,
    /// Set for user-defined kinds only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) goal: Option<Goal>,
    pub(crate) seed: u64,
    /// The seconds that it was allowed; None under `--work`.
    pub(crate) limit: Option<f64>,
    /// The seconds that it took.
    pub(crate) seconds: f64,
    /// The kept answer's score beforehand.
    #[serde(deserialize_with = "score")]
    pub(crate) start: Option<Score>,
    /// The best that the trial found itself, even if that is worse than `start`.
    #[serde(deserialize_with = "score")]
    pub(crate) own: Option<Score>,
    /// The kept answer's score afterwards.
    #[serde(deserialize_with = "score")]
    pub(crate) kept: Option<Score>,
    pub(crate) ending: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<String>,
    /// The shell command that repeats a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repeat: Option<String>,
    /// The file that holds the standard error of an outside solver that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<String>,
    /// None if it was stopped, or if a built-in search could go on from a kept answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) verdict: Option<Verdict>,
    /// Whether the score is the solver's own claim, because the kind has no judge.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unchecked: bool,
    /// An outside solver's time from start to exit, and its whole tree's peak memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) solver_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory_mb: Option<f64>,
    /// From the solver's `[DATA] key = value` lines.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) data: BTreeMap<String, String>,
    /// The parameters in which it differs from its run.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) params: BTreeMap<String, String>,
    /// The solver's digest, if it is no longer that of its run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<String>,
    /// The round, where each of a task's trials counts separately instead of only the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) round: Option<u64>,
    /// Whether an outside solver's command has `{best}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) takes_best: Option<bool>,
    /// The version of the judge that gave `own`, and the digest of the answer that earned it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) judge: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) answer: Option<Digest>,
    /// The solver's name, if its kind has named ones. Such a record also counts the trials that it
    /// stands for, and those of them that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) solver: Option<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) trials: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) failed: u64,
    /// The machine that ran it, unless that was this one without `--hosts` or `--slurm`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) host: Option<String>,
    /// What its new bests gained: see `results::Worth`.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) points: f64,
    /// Empty unless it had a score before its last.
    #[serde(skip_serializing_if = "Curve::is_empty")]
    pub(crate) curve: Curve,
    /// Set by the migration: format 1 let a trial that was over time earn its score.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) late_score_counts: bool,
    /// When records are combined, the results of the trials that count separately.
    #[serde(skip)]
    pub(crate) pooled: Vec<Sample>,
    /// When records are combined, whether any trial before the last was complete: see `is_whole`.
    #[serde(skip)]
    pub(crate) had_complete_trial: bool,
}

/// Why a trial ended. Any of these may come with a failure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    /// It was the quick first answer, and the main trial was still to come.
    Quick,
    /// The kept answer is optimal.
    Proved,
    /// An earlier run had proved the kept answer, so nothing was tried.
    Skipped,
    /// Its time or work ran out.
    Limit,
    /// The run was stopped.
    Cancelled,
    /// The solver had nothing more to try.
    #[default]
    #[serde(other)]
    Finished,
}

impl TrialRecord {
    /// The new kept score, if this trial improved it. A gain by a concurrent run does not count.
    pub(crate) fn gained(&self) -> Option<&Score> {
        let TrialRecord { start, own, kept, .. } = self;
        let gains =
            |new: &&Score| start.as_ref().is_none_or(|it| new.against(it) == Ranking::Better);
        own.as_ref().filter(gains).and(kept.as_ref().filter(gains))
    }

    /// The points by which it improved the kept answer, as evidence of further gains. None if there
    /// was no answer to improve, or if it was stopped early.
    pub(crate) fn gain_in_points(&self) -> Option<f64> {
        // A gain that rounds to 0 of the contest's points still counts as a gain.
        let points = if self.gained().is_some() { self.points.max(1e-9) } else { self.points };
        (self.start.is_some() && (self.is_whole() || points > 0.0)).then_some(points)
    }

    /// Its curve and its final score, with every time shifted by `later` seconds.
    fn points_in_time(&self, later: f64) -> impl Iterator<Item = (f64, f64)> {
        let end = self.solver_seconds.unwrap_or(self.seconds);
        let own = self.own.as_ref().and_then(Score::value);
        let last = own.filter(|own| self.curve.0.last().is_none_or(|(_, last)| last != own));
        self.curve
            .0
            .iter()
            .copied()
            .chain(last.map(|own| (end, own)))
            .map(move |(time, score)| (time + later, score))
    }

    /// Whether it is a complete trial: neither a quick first answer, nor stopped early.
    pub(crate) fn is_whole(&self) -> bool {
        self.had_complete_trial || !matches!(self.ending, Ending::Quick | Ending::Cancelled)
    }

    /// Its own results: one for each seed under `--repeat`, and otherwise at most one.
    pub(crate) fn samples(&self) -> Vec<Sample> {
        if self.pooled.is_empty() {
            self.sample().into_iter().collect()
        } else {
            self.pooled.clone()
        }
    }

    fn sample(&self) -> Option<Sample> {
        let verdict = self.verdict?;
        let earns = verdict == Verdict::Accepted || self.late_score_counts;
        Some(Sample {
            verdict,
            score: self.own.clone().filter(|_| earns),
            seconds: self.solver_seconds.unwrap_or(self.seconds),
            memory_mb: self.memory_mb,
            data: self.data.clone(),
            curve: self.curve.clone(),
        })
    }

    /// Combines this record with a later trial on the same task. It keeps the first start, the best
    /// own score and verdict, the total time, the solver's peak usage and any failure. Other fields
    /// take the later value.
    pub(crate) fn followed_by(&mut self, later: TrialRecord) {
        let mut earlier = std::mem::replace(self, later);
        self.had_complete_trial = earlier.is_whole();
        let points = earlier.points_in_time(0.0).chain(self.points_in_time(earlier.seconds));
        let curve =
            self.round.is_none().then(|| Curve::new(points, self.goal.unwrap_or(Goal::Min)));
        if self.round.is_some() {
            let first =
                earlier.sample().filter(|_| earlier.round.is_some() && earlier.pooled.is_empty());
            earlier.pooled.extend(first.into_iter().chain(self.sample()));
        }
        self.pooled = earlier.pooled;
        self.curve = curve.unwrap_or_default();
        (self.trials, self.failed) = (self.trials + earlier.trials, self.failed + earlier.failed);
        self.points += earlier.points;
        self.verdict = earlier.verdict.into_iter().chain(self.verdict).min();
        let most = |old: Option<f64>, new| old.into_iter().chain(new).reduce(f64::max);
        self.solver_seconds = most(earlier.solver_seconds, self.solver_seconds);
        self.memory_mb = most(earlier.memory_mb, self.memory_mb);
        if self.data.is_empty() {
            self.data = earlier.data;
        }
        // Trials of one task may overlap, and then need not end in the order of their gains.
        let beats = |one: &Option<Score>, other: &Option<Score>| {
            let is_better =
                |one: &Score| other.as_ref().is_none_or(|it| one.against(it) == Ranking::Better);
            self.digest == earlier.digest && one.as_ref().is_some_and(is_better)
        };
        let is_start_older = self.gained().is_some() && beats(&earlier.start, &self.start);
        if self.kept == self.start && beats(&earlier.kept, &self.kept) {
            self.kept = None;
        }
        if !is_start_older {
            self.start = earlier.start;
        }
        if !self.is_better_than(earlier.own.as_ref()) && earlier.own.is_some() {
            (self.own, self.answer, self.judge) = (earlier.own, earlier.answer, earlier.judge);
            (self.solver, self.late_score_counts) = (earlier.solver, earlier.late_score_counts);
            self.host = earlier.host;
        }
        self.kept = self.kept.take().or(earlier.kept);
        // The main trial's limit is what the quick first answer left of the task's limit.
        let was_quick = earlier.ending == Ending::Quick;
        let allowed = if was_quick { Some(earlier.seconds) } else { earlier.limit };
        let allowed = allowed.filter(|_| earlier.round.is_none());
        self.limit = self.limit.map(|limit| limit + allowed.unwrap_or(0.0));
        self.seconds += earlier.seconds;
        if self.failure.is_none() && earlier.failure.is_some() {
            (self.failure, self.repeat, self.log) = (earlier.failure, earlier.repeat, earlier.log);
        }
    }

    /// Whether it has a score of its own that beats `other`.
    pub(crate) fn is_better_than(&self, other: Option<&Score>) -> bool {
        let beats = |own: &Score| other.is_none_or(|it| own.against(it) == Ranking::Better);
        self.own.as_ref().is_some_and(beats)
    }

    /// A bare number reads as a cost; the trial's goal tells if it is a user-defined score.
    pub(in crate::store) fn apply_goal(&mut self) {
        let Some(goal) = self.goal else { return };
        for score in [&mut self.start, &mut self.own, &mut self.kept].into_iter().flatten() {
            match score {
                Score::Cost(whole) => {
                    *score = Score::Measure(Measure { number: (*whole).into(), goal });
                }
                Score::Measure(measure) => measure.goal = goal,
                Score::Count(_) | Score::Impossible => {}
            }
        }
    }
}

fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

fn score<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Score>, D::Error> {
    Ok(score_from_json(Value::deserialize(input)?, None))
}

/// Reads a score as [`Score`] serialises it. `goal` is that of a user-defined kind.
pub(in crate::store) fn score_from_json(value: Value, goal: Option<Goal>) -> Option<Score> {
    match (value, goal) {
        (Value::Number(number), None) if number.is_u64() => number.as_u64().map(Score::Cost),
        (Value::Number(number), goal) => {
            Some(Score::Measure(Measure { number, goal: goal.unwrap_or(Goal::Min) }))
        }
        (Value::String(text), Some(goal)) => Measure::parse(&text, goal).map(Score::Measure),
        (Value::String(text), None) if text == "impossible" => Some(Score::Impossible),
        (Value::String(text), None) => match text.strip_prefix("at least ") {
            Some(bound) => bound.parse().ok().map(Count::AtLeast).map(Score::Count),
            None => text.parse().ok().map(Count::Exact).map(Score::Count),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_survives_an_overlapping_trial_whichever_ends_first() {
        let trial = |[start, own, kept]: [Option<u64>; 3]| {
            let [start, own, kept] = [start, own, kept].map(|cost| cost.map(Score::Cost));
            TrialRecord { start, own, kept, ..TrialRecord::default() }
        };
        let gain = trial([Some(9), Some(5), Some(5)]);
        let (older, newer) = (trial([Some(9), None, Some(9)]), trial([Some(5), None, Some(5)]));
        for (mut total, later) in [(gain.clone(), older), (newer, gain)] {
            total.followed_by(later);
            assert_eq!(total.gained(), Some(&Score::Cost(5)));
        }
    }

    #[test]
    fn every_sort_of_score_survives_its_record() {
        let measure = |text| Score::Measure(Measure::parse(text, Goal::Max).unwrap());
        let huge = || "1".repeat(50).parse().unwrap();
        for (score, goal) in [
            (Score::Cost(7), None),
            (Score::Impossible, None),
            (Score::Count(Count::Exact(huge())), None),
            (Score::Count(Count::AtLeast(huge())), None),
            (measure("9007199254740993"), Some(Goal::Max)),
            (measure("-2.5"), Some(Goal::Max)),
            (measure("10362.810163757771"), Some(Goal::Max)),
        ] {
            let written = TrialRecord { own: Some(score), goal, ..TrialRecord::default() };
            let line = serde_json::to_string(&written).unwrap();
            let mut read: TrialRecord = serde_json::from_str(&line).unwrap();
            read.apply_goal();
            assert_eq!(read, written, "{line}");
        }
    }
}
