//! The statistics of a race: it takes the tasks one by one, and decides when the result is clear.
//!
//! A race is between a baseline and a challenger, or among settings. Its tasks must come in an
//! order that was drawn at random, and not as their trials end, since quick trials are not typical.

use super::amount::Amount;
use super::interval::{CONFIDENCE, Estimate};
use super::sequence::Sequence;
use super::side_result::SideResult;
use super::task::Task;
use super::task_results::TaskResults;
use super::totals::formula_of;
use crate::config::OnFailure;
use crate::solve::Formula;
use crate::store::RaceVerdict;

/// Who takes part in a race.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Competitors {
    /// Side 0 is the challenger, and side 1 the baseline.
    Pair {
        has_baseline_failed: bool,
    },
    Settings(usize),
}

#[derive(Debug, Clone)]
pub(crate) struct Race {
    is_pair: bool,
    formula: Formula,
    /// Differences within this share count as none.
    margin: f64,
    /// Whether a failure voids a run, and whether its 0 could make a sum look better.
    voids: bool,
    failures_flatter: bool,
    /// The number of tasks in all, of those taken so far, and of those that gave no pair.
    tasks: usize,
    taken: usize,
    skipped: usize,
    sides: Vec<Side>,
    /// Entry `[side][other]` is for the gain of `side` over `other`.
    sequences: Vec<Vec<Sequence>>,
    /// The verdict by the scores alone. A `better` may still have to be confirmed.
    shown: Option<RaceVerdict>,
}

#[derive(Debug, Clone, Default)]
struct Side {
    trials: usize,
    failures: usize,
    /// Whether it failed before this race, on one of the race's tasks.
    has_failed_before: bool,
    worth: Amount,
    /// The number of tasks after which it left the race, and the leader at that time.
    dropped: Option<(usize, usize)>,
}

/// The present state of a race.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Standing {
    /// None while it goes on.
    pub(crate) verdict: Option<RaceVerdict>,
    /// Whether a failure gave the verdict, and not the scores.
    pub(crate) by_failure: bool,
    /// Whether the scores have shown a gain, and the other tasks are run to rule out a failure.
    pub(crate) is_confirming: bool,
    /// The challenger or the leading setting, and the side that it is measured against.
    pub(crate) sides: [usize; 2],
    pub(crate) pairs: usize,
    pub(crate) estimate: Estimate,
    /// For the first of `sides`: its trials, its failures, and, if it has none, the failure rate
    /// that those trials rule out.
    pub(crate) trials: usize,
    pub(crate) failures: usize,
    pub(crate) failure_rate_below: Option<f64>,
    /// The settings that are out, in the order in which they left.
    pub(crate) dropped: Vec<Dropped>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dropped {
    pub(crate) side: usize,
    pub(crate) pairs: usize,
    /// Its gain over the setting that led when it was dropped.
    pub(crate) estimate: Estimate,
    pub(crate) by_failure: bool,
}

impl Race {
    pub(crate) fn new(tasks: &[&Task], competitors: Competitors, margin: f64) -> Self {
        let sides = match competitors {
            Competitors::Pair { has_baseline_failed: has_failed_before } => {
                vec![Side::default(), Side { has_failed_before, ..Side::default() }]
            }
            Competitors::Settings(count) => vec![Side::default(); count],
        };
        Self {
            is_pair: matches!(competitors, Competitors::Pair { .. }),
            formula: formula_of(tasks.iter().copied()),
            margin,
            voids: tasks.iter().any(|task| task.on_failure == OnFailure::Run),
            failures_flatter: false,
            tasks: tasks.len(),
            taken: 0,
            skipped: 0,
            sequences: vec![vec![Sequence::default(); sides.len()]; sides.len()],
            sides,
            shown: None,
        }
    }

    /// The sides whose results on further tasks count. There are none once the race is over.
    pub(crate) fn running(&self) -> Vec<usize> {
        let is_running = |&side: &usize| self.sides[side].dropped.is_none();
        let sides = (0..self.sides.len()).filter(is_running);
        if self.verdict().is_some() { Vec::new() } else { sides.collect() }
    }

    /// Takes the next task, with a result for each of [`Race::running`].
    pub(crate) fn add(&mut self, task: Task, results: Vec<SideResult>) {
        let (running, task) = (self.running(), TaskResults::new(task, results));
        self.failures_flatter |=
            self.formula == Formula::Sum && task.task.baseline.failure_could_improve_sum();
        let worths = task.mean_worths(self.formula);
        for ((&side, result), &new) in running.iter().zip(&task.results).zip(&worths) {
            let own = &mut self.sides[side];
            (own.trials, own.worth) = (own.trials + 1, own.worth + new);
            own.failures += usize::from(result.failed() > 0);
            for (&other, &old) in running.iter().zip(&worths).filter(|(other, _)| **other != side) {
                self.sequences[side][other].add(old.value(), new.value(), (new - old).value());
            }
        }
        self.taken += 1;
        if self.shown.is_none() {
            self.shown = if self.is_pair { self.test_pair() } else { self.test_settings(&running) };
        }
        if self.is_pair && self.shown.is_some() {
            self.sides[1].dropped.get_or_insert((self.taken, 0));
        }
    }

    /// Passes over a task that says nothing of the solvers, as when the judge fails on it.
    pub(crate) fn skip(&mut self) {
        (self.taken, self.skipped) = (self.taken + 1, self.skipped + 1);
    }

