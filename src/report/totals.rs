//! How good a run was by its own results, added up by the contest's formula.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::Serialize;

use super::compare::relative_scores;
use crate::solve::{Formula, Goal, Ranking, Score};
use crate::store::{Run, Sample, TrialRecord, Verdict};

/// A rank is among this many of the latest runs.
pub(super) const MOST_RIVALS: usize = 20;

/// A task by its name and its digest: scores of different versions do not compare.
type Key = (String, String);

fn key(total: &TrialRecord) -> Key {
    (total.task.clone(), total.digest.clone())
}

/// What a run's scores are measured against: the kept answers, and the latest runs.
#[derive(Default)]
pub(crate) struct Field {
    kept: HashMap<Key, Score>,
    /// Each run's id, and its mean [`merit`] on each task.
    rivals: VecDeque<(String, HashMap<Key, f64>)>,
}

impl Field {
    /// Of these runs, oldest first. One that cannot be read is left out.
    pub(crate) fn of(runs: &[Run]) -> Self {
        let mut field = Self::default();
        for run in runs {
            field.enter(&run.start.id, run.results().unwrap_or_default().tasks.values());
        }
        field
    }

    /// Of only as many of the last `runs` as a rank is among.
    pub(crate) fn of_latest(runs: &[Run]) -> Self {
        Self::of(&runs[runs.len().saturating_sub(MOST_RIVALS)..])
    }

    /// Adds a later run, with its total for each task.
    pub(crate) fn enter<'a>(&mut self, id: &str, totals: impl Iterator<Item = &'a TrialRecord>) {
        let mut merits = HashMap::new();
        for total in totals {
            self.kept.extend(total.kept.clone().map(|kept| (key(total), kept)));
            let samples = samples_of(total);
            merits.extend(mean(&samples, |it| merit(it.score.as_ref())).map(|it| (key(total), it)));
        }
        if !merits.is_empty() {
            self.rivals.retain(|(other, _)| other != id);
            self.rivals.push_back((id.into(), merits));
            self.rivals.drain(..self.rivals.len().saturating_sub(MOST_RIVALS));
        }
    }

    /// A score's share of the best one for the task of `total`; 0 for none.
    pub(crate) fn share(&self, total: &TrialRecord, score: Option<&Score>) -> f64 {
        relative_scores(score, self.kept.get(&key(total)))[0]
    }

    fn place(&self, id: &str, total: &TrialRecord, score: Option<&Score>) -> f64 {
        place_among(&self.merits(&key(total), |other| other != id), score)
    }

    /// The kept score, when a run last tried this version of a task.
    pub(crate) fn kept(&self, key: &Key) -> Option<&Score> {
        self.kept.get(key)
    }

    /// Takes `kept` as the best score for the task of `total`, whatever the runs have seen.
    pub(crate) fn keep(&mut self, total: &TrialRecord, kept: Score) {
        self.kept.insert(key(total), kept);
    }

    /// The [`merit`] on a task of each latest run whose id `is_rival`.
    pub(super) fn merits(&self, key: &Key, is_rival: impl Fn(&str) -> bool) -> Vec<f64> {
        let rivals = self.rivals.iter().filter(|(id, _)| is_rival(id));
        rivals.filter_map(|(_, merits)| merits.get(key).copied()).collect()
    }
}

/// 1 for the first place, less for each rival's [`merit`] that is ahead and half as much for a
/// tie; 0 for no score.
pub(super) fn place_among(rivals: &[f64], score: Option<&Score>) -> f64 {
    let own = merit(score);
    let behind = rivals.iter().map(|other| match other.total_cmp(&own) {
        Ordering::Greater => 1.0,
        Ordering::Equal => 0.5,
        Ordering::Less => 0.0,
    });
    score.map_or(0.0, |_| 1.0 - behind.sum::<f64>() / (rivals.len() + 1) as f64)
}

/// Higher is better.
pub(crate) fn merit(score: Option<&Score>) -> f64 {
    score.map_or(f64::NEG_INFINITY, |score| match score.goal() {
        Goal::Max => score.value().unwrap_or(0.0),
        Goal::Min => -score.value().unwrap_or(0.0),
    })
}

/// None for trials with parameters of their own, which say nothing of the run as a whole.
fn samples_of(total: &TrialRecord) -> Vec<Sample> {
    if total.params.is_empty() { total.samples() } else { Vec::new() }
}

fn mean(samples: &[Sample], of: impl Fn(&Sample) -> f64) -> Option<f64> {
    (!samples.is_empty()).then(|| samples.iter().map(of).sum::<f64>() / samples.len() as f64)
}

/// A run's own results on the tasks of one kind that it tried. A task counts by the mean of its
/// seeds, and a seed that failed counts as 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Totals {
    pub(crate) kind: String,
    pub(crate) formula: Formula,
    /// That one of the next three which the formula names.
    pub(crate) total: f64,
    pub(crate) sum: f64,
    /// The mean share of the best score, and the mean place, from 0 to 1.
    pub(crate) relative: f64,
    #[serde(skip)]
    rank: f64,
    pub(crate) tasks: usize,
    /// These count seeds.
    pub(crate) accepted: usize,
    pub(crate) invalid: usize,
    pub(crate) over_time: usize,
    pub(crate) over_memory: usize,
    pub(crate) crashed: usize,
    pub(crate) unjudged: usize,
    /// Those that earned nothing.
    pub(crate) scoreless: usize,
    /// How the seeds did against the answers that were kept before the run, where there were any.
    pub(crate) better: usize,
    pub(crate) equal: usize,
    pub(crate) worse: usize,
    pub(crate) slowest_task: String,
    pub(crate) slowest_seconds: f64,
    pub(crate) most_memory_mb: Option<f64>,
    /// Whether only the solver vouches for the scores.
    pub(crate) unchecked: bool,
    #[serde(skip)]
    is_lower_better: bool,
}

