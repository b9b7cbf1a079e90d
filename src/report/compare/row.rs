//! One task in a comparison, and what each side's scores on it are worth.

use super::statistics::{mean, relative_scores};
use crate::report::side::{Mark, Side};
use crate::report::totals::{Field, merit, place_among};
use crate::solve::{Formula, Score};
use crate::store::Judge;
use crate::tasks::{OpenTask, TaskFile, contest_points};

/// One task, and what each side has for it.
#[derive(Default)]
pub(crate) struct Row {
    pub(crate) task: String,
    pub(crate) kind: Option<String>,
    pub(crate) marks: Vec<Mark>,
    pub(crate) formula: Formula,
    /// The best score that is known besides the sides'. Without it, a pair has only each other.
    best: Option<Score>,
    /// The merits of the latest runs that are none of the sides.
    rivals: Vec<f64>,
    /// The longer side of its bounding box.
    pub(super) side: Option<usize>,
    pub(super) boosters: Vec<&'static str>,
    /// What the best entry earns, if the task is part of the contest.
    pub(super) weight: Option<f64>,
}

impl Row {
    pub(crate) fn new(file: &TaskFile, task: &OpenTask, sides: &[Side], field: &Field) -> Self {
        let (puzzle, key) = (task.puzzle(), (file.name.clone(), task.digest().to_string()));
        let runs = || sides.iter().flat_map(Side::recorded).flat_map(|side| &side.runs);
        Self {
            task: file.name.clone(),
            kind: Some(file.kind.name().into()),
            marks: sides.iter().map(|side| side.mark(file, task)).collect(),
            formula: file.kind.formula(),
            best: field.kept(&key).filter(|_| puzzle.is_none()).cloned(),
            rivals: field.merits(&key, |id| runs().all(|run| run.start.id != id)),
            side: puzzle.map(|puzzle| puzzle.size()).map(|(width, height)| width.max(height)),
            boosters: puzzle.map(|puzzle| puzzle.features()).unwrap_or_default(),
            weight: task.contest_weight(),
        }
    }

    pub(super) fn of_marks(task: String, marks: Vec<Mark>) -> Self {
        Self { task, marks, ..Self::default() }
    }

    /// Measures every side against one score: `kept`, or any side's that beats it.
    pub(crate) fn measure_against(&mut self, kept: Option<&Score>) {
        let theirs = self.marks.iter().flat_map(Mark::scores).flatten();
        self.best = best_among(theirs.chain(kept)).cloned();
    }

    pub(crate) fn best(&self) -> Option<&Score> {
        self.best.as_ref()
    }

    pub(crate) fn score(&self, side: usize) -> Option<&Score> {
        self.marks[side].outcome.score()
    }

    /// By the contest's formula, with the best of all sides as the best entry.
    pub(crate) fn points(&self, side: usize) -> Option<u64> {
        let weight = self.weight?;
        let times = self.marks.iter().flat_map(Mark::scores).filter_map(|it| it?.value());
        let best = times.fold(f64::INFINITY, f64::min);
        let points = |time| contest_points(weight, best, time) as f64;
        let earned =
            self.marks[side].scores().map(|it| it.and_then(Score::value).map_or(0.0, points));
        Some(mean(earned).round() as u64)
    }

    /// Each seed's share of the best score, for each of these sides.
    pub(crate) fn shares<const N: usize>(&self, sides: [usize; N]) -> [Vec<f64>; N] {
        let theirs = self.best_of(sides);
        // A kept 0, or a score of the other sign, would make every share 0.
        let known = self.best.as_ref().filter(|best| {
            let share = relative_scores(theirs, Some(best))[0];
            share > 0.0 && share < 1.0
        });
        self.shares_of(known.or(theirs), sides)
    }

    /// Each side's mean share of the better of the two.
    pub(crate) fn head_to_head(&self, sides: [usize; 2]) -> [f64; 2] {
        self.shares_of(self.best_of(sides), sides).map(mean)
    }

    /// Each seed's place among the other sides and the latest runs.
    pub(super) fn places(&self, side: usize) -> Vec<f64> {
        let others = self.marks.iter().enumerate().filter(|(at, it)| *at != side && it.is_tried());
        let merits = others.map(|(_, mark)| mean(mark.scores().map(merit)));
        let rivals: Vec<_> = merits.chain(self.rivals.iter().copied()).collect();
        self.marks[side].scores().map(|score| place_among(&rivals, score)).collect()
    }

    /// What a side adds to a sum: the mean of its seeds, of which a failed one counts as 0.
    pub(crate) fn addend(&self, side: usize) -> f64 {
        mean(self.marks[side].scores().map(|it| it.and_then(Score::value).unwrap_or(0.0)))
    }

    fn best_of<const N: usize>(&self, sides: [usize; N]) -> Option<&Score> {
        best_among(sides.into_iter().flat_map(|side| self.marks[side].scores().flatten()))
    }

    fn shares_of<const N: usize>(&self, best: Option<&Score>, sides: [usize; N]) -> [Vec<f64>; N] {
        sides.map(|side| self.marks[side].scores().map(|it| relative_scores(it, best)[0]).collect())
    }
}

fn best_among<'a>(scores: impl Iterator<Item = &'a Score>) -> Option<&'a Score> {
    scores.reduce(|old, new| if relative_scores(Some(old), Some(new))[0] < 1.0 { new } else { old })
}
