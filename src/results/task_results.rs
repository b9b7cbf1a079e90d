//! What each of several sides earned on one task, and how they compare there.
//!
//! Every side's scores are added to the task's baseline first, so all sides are measured against
//! the same best.

use std::cmp::Ordering;

use super::amount::{Amount, mean};
use super::baseline::{order, ratio_between};
use super::side_result::SideResult;
use super::task::Task;
use super::totals::Total;
use crate::solve::{Formula, Score};
use crate::tasks::contest_points;

/// A task, with a result for each side of a comparison.
#[derive(Debug, Clone)]
pub(crate) struct TaskResults {
    pub(crate) task: Task,
    pub(crate) results: Vec<SideResult>,
}

impl TaskResults {
    /// Adds the sides' scores to the task's baseline, as a folder may hold a better answer than any
    /// run found.
    pub(crate) fn new(mut task: Task, results: Vec<SideResult>) -> Self {
        for result in results.iter().filter(|result| result.is_tried()) {
            result.seeds.iter().flatten().for_each(|score| task.baseline.add_score(score));
            if task.formula == Formula::Rank {
                task.baseline.add_rival(&result.source, &result.seeds);
            }
        }
        Self { task, results }
    }

    /// The results as they were `seconds` into each trial. Scores are then ranked among the sides
    /// only.
    pub(crate) fn at(self, seconds: f64) -> Self {
        let task = Task { baseline: self.task.baseline.clone().without_rivals(), ..self.task };
        Self::new(task, self.results.into_iter().map(|result| result.at(seconds)).collect())
    }

    /// A side's points by the worker-wrappers formula, with the best of all sides as the best entry.
    pub(crate) fn points(&self, side: usize) -> Option<u64> {
        let weight = self.task.weight?;
        let time = |score: &Option<Score>| score.as_ref()?.value();
        let times = self.results.iter().flat_map(|result| &result.seeds).filter_map(time);
        let best = times.fold(f64::INFINITY, f64::min);
        let points = |score| time(score).map_or(0, |time| contest_points(weight, best, time));
        Some(mean(self.results[side].seeds.iter().map(|score| points(score) as f64)).round() as u64)
    }

    /// How many times as good as the baseline the side is here; see [`ratio_between`]. It is None
    /// unless both tried the task.
    pub(crate) fn ratio(&self, sides: [usize; 2]) -> Option<f64> {
        let [baseline, side] = sides.map(|side| &self.results[side]);
        ratio_between(&baseline.seeds, &side.seeds).filter(|_| side.is_tried())
    }

    /// How the side did against the baseline: greater is a win.
    pub(crate) fn order(&self, sides: [usize; 2]) -> Ordering {
        let [baseline, side] = sides.map(|side| &self.results[side]);
        match (&side.seeds[..], &baseline.seeds[..]) {
            ([own], [theirs]) => order(own.as_ref(), theirs.as_ref()),
            _ => Total::of(&[(&self.task, side)]).order(&Total::of(&[(&self.task, baseline)])),
        }
    }

    /// What each seed of the baseline and of the side is worth under `formula`.
    pub(super) fn worths(&self, sides: [usize; 2], formula: Formula) -> [Vec<Amount>; 2] {
        let results = sides.map(|side| &self.results[side]);
        let worst = worst_merit(results);
        results.map(|result| self.task.worths(result, formula, worst))
    }

    /// What each side is worth under `formula`, by the mean of its seeds.
    pub(super) fn mean_worths(&self, formula: Formula) -> Vec<Amount> {
        let worst = worst_merit(&self.results);
        self.results.iter().map(|it| Amount::mean(self.task.worths(it, formula, worst))).collect()
    }

    /// Orders tasks by how well a side did on them, the worst first: by share, and then by score.
    pub(crate) fn order_by_share(&self, other: &Self, side: usize) -> Ordering {
        let [own, theirs] = [self, other].map(|it| it.task.share(&it.results[side]));
        own.total_cmp(&theirs).then_with(|| self.order_by_score(other, side))
    }

    /// Orders tasks by a side's score on them, the worst first.
    pub(crate) fn order_by_score(&self, other: &Self, side: usize) -> Ordering {
        let merit = |it: &Self| it.results[side].score().map(|score| score.merit().unwrap_or(0.0));
        merit(self).partial_cmp(&merit(other)).unwrap_or(Ordering::Equal)
    }
}

/// The lowest merit among the results' scores, or 0 if that is lower.
fn worst_merit<'a>(results: impl IntoIterator<Item = &'a SideResult>) -> f64 {
    let scores = results.into_iter().flat_map(|result| &result.seeds).flatten();
    scores.filter_map(Score::merit).fold(0.0, f64::min)
}
