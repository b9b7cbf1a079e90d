//! Estimates what each purchase gains on each task, and from that what the purse should buy.
//!
//! The model: a probe's log time is its task's level, minus each item's forecast gain times a
//! correction factor. A task's factors are near those of its family of similar tasks, which are
//! near 1. Coordinate descent finds the likeliest values, so a task with few probes mostly follows
//! its family.

use std::collections::BTreeMap;

use crate::coins::options::PurchaseOptions;
use crate::search::knapsack::{self, Item};
use crate::solve::{SMALLEST_COIN, price};
use crate::tasks::variant::sorted_letters;

/// The spread of a probe's log time from seed to seed.
const PROBE_NOISE: f64 = 0.035;
/// The part of a probe's random error that carries over, as the long trial starts from its answer.
const LASTING_NOISE: f64 = 0.25;
/// A long trial's time as a share of a quick answer's.
const LONG_TO_QUICK: f64 = 0.6;
const ITERATIONS: usize = 30;
/// The most purchases for one task. A purse of any usual size affords far fewer.
const MOST_PURCHASES: usize = 48;

/// The estimates for one task for which something can be bought.
pub(super) struct TaskEstimate {
    pub(super) task: usize,
    pub(super) options: PurchaseOptions,
    /// The log time of each set of purchases that was probed; None if that gave no answer.
    pub(super) probes: BTreeMap<String, Option<f64>>,
    /// How far a long trial is expected to get below a probe, in log time.
    pub(super) long_trial_gain: f64,
    /// The time of a quick answer without purchases, if this run had to make one.
    quick_time: Option<f64>,
    factors: Vec<f64>,
}

/// A set of purchases, with its expected worth in points.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub(super) purchases: String,
    pub(super) price: u64,
    pub(super) worth: f64,
}

impl TaskEstimate {
    pub(super) fn new(task: usize, options: PurchaseOptions, quick_time: Option<f64>) -> Self {
        let factors = vec![1.0; options.items.len()];
        Self { task, options, probes: BTreeMap::new(), long_trial_gain: 0.0, quick_time, factors }
    }

    fn gain(&self, purchases: &str) -> f64 {
        self.options.forecast.gains(purchases).iter().zip(&self.factors).map(|(a, b)| a * b).sum()
    }

    fn answered_probes(&self) -> impl Iterator<Item = (&str, f64)> {
        self.probes.iter().filter_map(|(purchases, time)| Some((purchases.as_str(), (*time)?)))
    }

    /// The expected log time of a long trial without purchases. If there is no probe, it is
    /// estimated from the task's other answers.
    fn level(&self) -> Option<f64> {
        let levels = self.answered_probes().map(|(purchases, time)| time + self.gain(purchases));
        let (count, sum) =
            levels.fold((0.0, 0.0), |(count, sum), level| (count + 1.0, sum + level));
        let kept =
            self.options.kept.iter().map(|(purchases, time)| time.ln() + self.gain(purchases));
        (count > 0.0).then(|| sum / count - self.long_trial_gain).or(kept
            .chain(self.quick_time.map(|time| (LONG_TO_QUICK * time).ln()))
            .reduce(f64::min))
    }

    /// The sets of purchases to consider: profitable items added one by one, best value for money
    /// first; each such set with one other item; and the sets that have a kept answer.
    pub(super) fn candidates(&self, coins: u64) -> Vec<Candidate> {
        let level = self.level().unwrap_or(0.0);
        let candidate = |purchases: String| {
            let expected = level - self.gain(&purchases);
            let probed = self.probes.get(&purchases).copied().flatten();
            let luck = probed.map_or(0.0, |time| time - self.long_trial_gain - expected);
            let kept = self.options.kept.iter().filter(|(it, _)| *it == purchases).map(|it| it.1);
            let time = kept.fold((expected + LASTING_NOISE * luck).exp(), f64::min);
            let (price, worth) =
                (price(self.options.items, &purchases), self.options.valuation.worth(Some(time)));
            Candidate { purchases, price, worth }
        };
        let mut sets = vec![String::new()];
        let mut last = String::new();
        while last.len() < MOST_PURCHASES {
            let mut steps = self.paying_steps(&last, level);
            steps.retain(|(_, more)| price(self.options.items, more) <= coins);
            steps.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            let Some((_, best)) = steps.first() else { break };
            last.clone_from(best);
            sets.extend(steps.into_iter().map(|(_, more)| more));
        }
        let unlisted = self.options.kept.iter().map(|(it, _)| it).filter(|it| !sets.contains(it));
        sets.extend(unlisted.cloned().collect::<Vec<_>>());
        sets.retain(|it| it.is_empty() || self.probes.get(it) != Some(&None));
        sets.into_iter().map(candidate).collect()
    }

