//! The lines of a journal. Fields may be added; readers ignore those that they do not know.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::sample::{Sample, Verdict};
use super::tuning::{Tuned, TuningStart, TuningTrial};
use crate::solve::{Count, Goal, Measure, Ranking, Score};

pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Line {
    Run(Box<RunStart>),
    Attempt(Box<TrialRecord>),
    End(RunEnd),
    /// A tuning's own: a trial, the time at which it was carried on, and its outcome.
    Trial(Box<TuningTrial>),
    Resumed(Timestamp),
    Tuned(Box<Tuned>),
}

impl Line {
    /// None for a line that is torn or unknown.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
        let mut line = serde_json::from_slice(line).ok()?;
        if let Line::Attempt(attempt) = &mut line {
            attempt.apply_goal();
        }
        Some(line)
    }
}

/// The first line: what the run was asked to do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunStart {
    pub(crate) format: u32,
    /// Unique across machines, and the name of the journal's file.
    pub(crate) id: String,
    /// From `--name`.
    pub(crate) name: Option<String>,
    pub(crate) started: Timestamp,
    pub(crate) version: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) seed: u64,
    pub(crate) cores: usize,
    /// The limit per task. None under `--work`, and in a night that sizes its own attempts.
    pub(crate) seconds: Option<f64>,
    pub(crate) work: Option<u64>,
    /// The limit for the whole run.
    pub(crate) night_seconds: Option<f64>,
    pub(crate) strategy: String,
    pub(crate) solver: Option<String>,
    pub(crate) fresh: bool,
    /// `I/N`.
    pub(crate) shard: Option<String>,
    /// Of the task names before they were dealt: shards that differ here do not add up.
    pub(crate) list_digest: String,
    pub(crate) tasks: usize,
    /// The solver's parameters: the defaults, and what `--set` changed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) params: BTreeMap<String, String>,
    /// From `--repeat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repeats: Option<u32>,
    /// A digest of the user's solver: its command's words, and the programs that they name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<String>,
    /// The name of the list of its saved sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sources: Option<String>,
    /// Set for `runner tune`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tuning: Option<TuningStart>,
}

impl RunStart {
    /// Its `--name`, or else its id.
    pub(crate) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }
}

/// The record of a trial. A run may hold several for a task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TrialRecord {
    /// The task's path inside the task folder, with `/` between its parts.
    pub(crate) task: String,
    pub(crate) kind: String,
    /// Of the task and its purchases; empty if it could not be read.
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
    /// The best that the attempt found itself, even if that is worse than `start`.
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
    /// The file that holds an outside solver's standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<String>,
    /// None if it was stopped, or if a built-in search could go on from a kept answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) verdict: Option<Verdict>,
    /// Whether only the solver vouches for the score.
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
    /// Set where each of a task's trials counts for itself, and not only the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) round: Option<u64>,
    /// Whether an outside solver's command has `{best}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) takes_best: Option<bool>,
    /// The trials that count for themselves, once several are added up.
    #[serde(skip)]
    pub(crate) pooled: Vec<Sample>,
    /// Whether one of the attempts that were added up before the last ran its course.
    #[serde(skip)]
    pub(crate) had_a_whole_one: bool,
}

/// Why an attempt ended. Any of these may come with a failure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    /// It was the quick first answer, and the main attempt was still to come.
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

/// The last line. A run without one was killed, or is still going.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunEnd {
    pub(crate) seconds: f64,
    pub(crate) cancelled: bool,
}

impl TrialRecord {
    /// The kept score, if this attempt, and not only another run beside it, beat what was there.
    pub(crate) fn gained(&self) -> Option<&Score> {
        let TrialRecord { start, own, kept, .. } = self;
        let gains =
            |new: &&Score| start.as_ref().is_none_or(|it| new.against(it) == Ranking::Better);
        own.as_ref().filter(gains).and(kept.as_ref().filter(gains))
    }

    /// Whether it is more than a quick answer, or an attempt that was stopped.
    pub(crate) fn is_whole(&self) -> bool {
        self.had_a_whole_one || !matches!(self.ending, Ending::Quick | Ending::Cancelled)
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
        Some(Sample {
            verdict,
            score: self.own.clone().filter(|_| verdict <= Verdict::OverTime),
            seconds: self.solver_seconds.unwrap_or(self.seconds),
            memory_mb: self.memory_mb,
        })
    }

    /// Adds a later attempt on the same task: the first start, the best own score and verdict, the
    /// total time, the solver's greatest use, and the last of all else. A failure stays on record.
    pub(crate) fn followed_by(&mut self, later: TrialRecord) {
        let mut earlier = std::mem::replace(self, later);
        self.had_a_whole_one = earlier.is_whole();
        if self.round.is_some() {
            let first =
                earlier.sample().filter(|_| earlier.round.is_some() && earlier.pooled.is_empty());
            earlier.pooled.extend(first.into_iter().chain(self.sample()));
        }
        self.pooled = earlier.pooled;
        self.verdict = earlier.verdict.into_iter().chain(self.verdict).min();
        let most = |old: Option<f64>, new| old.into_iter().chain(new).reduce(f64::max);
        self.solver_seconds = most(earlier.solver_seconds, self.solver_seconds);
        self.memory_mb = most(earlier.memory_mb, self.memory_mb);
        if self.data.is_empty() {
            self.data = earlier.data;
        }
        self.start = earlier.start;
        self.own = match (earlier.own, self.own.take()) {
            (Some(old), Some(new)) if new.against(&old) == Ranking::Better => Some(new),
            (old, new) => old.or(new),
        };
        self.kept = self.kept.take().or(earlier.kept);
        // What a quick pass leaves of its limit is the main attempt's limit.
        let was_quick = earlier.ending == Ending::Quick;
        let allowed = if was_quick { Some(earlier.seconds) } else { earlier.limit };
        let allowed = allowed.filter(|_| earlier.round.is_none());
        self.limit = self.limit.map(|limit| limit + allowed.unwrap_or(0.0));
        self.seconds += earlier.seconds;
        if self.failure.is_none() && earlier.failure.is_some() {
            (self.failure, self.repeat, self.log) = (earlier.failure, earlier.repeat, earlier.log);
        }
    }

    /// A bare number reads as a cost; the attempt's goal tells if it is a user-defined score.
    pub(super) fn apply_goal(&mut self) {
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

fn score<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Score>, D::Error> {
    Ok(match Value::deserialize(input)? {
        Value::Number(number) => Some(match number.as_u64() {
            Some(cost) => Score::Cost(cost),
            None => Score::Measure(Measure { number, goal: Goal::Min }),
        }),
        Value::String(text) if text == "impossible" => Some(Score::Impossible),
        Value::String(text) => match text.strip_prefix("at least ") {
            Some(bound) => bound.parse().ok().map(Count::AtLeast).map(Score::Count),
            None => text.parse().ok().map(Count::Exact).map(Score::Count),
        },
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sort_of_score_survives_the_journal() {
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
