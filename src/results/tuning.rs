//! A tuning's figures: whether its choice beats the defaults, and how each trial did on its task.

use std::collections::{BTreeMap, HashMap};

use super::amount::{Amount, mean};
use super::baseline::order;
use super::interval::{Difference, Estimate};
use super::side_result::{Attempt, SideResult};
use super::task::Task;
use super::task_results::TaskResults;
use crate::solve::{Formula, Goal, Measure, Score};
use crate::tune::{Confirmation, Gain, Pair};

/// The gain of a tuning's choice over the defaults; None without a pair.
///
/// A pair that repeats both scores of an earlier pair on its task is not new evidence: the solver
/// ignores its seed. On tasks that the search has not seen, each task is one sample. On the
/// search's own tasks, which may be very few, each pair is one.
pub(crate) fn confirm(confirmation: &Confirmation) -> Option<Gain> {
    let &Confirmation { ref pairs, objective, is_on_unseen_tasks, confidence } = confirmation;
    let mut tasks: BTreeMap<usize, Vec<&Pair>> = BTreeMap::new();
    pairs.iter().for_each(|pair| tasks.entry(pair.task).or_default().push(pair));
    let mut differences = Vec::new();
    for pairs in tasks.values() {
        let of_task = differences_on(pairs, objective.formula, objective.goal);
        let mut merged: HashMap<_, usize> = HashMap::new();
        for (pair, difference) in pairs.iter().zip(of_task) {
            let scores = pair.scores.map(|score| score.map(f64::to_bits));
            let place =
                *merged.entry((!is_on_unseen_tasks).then_some(scores)).or_insert_with(|| {
                    differences.push(Difference::default());
                    differences.len() - 1
                });
            differences[place] = differences[place].plus(difference);
        }
    }
    // Under `rank` the differences are wins and losses, which are far from normally distributed.
    let Estimate { gain, interval } = match is_on_unseen_tasks || objective.formula == Formula::Rank
    {
        true => Estimate::by_sign_flips(&differences, confidence),
        false => Estimate::by_students_t(&differences, confidence),
    };
    // The noise is measured from 0 and not from the mean, so that one pair, or a few that agree,
    // give only a modest lead.
    let changes = || differences.iter().map(|difference| difference.change);
    let noise = changes().map(|change| change * change).sum::<f64>().sqrt();
    let lead = changes().sum::<f64>() / noise.max(f64::MIN_POSITIVE);
    (!pairs.is_empty()).then_some(Gain {
        pairs: pairs.len(),
        is_on_unseen_tasks,
        gain,
        interval,
        confidence,
        lead,
    })
}

/// One for each of a task's pairs. It is measured against the defaults' worth, or against the
/// choice's where the defaults earned nothing. Under `rank` it is a win or a loss.
fn differences_on(pairs: &[&Pair], formula: Formula, goal: Goal) -> Vec<Difference> {
    let side = |side: usize| SideResult {
        seeds: pairs.iter().map(|pair| score(pair.scores[side], goal)).collect(),
        ..SideResult::unscored("", Attempt::Scored)
    };
    let task = TaskResults::new(Task::named("", goal), vec![side(0), side(1)]);
    let [old, new] = task.worths([0, 1], formula);
    let size = |worths: &[Amount]| mean(worths.iter().map(|worth| worth.value().abs()));
    let size = [size(&old), size(&new)].into_iter().find(|size| *size > 0.0).unwrap_or(0.0);
    let difference = |(at, pair): (usize, &&Pair)| {
        let [defaults, choice] = [0, 1].map(|side| task.results[side].seeds[at].as_ref());
        if formula == Formula::Rank {
            return Difference { change: f64::from(order(choice, defaults) as i8), size: 1.0 };
        }
        // In a sum, the search runs a task as often as it counts.
        let weight = if formula == Formula::Sum { 1.0 / pair.rate } else { 1.0 };
        Difference { change: weight * (new[at] - old[at]).value(), size: weight * size }
    };
    pairs.iter().enumerate().map(difference).collect()
}

fn score(value: Option<f64>, goal: Goal) -> Option<Score> {
    Some(Score::Measure(Measure { number: serde_json::Number::from_f64(value?)?, goal }))
}

/// How much better than its task's median each trial scored, as a part of that median. A trial is
/// a task's name and a score; one without a score has no gain.
pub(crate) fn gains_over_medians(trials: &[(&str, Option<f64>)], goal: Goal) -> Vec<Option<f64>> {
    let mut scores: HashMap<_, Vec<f64>> = HashMap::new();
    trials.iter().for_each(|&(task, score)| scores.entry(task).or_default().extend(score));
    scores.values_mut().for_each(|scores| scores.sort_by(f64::total_cmp));
    let gain = |&(task, score): &(&str, Option<f64>)| {
        let score = score?;
        let median = scores[task][scores[task].len() / 2];
        let size = if median == 0.0 { score } else { median };
        Some(Amount::from(score - median).merit(goal).value() / size.abs().max(f64::MIN_POSITIVE))
    };
    trials.iter().map(gain).collect()
}
