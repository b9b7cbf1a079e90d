//! Two sides on some tasks, added up by the contest's formula.

use std::cmp::Ordering;

use serde::Serialize;

use super::row::Row;
use super::statistics::{Estimate, Seeds, mean};
use crate::report::totals::merit;
use crate::solve::{Formula, Goal, Score};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Difference {
    Better,
    Worse,
    Unclear,
}

/// What a verdict rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Basis {
    /// How the difference varies from task to task.
    Tasks,
    /// How scores vary from seed to seed, which says nothing of other tasks.
    Seeds,
    /// Which side failed more, where a 0 for a failure would flatter a sum.
    Failures,
}

/// One side's results on some tasks.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Standing {
    /// By the formula: the sum, or the mean share or place from 0 to 1.
    pub(crate) total: f64,
    /// None if the scores do not add up: they are of several kinds, or are no numbers.
    pub(crate) sum: Option<f64>,
    /// The seeds that earned nothing.
    pub(crate) failed: usize,
}

/// Each pair of values holds the baseline's, and then the side's.
#[derive(Serialize)]
pub(crate) struct Tally {
    pub(crate) tasks: usize,
    pub(crate) wins: usize,
    pub(crate) ties: usize,
    pub(crate) losses: usize,
    /// The side's contest points less the baseline's.
    pub(crate) points: Option<i64>,
    pub(crate) mean: Option<Estimate>,
    pub(crate) formula: Formula,
    pub(crate) totals: [Standing; 2],
    pub(crate) verdict: Difference,
    pub(crate) basis: Basis,
}

impl Standing {
    /// Of one side on `rows`, all of which it has tried.
    pub(crate) fn of(rows: &[&Row], side: usize) -> Self {
        let formula = formula_of(rows);
        let seeds = |row: &&Row| match formula {
            Formula::Rank => row.places(side),
            Formula::Relative | Formula::Sum => row.shares([side]).concat(),
        };
        Self::new(rows, side, formula, mean(rows.iter().map(seeds).map(mean)))
    }

    fn new(rows: &[&Row], side: usize, formula: Formula, mean_worth: f64) -> Self {
        let scores = || rows.iter().flat_map(|row| row.marks[side].scores());
        let are_numbers = scores().flatten().next().is_none()
            || scores().flatten().any(|score| score.value().is_some());
        let sum = rows.iter().fold(0.0, |sum, row| sum + row.addend(side));
        Self {
            total: if formula == Formula::Sum { sum } else { mean_worth },
            sum: (are_numbers && are_of_one_kind(rows)).then_some(sum),
            failed: scores().filter(Option::is_none).count(),
        }
    }
}

impl Tally {
    /// `sides` are the baseline and the side, which have both tried all `rows`.
    pub(super) fn of(rows: &[&Row], sides: [usize; 2]) -> Self {
        let formula = formula_of(rows);
        let worths: Vec<_> = rows.iter().map(|row| worths(row, sides, formula)).collect();
        let totals = [0, 1].map(|which| {
            let mean_worth = mean(worths.iter().map(|it| mean(it[which].iter().copied())));
            Standing::new(rows, sides[which], formula, mean_worth)
        });
        let count = |wanted| rows.iter().filter(|row| order(row, sides) == wanted).count();
        let (wins, losses) = (count(Ordering::Greater), count(Ordering::Less));
        let (mean, basis) = match formula {
            Formula::Sum => of_sums(rows, sides, worths),
            Formula::Relative | Formula::Rank => estimate(&worths),
        };
        let verdict = match mean.map(|mean| (mean.ratio, mean.interval)) {
            Some((ratio, _)) if basis == Basis::Failures && ratio > 1.0 => Difference::Better,
            Some(_) if basis == Basis::Failures => Difference::Worse,
            Some((_, Some([low, _]))) if low > 1.0 => Difference::Better,
            Some((_, Some([_, high]))) if high < 1.0 => Difference::Worse,
            None if wins > 0 => Difference::Better,
            _ => Difference::Unclear,
        };
        let gain = |row: &&Row| Some(row.points(sides[1])? as i64 - row.points(sides[0])? as i64);
        let points = rows.iter().filter_map(gain).reduce(|sum, gain| sum + gain);
        let (tasks, ties) = (rows.len(), rows.len() - wins - losses);
        Self { tasks, wins, ties, losses, points, mean, formula, totals, verdict, basis }
    }
}

fn are_of_one_kind(rows: &[&Row]) -> bool {
    rows.iter().all(|row| row.kind == rows[0].kind)
}

/// Kinds have no formula in common but the relative one.
fn formula_of(rows: &[&Row]) -> Formula {
    rows.first().filter(|_| are_of_one_kind(rows)).map_or(Formula::Relative, |row| row.formula)
}

/// How the side did on one task, against the baseline.
fn order(row: &Row, sides: [usize; 2]) -> Ordering {
    let is_pooled = sides.iter().any(|&side| row.marks[side].samples.len() > 1);
    if !is_pooled || row.formula != Formula::Sum {
        // Unlike merits, these tell apart whole scores that are too long for a float.
        let [baseline, side] = row.head_to_head(sides);
        return side.total_cmp(&baseline);
    }
    let [baseline, side] = worths(row, sides, Formula::Sum).map(mean);
    let failures = excess_failures(&[row], sides);
    0.0_f64.total_cmp(&failures).then(side.partial_cmp(&baseline).unwrap_or(Ordering::Equal))
}

