//! What one side, such as a run, a folder of answers or a table, earned on one task.
//!
//! A run is scored by its own result, so a better kept answer cannot hide a regression. The
//! exception is a built-in search that continues from the kept answer.

use std::collections::BTreeMap;
use std::time::Duration;

use super::amount::{Amount, mean};
use super::baseline::Seeds;
use crate::solve::{Measure, Score};
use crate::store::{Ending, RunStart, Sample, TrialRecord, Verdict};
use crate::tasks::number_in;

/// Time limits within this factor count as equal.
const EQUAL_TIME: f64 = 1.05;

/// How a side's attempt at a task ended.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Attempt {
    /// At least one seed has a score.
    Scored,
    /// There is no answer. A run gives the reason.
    Missing(Option<String>),
    Invalid(String),
    /// The run skipped the task, as it was already proved.
    Skipped,
    /// The run did not try the task as it is now. It has a reason if the run has a record of it.
    Untried(Option<String>),
}

#[derive(Debug, Clone)]
pub(crate) struct SideResult {
    pub(crate) attempt: Attempt,
    /// The run's id, or the label of another side.
    pub(super) source: String,
    /// Never empty.
    pub(crate) seeds: Seeds,
    /// Sorted letters; None if the side does not say.
    pub(crate) purchases: Option<String>,
    /// Known for runs only.
    pub(crate) trials: Option<Trials>,
}

/// What a run was given for a task, and how each seed ended.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Trials {
    pub(crate) samples: Vec<Sample>,
    pub(super) limit: Option<f64>,
    pub(super) work: Option<u64>,
    pub(super) cores: usize,
    /// Whether it ran under `--hosts` or `--slurm`.
    pub(crate) is_remote: bool,
    /// The score of the answer that was kept before, and whether the solver was handed it.
    pub(super) start: Option<Score>,
    pub(super) is_warm: bool,
    /// Whether the scores are the solver's own claims, because the kind has no judge.
    pub(crate) unchecked: bool,
}

impl Trials {
    /// Whether it had this time limit in seconds, and this limit of work.
    pub(super) fn had_budget(&self, limit: Option<f64>, work: Option<u64>) -> bool {
        let had_time = match (self.limit, limit) {
            (Some(one), Some(other)) => one.max(other) <= one.min(other) * EQUAL_TIME,
            (one, other) => one == other,
        };
        had_time && self.work == work
    }
}

impl SideResult {
    pub(crate) fn scored(source: &str, score: Score) -> Self {
        Self { seeds: vec![Some(score)], ..Self::unscored(source, Attempt::Scored) }
    }

    pub(crate) fn unscored(source: &str, attempt: Attempt) -> Self {
        Self { attempt, source: source.into(), seeds: vec![None], purchases: None, trials: None }
    }

    /// What a run found itself, since the kept answer would hide a regression. `record` combines
    /// its trials on the task.
    pub(crate) fn of_run(run: &RunStart, record: &TrialRecord) -> Self {
        let is_built_in = run.solver.is_none() && record.goal.is_none();
        let mut samples = record.samples();
        if samples.is_empty() && is_built_in && !run.fresh {
            samples.extend(search_sample(record));
        }
        let attempt = match &samples[..] {
            _ if record.ending == Ending::Skipped => {
                return Self::unscored(&run.id, Attempt::Skipped);
            }
            [] => {
                let stopped = || "the run was stopped before it had finished this task".into();
                let reason = record.failure.clone().unwrap_or_else(stopped);
                return Self::unscored(&run.id, Attempt::Untried(Some(reason)));
            }
            _ if samples.iter().any(|sample| sample.score.is_some()) => Attempt::Scored,
            [first, ..] => {
                Attempt::Missing(record.failure.clone().or(Some(first.verdict.words().into())))
            }
        };
        Self {
            attempt,
            source: run.id.clone(),
            seeds: samples.iter().map(|sample| sample.score.clone()).collect(),
            purchases: Some(record.purchases.clone()),
            trials: Some(Trials {
                samples,
                limit: record.limit,
                work: run.work,
                cores: run.cores,
                is_remote: record.host.is_some(),
                start: record.start.clone(),
                is_warm: !run.fresh && record.takes_best.unwrap_or(is_built_in),
                unchecked: record.unchecked,
            }),
        }
    }

    /// Only a run can leave a task untried: a folder or table that lacks an answer has failed.
    pub(crate) fn is_tried(&self) -> bool {
        !matches!(self.attempt, Attempt::Skipped | Attempt::Untried(_))
    }

    /// Whether it can be fairly compared with a new trial that starts from nothing and has these
    /// limits.
    pub(crate) fn is_fair_against(&self, limit: Duration, work: Option<u64>) -> bool {
        let limit = Some(limit.as_secs_f64()).filter(|_| work.is_none());
        let is_fair =
            |it: &Trials| it.had_budget(limit, work) && !(it.is_warm && it.start.is_some());
        self.trials.as_ref().is_some_and(is_fair) && self.verdict() != Some(Verdict::Unjudged)
    }