impl Totals {
    /// One for each kind on which the run `id` has results of its own.
    pub(crate) fn of<'a>(
        id: &str,
        totals: impl Iterator<Item = &'a TrialRecord>,
        field: &Field,
        formulas: &BTreeMap<String, Formula>,
    ) -> Vec<Self> {
        let mut kinds: BTreeMap<&str, Self> = BTreeMap::new();
        for total in totals {
            let samples = samples_of(total);
            if !samples.is_empty() {
                kinds.entry(&total.kind).or_default().add(id, total, &samples, field);
            }
        }
        let finish = |(kind, it): (&str, Self)| {
            let formula = formulas.get(kind).copied().unwrap_or_default();
            let [relative, rank] = [it.relative, it.rank].map(|sum| sum / it.tasks as f64);
            let total = match formula {
                Formula::Relative => relative,
                Formula::Sum => it.sum,
                Formula::Rank => rank,
            };
            Self { kind: kind.into(), formula, total, relative, rank, ..it }
        };
        kinds.into_iter().map(finish).collect()
    }

    fn add(&mut self, id: &str, total: &TrialRecord, samples: &[Sample], field: &Field) {
        let mean = |of: &dyn Fn(Option<&Score>) -> f64| {
            mean(samples, |sample| of(sample.score.as_ref())).unwrap_or(0.0)
        };
        self.tasks += 1;
        self.sum += mean(&|score| score.and_then(Score::value).unwrap_or(0.0));
        self.relative += mean(&|score| field.share(total, score));
        self.rank += mean(&|score| field.place(id, total, score));
        self.unchecked |= total.unchecked;
        self.is_lower_better = total.goal != Some(Goal::Max);
        for sample in samples {
            *self.count_of(sample.verdict) += 1;
            self.scoreless += usize::from(sample.score.is_none());
            let beats = |new: &Score, old: &Score| new.against(old) == Ranking::Better;
            match (&sample.score, &total.start) {
                (_, None) => {}
                (Some(own), Some(kept)) if beats(own, kept) => self.better += 1,
                (Some(own), Some(kept)) if !beats(kept, own) => self.equal += 1,
                _ => self.worse += 1,
            }
            if sample.seconds >= self.slowest_seconds {
                (self.slowest_task, self.slowest_seconds) = (total.task.clone(), sample.seconds);
            }
            let peaks = self.most_memory_mb.into_iter().chain(sample.memory_mb);
            self.most_memory_mb = peaks.reduce(f64::max);
        }
    }

    fn count_of(&mut self, verdict: Verdict) -> &mut usize {
        match verdict {
            Verdict::Accepted => &mut self.accepted,
            Verdict::OverTime => &mut self.over_time,
            Verdict::Invalid => &mut self.invalid,
            Verdict::OverMemory => &mut self.over_memory,
            Verdict::Crashed => &mut self.crashed,
            Verdict::Unjudged => &mut self.unjudged,
        }
    }

    /// Orders runs on the same tasks, the best first. A sum of costs would fall with each failure,
    /// so there the fewer failures come first.
    pub(crate) fn against(&self, other: &Self) -> Ordering {
        match self.formula == Formula::Sum && self.is_lower_better {
            true => self.scoreless.cmp(&other.scoreless).then(self.sum.total_cmp(&other.sum)),
            false => other.total.total_cmp(&self.total),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Measure;

    /// A run on tasks named by their place, whose kept costs are all 100.
    fn run(costs: &[Option<u32>]) -> Vec<TrialRecord> {
        let cost = |it: u32| Score::Measure(Measure { number: it.into(), goal: Goal::Min });
        let total = |(task, own): (usize, &Option<u32>)| TrialRecord {
            task: task.to_string(),
            own: own.map(cost),
            kept: Some(cost(100)),
            verdict: Some(if own.is_some() { Verdict::Accepted } else { Verdict::Invalid }),
            ..TrialRecord::default()
        };
        costs.iter().enumerate().map(total).collect()
    }

    fn totals(formula: Formula, runs: &[Vec<TrialRecord>]) -> Vec<Totals> {
        let (mut field, formulas) = (Field::default(), BTreeMap::from([(String::new(), formula)]));
        let named = || runs.iter().enumerate().map(|(id, run)| (id.to_string(), run));
        named().for_each(|(id, run)| field.enter(&id, run.iter()));
        named().flat_map(|(id, run)| Totals::of(&id, run.iter(), &field, &formulas)).collect()
    }

    #[test]
    fn each_formula_gives_its_own_total_and_a_failure_is_never_a_gain() {
        let runs =
            [run(&[Some(100), Some(400)]), run(&[Some(100), None]), run(&[Some(200), Some(100)])];
        for (formula, expected) in [
            (Formula::Relative, [0.625, 0.5, 0.75]),
            (Formula::Sum, [500.0, 100.0, 300.0]),
            (Formula::Rank, [0.75, 5.0 / 12.0, 2.0 / 3.0]),
        ] {
            let totals = totals(formula, &runs);
            for (found, expected) in totals.iter().zip(expected) {
                assert!((found.total - expected).abs() < 1e-12, "{found:?}");
            }
            assert_eq!(totals[0].against(&totals[1]), Ordering::Less, "{formula:?}");
        }
    }
}