/// What each seed adds to its side's total, so that more is better. In a sum, a failure counts as
/// 0 or as the worst score on its task, whichever is worse.
fn worths(row: &Row, sides: [usize; 2], formula: Formula) -> Seeds {
    match formula {
        Formula::Relative => row.shares(sides),
        Formula::Rank => sides.map(|side| row.places(side)),
        Formula::Sum => {
            let scores = |side: usize| row.marks[side].scores();
            let merits = sides.into_iter().flat_map(scores).flatten().map(|it| merit(Some(it)));
            let worst = merits.fold(0.0, f64::min);
            sides.map(|side| scores(side).map(|score| merit(score).max(worst)).collect())
        }
    }
}

/// How many tasks more the side failed on than the baseline, with seeds as parts of a task. It is
/// 0 where a failure's 0 is the worst of scores anyway.
fn excess_failures(rows: &[&Row], sides: [usize; 2]) -> f64 {
    let scores = || rows.iter().flat_map(|row| sides.map(|it| row.marks[it].scores())).flatten();
    let is_below_nothing = |it: &Score| it.goal() == Goal::Min || merit(Some(it)) < 0.0;
    let failed = |side: usize| -> f64 {
        let part = |row: &&Row| mean(row.marks[side].scores().map(|it| f64::from(it.is_none())));
        rows.iter().map(part).sum()
    };
    let excess = failed(sides[1]) - failed(sides[0]);
    if scores().flatten().any(is_below_nothing) && excess.abs() > 1e-9 { excess } else { 0.0 }
}

fn of_sums(rows: &[&Row], sides: [usize; 2], mut worths: Vec<Seeds>) -> (Option<Estimate>, Basis) {
    let all = || worths.iter().flatten().flatten();
    let (has_gains, has_costs) = (all().any(|&it| it > 0.0), all().any(|&it| it < 0.0));
    if has_gains && has_costs {
        // Such sums have no ratio, so the difference is taken as a part of all the magnitudes.
        let magnitude = |it: &Seeds| it.iter().map(|it| mean(it.iter().map(|it| it.abs()))).sum();
        let scale = mean(worths.iter().map(magnitude));
        for seeds in &mut worths {
            let shift = scale - mean(seeds[0].iter().copied());
            seeds.iter_mut().flatten().for_each(|worth| *worth += shift);
        }
    } else if has_costs {
        // The ratio of costs is the other way up.
        for seeds in &mut worths {
            seeds.reverse();
            seeds.iter_mut().flatten().for_each(|worth| *worth = -*worth);
        }
    }
    let (mean, basis) = estimate(&worths);
    let ratio = mean.map_or(1.0, |mean| mean.ratio);
    let ratio = match excess_failures(rows, sides) {
        0.0 => return (mean, basis),
        more @ 0.0.. => ratio.min(1.0) / (1.0 + more),
        fewer => ratio.max(1.0) * (1.0 - fewer),
    };
    (Some(Estimate { ratio, interval: None }), Basis::Failures)
}

fn estimate(worths: &[Seeds]) -> (Option<Estimate>, Basis) {
    let means = |seeds: &Seeds| seeds.each_ref().map(|it| mean(it.iter().copied()));
    match Estimate::of_seeds(worths) {
        Some(estimate) => (Some(estimate), Basis::Seeds),
        None => (Estimate::of_means(&worths.iter().map(means).collect::<Vec<_>>()), Basis::Tasks),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;
    use crate::report::side::Outcome;
    use crate::solve::Measure;

    fn tally(formula: Formula, goal: Goal, scores: &[[Option<i64>; 2]]) -> Tally {
        let score = |it: i64| Outcome::Scored(Score::Measure(Measure { number: it.into(), goal }));
        let row = |pair: &[Option<i64>; 2]| {
            let marks = pair.map(|it| it.map_or(Outcome::Missing(None), score).into());
            let mut row = Row::of_marks(String::new(), marks.into());
            row.formula = formula;
            row
        };
        let rows: Vec<_> = scores.iter().map(row).collect();
        Tally::of(&rows.iter().collect::<Vec<_>>(), [0, 1])
    }

    #[test]
    fn under_no_formula_does_a_failure_raise_the_ratio() {
        for seed in 0..300 {
            let mut rng = Rng::new(seed);
            let lowest = [1, -500, -2000][seed as usize % 3];
            let mut score = || Some(lowest + rng.between(0, 1000) as i64);
            let mut scores: Vec<_> = (0..8).map(|_| [score(), score()]).collect();
            for formula in [Formula::Relative, Formula::Sum, Formula::Rank] {
                for goal in [Goal::Min, Goal::Max] {
                    let before = tally(formula, goal, &scores).mean.unwrap().ratio;
                    let lost = scores[0][1].take();
                    let after = tally(formula, goal, &scores);
                    scores[0][1] = lost;
                    let ratio = after.mean.unwrap().ratio;
                    let is_sum = formula == Formula::Sum;
                    assert!(
                        ratio <= before || (is_sum && ratio <= 0.5),
                        "{seed} {formula:?} {goal:?}"
                    );
                    assert!(!is_sum || goal == Goal::Max || after.verdict == Difference::Worse);
                }
            }
        }
    }

    #[test]
    fn a_sum_follows_the_goal_whatever_the_signs() {
        for lowest in [100, -350, -900] {
            let scores: Vec<_> =
                (0..8).map(|task| [0, 20].map(|it| Some(lowest + 100 * task + it))).collect();
            assert_eq!(
                tally(Formula::Sum, Goal::Max, &scores).verdict,
                Difference::Better,
                "{lowest}"
            );
            assert_eq!(
                tally(Formula::Sum, Goal::Min, &scores).verdict,
                Difference::Worse,
                "{lowest}"
            );
        }
    }
}