    /// The result as it was `seconds` into each seed's trial. A seed without a score by then has
    /// failed, unless it was given an answer to start from.
    pub(super) fn at(mut self, seconds: f64) -> Self {
        let Some(trials) = &mut self.trials else { return self };
        let start = trials.start.clone().filter(|_| trials.is_warm);
        for sample in &mut trials.samples {
            let Some(last) = sample.score.take() else { continue };
            let is_last = |value: &f64| Some(*value) == last.value();
            let score = match sample.curve.at(seconds) {
                None if sample.curve.is_empty() && sample.seconds <= seconds => Some(last),
                None => start.clone(),
                Some(value) if is_last(&value) => Some(last),
                Some(value) => Some(last.with_value(value)),
            };
            (sample.verdict, sample.seconds) = (
                if score.is_some() { sample.verdict } else { Verdict::OverTime },
                sample.seconds.min(seconds),
            );
            sample.score = score;
        }
        trials.limit = trials.limit.map(|limit| limit.min(seconds));
        self.seeds = trials.samples.iter().map(|sample| sample.score.clone()).collect();
        if self.attempt == Attempt::Scored && self.seeds.iter().all(Option::is_none) {
            self.attempt = Attempt::Missing(Some(format!("no answer after {seconds} s")));
        }
        self
    }

    /// For each seed: its improvements with their times, up to the score that it earned.
    pub(crate) fn curves(&self) -> Vec<Vec<(f64, f64)>> {
        let curve = |Sample { curve, score, seconds, .. }: &Sample| {
            let is_new = |score: &f64| curve.0.last().is_none_or(|(_, last)| last != score);
            let last = score.as_ref().and_then(Score::value).filter(is_new);
            curve.0.iter().copied().chain(last.map(|score| (*seconds, score))).collect()
        };
        self.samples().iter().map(curve).collect()
    }

    /// The numbers that its solver reported as `[DATA]`, each by the mean of the seeds that did.
    pub(crate) fn data(&self) -> BTreeMap<&str, f64> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in self.samples().iter().flat_map(|sample| &sample.data) {
            number_in(value)
                .into_iter()
                .for_each(|it| all.entry(name.as_str()).or_default().push(it));
        }
        all.into_iter().map(|(name, values)| (name, mean(values))).collect()
    }

    /// The mean of the seeds that scored. If their scores are equal or not numeric, it is the first
    /// one.
    pub(crate) fn score(&self) -> Option<Score> {
        let scores = || self.seeds.iter().flatten();
        let first = scores().next()?;
        let amounts: Option<Vec<_>> = scores().map(Amount::of).collect();
        let mean = amounts.filter(|_| scores().any(|score| score != first)).map(Amount::mean);
        let mean = mean.and_then(|mean| Measure::parse(&mean.to_string(), first.goal()));
        Some(mean.map_or_else(|| first.clone(), Score::Measure))
    }

    /// What it adds to a sum: the mean of its seeds, of which a failed one counts as 0.
    pub(super) fn addend(&self) -> Amount {
        let amount = |score: &Option<Score>| score.as_ref().and_then(Amount::of);
        Amount::mean(self.seeds.iter().map(|score| amount(score).unwrap_or_default()))
    }

    /// The seeds that earned nothing.
    pub(crate) fn failed(&self) -> usize {
        self.seeds.iter().filter(|score| score.is_none()).count()
    }

    /// The result of each seed. Empty unless the side is a run that tried the task.
    pub(crate) fn samples(&self) -> &[Sample] {
        self.trials.as_ref().map_or(&[], |trials| &trials.samples)
    }

    /// The worst of its seeds' verdicts.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.samples().iter().map(|sample| sample.verdict).max()
    }

    /// The time of its slowest seed.
    pub(crate) fn seconds(&self) -> f64 {
        self.samples().iter().map(|sample| sample.seconds).fold(0.0, f64::max)
    }

    /// The peak of all its seeds.
    pub(crate) fn memory_mb(&self) -> Option<f64> {
        self.samples().iter().filter_map(|sample| sample.memory_mb).reduce(f64::max)
    }
}

/// A built-in search that may go on from the kept answer records no verdict. Its result is what
/// it found, or else the answer that it could not improve.
fn search_sample(record: &TrialRecord) -> Option<Sample> {
    let has_failed = record.failure.is_some();
    let score = match record.ending {
        Ending::Proved => record.kept.clone(),
        _ => record.own.clone().or(record.start.clone().filter(|_| !has_failed)),
    };
    let verdict = match score {
        Some(_) => Verdict::Accepted,
        None if record.ending == Ending::Limit => Verdict::OverTime,
        None => Verdict::Crashed,
    };
    let sample = Sample {
        verdict,
        score,
        seconds: record.seconds,
        memory_mb: None,
        data: BTreeMap::new(),
        curve: record.curve.clone(),
    };
    (record.is_whole() || has_failed).then_some(sample)
}