    /// Each profitable way to add one item to `purchases`, with its gain in points per coin.
    fn paying_steps(&self, purchases: &str, level: f64) -> Vec<(f64, String)> {
        let worth = |it: &str| self.options.valuation.worth(Some((level - self.gain(it)).exp()));
        let steps = self.options.items.iter().map(|item| {
            let more = sorted_letters(&format!("{purchases}{}", item.letter));
            ((worth(&more) - worth(purchases)) / item.price as f64, more)
        });
        steps.filter(|(points_a_coin, _)| *points_a_coin > 1.0).collect()
    }

    /// Each probe's forecast gains and then its log time, as differences from their means.
    fn centred_probes(&self) -> Vec<Vec<f64>> {
        let row = |(purchases, time)| [self.options.forecast.gains(purchases), vec![time]].concat();
        let mut rows: Vec<_> = self.answered_probes().map(row).collect();
        for column in 0..=self.factors.len() {
            let mean = rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
            rows.iter_mut().for_each(|row| row[column] -= mean);
        }
        rows
    }

    /// The probes' evidence on one factor, with the others held fixed: the estimate times its
    /// precision, and that precision.
    fn evidence(&self, rows: &[Vec<f64>], item: usize) -> (f64, f64) {
        rows.iter().fold((0.0, 0.0), |(pull, precision), row| {
            let gain: f64 = row.iter().zip(&self.factors).map(|(a, b)| a * b).sum();
            let shown = -row[self.factors.len()] - (gain - row[item] * self.factors[item]);
            let weight = row[item] / PROBE_NOISE.powi(2);
            (pull + weight * shown, precision + weight * row[item])
        })
    }
}

/// Fits every task's factors to the probes so far.
pub(super) fn learn(estimates: &mut [TaskEstimate]) {
    let rows: Vec<_> = estimates.iter().map(TaskEstimate::centred_probes).collect();
    let items = estimates.first().map_or(&[][..], |estimate| estimate.options.items);
    for (item, doubt) in (0..ITERATIONS).flat_map(|_| items.iter().map(|it| it.doubt).enumerate()) {
        let prior = doubt.powi(-2);
        let evidence: Vec<_> =
            estimates.iter().zip(&rows).map(|(it, rows)| it.evidence(rows, item)).collect();
        let mut families: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
        for (estimate, &(pull, precision)) in estimates.iter().zip(&evidence) {
            // Even a precisely known factor of one task is limited evidence about its family.
            let share = prior / (prior + precision);
            let family =
                families.entry(estimate.options.forecast.family()).or_insert((prior, prior));
            *family = (family.0 + share * pull, family.1 + share * precision);
        }
        for (estimate, (pull, precision)) in estimates.iter_mut().zip(evidence) {
            let (family_pull, family_precision) = families[&estimate.options.forecast.family()];
            let usual = family_pull / family_precision;
            estimate.factors[item] = ((pull + prior * usual) / (precision + prior)).max(0.0);
        }
    }
}

/// For each task, the index of the candidate that the purse buys.
pub(super) fn choose(candidates: &[Vec<Candidate>], coins: u64) -> Vec<usize> {
    let item = |it: &Candidate| Item {
        size: (it.price / SMALLEST_COIN) as usize,
        value: it.worth - it.price as f64,
    };
    let groups: Vec<_> =
        candidates.iter().map(|of_a_task| of_a_task.iter().map(item).collect()).collect();
    knapsack::choose(&groups, usize::try_from(coins / SMALLEST_COIN).unwrap_or(usize::MAX))
}

/// The marginal value of a coin, in points. It is 1 if there are coins to spare.
pub(super) fn margin(candidates: &[Vec<Candidate>], coins: u64) -> f64 {
    let demand = |rate: f64| -> u64 {
        let net = |it: &&Candidate| it.worth - rate * it.price as f64;
        let best =
            candidates.iter().filter_map(|it| it.iter().max_by(|a, b| net(a).total_cmp(&net(b))));
        best.map(|candidate| candidate.price).sum()
    };
    let (mut low, mut high) = (1.0_f64, 1e3_f64);
    for _ in 0..20 {
        let rate = (low * high).sqrt();
        *(if demand(rate) > coins { &mut low } else { &mut high }) = rate;
    }
    high
}
