//! A task's baseline: the known scores that a new score is measured against. It gives a score's
//! share of the best, and its rank among the latest runs.
//!
//! Invariant: a better score always has a greater share, and a failure has 0.

use std::cmp::Ordering;
use std::sync::Arc;

use super::amount::mean;
use super::formula::Points;
use crate::solve::{Goal, Score};

/// One run's scores on a task, one for each seed. None is a failure.
pub(super) type Seeds = Vec<Option<Score>>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Baseline {
    best: Option<Score>,
    /// Whether some known score is worse than 0: a cost above it, or a gain below it.
    has_worse_than_zero: bool,
    /// The runs that a score is ranked against, each with its id. Clones share them.
    rivals: Arc<Vec<(String, Seeds)>>,
    pub(super) points: Option<Arc<Points>>,
}

impl Baseline {
    /// A baseline that knows only these scores.
    pub(super) fn of<'a>(scores: impl IntoIterator<Item = &'a Score>) -> Self {
        let mut baseline = Self::default();
        scores.into_iter().for_each(|score| baseline.add_score(score));
        baseline
    }

    pub(super) fn add_score(&mut self, score: &Score) {
        self.has_worse_than_zero |= score.merit().is_some_and(|merit| merit < 0.0);
        if self.best.as_ref().is_none_or(|best| score.order(best).is_gt()) {
            self.best = Some(score.clone());
        }
    }

    /// Adds a run to those that scores are ranked against, unless it is already there.
    pub(super) fn add_rival(&mut self, id: &str, seeds: &Seeds) {
        if self.rivals.iter().all(|(known, _)| known != id) {
            Arc::make_mut(&mut self.rivals).push((id.into(), seeds.clone()));
        }
    }

    pub(crate) fn best(&self) -> Option<&Score> {
        self.best.as_ref()
    }

    /// What the key `points` makes of a score, or 0 for a failure.
    pub(crate) fn points_for(&self, score: Option<&Score>) -> f64 {
        let with = |(points, score): (&Arc<Points>, &Score)| {
            points.value(
                score,
                self.best.as_ref().filter(|it| it.order(score).is_gt()).unwrap_or(score),
            )
        };
        self.points.as_ref().zip(score).map_or(0.0, with)
    }

    /// The same baseline without the runs that scores are ranked against.
    pub(super) fn without_rivals(self) -> Self {
        Self { rivals: Arc::default(), ..self }
    }

    /// Whether the 0 that a failure adds to a sum could be better than a score.
    pub(super) fn failure_could_improve_sum(&self) -> bool {
        self.has_worse_than_zero || self.best.as_ref().is_some_and(|best| best.goal() == Goal::Min)
    }

    /// A score's share of the best: 1 for the best, less for each worse score, and 0 for a failure.
    ///
    /// Where no known score is worse than 0, it is `score / best`. Elsewhere it is
    /// `|best| / (|best| + gap)`, which for costs is `best / score`. A best of 0 has no size to
    /// measure the gap by, so 1 stands in for it.
    pub(crate) fn share(&self, score: Option<&Score>) -> f64 {
        let Some(score) = score else { return 0.0 };
        let Some(best) = self.best.as_ref().filter(|best| best.order(score).is_gt()) else {
            return 1.0;
        };
        let share = match (score.merit(), best.merit()) {
            (Some(own), Some(best)) if own >= 0.0 && !self.has_worse_than_zero => own / best,
            (Some(own), Some(best)) if best < 0.0 => best / own,
            (Some(own), Some(0.0)) => 1.0 / (1.0 - own),
            (Some(own), Some(best)) => best / (best + (best - own)),
            _ => 0.0,
        };
        // Whole scores can differ by less than a float can show.
        share.min(1.0 - f64::EPSILON)
    }

    /// The rank of each seed of the run `id`: 1 minus the fraction of runs that did better, with a
    /// tie counting half. A failure gets 0.
    ///
    /// Each seed of a run counts as an equal fraction of that run. The run's own seeds count too,
    /// minus the half that they add on average, so that equal scores of two runs get equal ranks.
    pub(super) fn places(&self, id: &str, own: &Seeds) -> Vec<f64> {
        let others = self.rivals.iter().filter(|(other, _)| other != id).map(|(_, seeds)| seeds);
        let runs: Vec<_> = others.chain([own]).collect();
        let place = |score: &Score| {
            let halves = |rival: &Option<Score>| match order(rival.as_ref(), Some(score)) {
                Ordering::Greater => 2,
                Ordering::Equal => 1,
                Ordering::Less => 0,
            };
            let part = |seeds: &&Seeds| {
                seeds.iter().map(halves).sum::<usize>() as f64 / (2 * seeds.len()) as f64
            };
            1.0 - (runs.iter().map(part).sum::<f64>() - 0.5) / runs.len() as f64
        };
        own.iter().map(|score| score.as_ref().map_or(0.0, place)).collect()
    }

    /// The mean share of a run's seeds.
    pub(super) fn mean_share(&self, seeds: &Seeds) -> f64 {
        mean(seeds.iter().map(|score| self.share(score.as_ref())))
    }
}

/// Orders two results, with the better one greater. A failure ranks below every score.
pub(crate) fn order(one: Option<&Score>, other: Option<&Score>) -> Ordering {
    match (one, other) {
        (Some(one), Some(other)) => one.order(other),
        _ => one.is_some().cmp(&other.is_some()),
    }
}

/// How many times as good as `baseline` a side is on one task, by their shares of the better one.
/// It is 0 if the side failed, and None if the baseline's share is 0.
pub(super) fn ratio_between(baseline: &Seeds, side: &Seeds) -> Option<f64> {
    let known = Baseline::of(baseline.iter().chain(side).flatten());
    let [baseline, side] = [baseline, side].map(|seeds| known.mean_share(seeds));
    (baseline > 0.0).then(|| side / baseline)
}