    pub(crate) fn standing(&self) -> Standing {
        let (verdict, sides @ [first, second]) = (self.verdict(), self.first_two());
        let Side { trials, failures, .. } = self.sides[first];
        let mut estimate = self.estimate(first, second);
        if self.are_all_tied(sides) {
            estimate.interval = Some([0.0; 2]);
        }
        // At any higher failure rate, this many trials without a failure have a chance below 1 in
        // 20.
        let rate = 1.0 - (1.0 - CONFIDENCE).powf(1.0 / trials as f64);
        let dropped = self.sides.iter().enumerate().filter_map(|(side, it)| {
            let (_, leader) = it.dropped.filter(|_| !self.is_pair)?;
            let (estimate, by_failure) = (self.estimate(side, leader), self.is_void(side));
            Some(Dropped { side, pairs: it.trials, estimate, by_failure })
        });
        let mut dropped: Vec<_> = dropped.collect();
        dropped.sort_by_key(|dropped| dropped.pairs);
        Standing {
            verdict,
            by_failure: verdict.is_some()
                && (self.is_void(first)
                    || self.is_void(second) && verdict == Some(RaceVerdict::Better)),
            is_confirming: verdict.is_none() && self.shown.is_some(),
            sides,
            pairs: self.sequences[first][second].pairs,
            estimate,
            trials,
            failures,
            failure_rate_below: (failures == 0 && trials > 0).then_some(if trials == self.tasks {
                0.0
            } else {
                rate
            }),
            dropped,
        }
    }

    fn verdict(&self) -> Option<RaceVerdict> {
        let (sides @ [first, second], is_at_end) = (self.first_two(), self.taken == self.tasks);
        if self.is_void(first) {
            let is_worse = self.is_pair && !self.is_void(second);
            return Some(if is_worse { RaceVerdict::Worse } else { RaceVerdict::Unclear });
        }
        match self.shown {
            Some(RaceVerdict::Better) if self.voids && !is_at_end => None,
            Some(RaceVerdict::Better) if self.voids && self.skipped > 0 => {
                Some(RaceVerdict::Unclear)
            }
            None if is_at_end && self.are_all_tied(sides) => Some(RaceVerdict::Same),
            None if is_at_end => Some(RaceVerdict::Unclear),
            shown => shown,
        }
    }

    /// The challenger and the baseline; or the leading setting and its nearest rival, which is the
    /// last to have left if all are out.
    fn first_two(&self) -> [usize; 2] {
        let mut sides: Vec<_> = (0..self.sides.len()).collect();
        let lasted = |side: &Side| side.dropped.map_or(usize::MAX, |(tasks, _)| tasks);
        sides.sort_by(|&one, &other| {
            let [one, other] = [one, other].map(|side| &self.sides[side]);
            let by_worth = (other.worth - one.worth).value().total_cmp(&0.0);
            lasted(other).cmp(&lasted(one)).then(by_worth)
        });
        if self.is_pair { [0, 1] } else { [sides[0], sides[1]] }
    }

    fn test_pair(&self) -> Option<RaceVerdict> {
        match () {
            () if self.is_void(1) || self.beats(0, 1) => Some(RaceVerdict::Better),
            () if self.beats(1, 0) => Some(RaceVerdict::Worse),
            () => self.is_within_margin(0, 1).then_some(RaceVerdict::Same),
        }
    }

    /// Drops the settings that are void, and those that are clearly behind the leader.
    fn test_settings(&mut self, running: &[usize]) -> Option<RaceVerdict> {
        let sound = running.iter().copied().filter(|&side| !self.is_void(side));
        let lead = |one: &usize, other: &usize| {
            (self.sides[*one].worth - self.sides[*other].worth).value()
        };
        let leader = sound.rev().max_by(|one, other| lead(one, other).total_cmp(&0.0))?;
        let rivals = running.iter().copied().filter(|&side| side != leader);
        let (out, rivals): (Vec<_>, Vec<_>) =
            rivals.partition(|&side| self.is_void(side) || self.beats(leader, side));
        out.into_iter().for_each(|side| self.sides[side].dropped = Some((self.taken, leader)));
        let are_alike = rivals.iter().all(|&side| self.is_within_margin(leader, side));
        are_alike.then_some(if rivals.is_empty() { RaceVerdict::Better } else { RaceVerdict::Same })
    }

    /// The gain of `side` over `other`. The best setting is tested against each of the others, so
    /// the allowed error rate is divided among those tests.
    fn estimate(&self, side: usize, other: usize) -> Estimate {
        self.sequences[side][other].estimate((1.0 - CONFIDENCE) / (self.sides.len() - 1) as f64)
    }

    fn beats(&self, side: usize, other: usize) -> bool {
        // Where a failure would make a sum look better, a side that fails more often is never
        // called better.
        let fails_more = self.sides[side].failures > self.sides[other].failures;
        let interval = match self.is_pair && side == 1 {
            true => self.estimate(other, side).interval.map(|[_, high]| -high),
            false => self.estimate(side, other).interval.map(|[low, _]| low),
        };
        interval.is_some_and(|least| least > 0.0) && !(self.failures_flatter && fails_more)
    }

    fn is_within_margin(&self, side: usize, other: usize) -> bool {
        let interval = self.estimate(side, other).interval;
        interval.is_some_and(|ends| ends.iter().all(|end| end.abs() <= self.margin))
    }

    fn is_void(&self, side: usize) -> bool {
        self.voids && (self.sides[side].failures > 0 || self.sides[side].has_failed_before)
    }

    /// Whether they scored the same on every task that there is.
    fn are_all_tied(&self, [side, other]: [usize; 2]) -> bool {
        let Sequence { pairs, differences, .. } = self.sequences[side][other];
        pairs == self.tasks && differences == 0
    }
}

#[cfg(test)]
mod tests;
