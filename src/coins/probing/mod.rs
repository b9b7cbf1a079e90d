//! The planner of a run with a purse. It reads every task, and tests the most doubtful purchases
//! with short trials, called probes. It then hands the rest of the time to a plain run or a night,
//! in which each task is solved with the purchases that would be submitted.

mod estimates;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use self::estimates::{Candidate, TaskEstimate, choose, learn, margin};
use super::options::PurchaseOptions;
use crate::plan::{Moment, Next, Observation, Planner, Profile, Purpose, Trial};
use crate::solve::Score;

/// The number of rounds of probes. Each round is chosen from the results of the earlier ones.
const PROBE_ROUNDS: usize = 3;
/// A probe's length on a task of typical size, as a fraction of a task's time; and its upper limit.
const PROBE_SHARE: f64 = 0.04;
const LONGEST_PROBE: Duration = Duration::from_secs(30);
/// With less time per unit of area, a search stays near its first rough answer. The gain that a
/// purchase shows there says little about its gain in a long trial.
const LEAST_TIME_PER_AREA: Duration = Duration::from_micros(15);
const SHORTEST_PROBE: Duration = Duration::from_millis(20);
/// A task whose probe would take more than this fraction of its time is not probed. It uses the
/// estimates of similar tasks.
const LARGEST_PROBE_SHARE: f64 = 0.08;
/// A probe's length grows with this power of the area, so that all probes converge about as far.
const AREA_POWER: f64 = 0.6;
/// The probes per task in each round after the first.
const PROBES_PER_ROUND: f64 = 0.7;
/// A set of purchases is near the margin if this error in its log time would make it the choice.
const NEAR: f64 = 0.04;
/// How much the log time falls when the search effort is multiplied by e.
const GAIN_PER_E_FOLD: f64 = 0.02;

/// The inputs of the planner, and the function that makes the planner which follows it.
pub(crate) struct ProbingPlanner<F> {
    /// The purse, minus what the user's own purchases cost.
    coins: u64,
    profiles: Vec<Profile>,
    /// None for a task for which nothing can be bought.
    options: Vec<Option<PurchaseOptions>>,
    /// The time that there is for each task, or its units of work as microseconds.
    allowance: Duration,
    is_work: bool,
    /// Makes the next planner from each task's purchases, and the fraction of the allowance left.
    follow_up: F,
    estimates: Vec<TaskEstimate>,
    queue: VecDeque<Trial>,
    running: usize,
    probe_rounds: usize,
    spent: Duration,
    chosen: Option<Chosen>,
}

struct Chosen {
    purchases: Vec<Option<String>>,
    share: f64,
    planner: Box<dyn Planner>,
}

impl<F: FnMut(&[Option<String>], f64) -> Box<dyn Planner>> ProbingPlanner<F> {
    pub(crate) fn new(
        coins: u64,
        (profiles, options): (Vec<Profile>, Vec<Option<PurchaseOptions>>),
        (allowance, is_work): (Duration, bool),
        follow_up: F,
    ) -> Self {
        let limit = allowance.max(LONGEST_PROBE);
        let first_trial = |task: usize| {
            Trial::new(task, profiles[task].first().solver, Purpose::FirstAnswer, limit)
        };
        let queue =
            (0..profiles.len()).filter(|&task| options[task].is_some()).map(first_trial).collect();
        let (running, probe_rounds, spent, chosen) = (0, 0, Duration::ZERO, None);
        Self {
            coins,
            profiles,
            options,
            allowance,
            is_work,
            follow_up,
            estimates: Vec::new(),
            queue,
            running,
            probe_rounds,
            spent,
            chosen,
        }
    }

    fn area(&self, task: usize) -> f64 {
        self.options[task].as_ref().map_or(1.0, |options| options.area)
    }

    fn probe_length(&self, task: usize, usual_size: f64) -> Duration {
        let share = PROBE_SHARE * self.area(task).powf(AREA_POWER) / usual_size;
        let length = self.allowance.mul_f64(share.min(LARGEST_PROBE_SHARE));
        length.min(LONGEST_PROBE).max(self.least_useful_length(task))
    }

    fn least_useful_length(&self, task: usize) -> Duration {
        LEAST_TIME_PER_AREA.mul_f64(self.area(task)).max(SHORTEST_PROBE)
    }

    /// Queues the next probes, or else makes the choice.
    fn advance(&mut self) {
        self.estimates.sort_by_key(|estimate| estimate.task);
        learn(&mut self.estimates);
        let candidates: Vec<_> =
            self.estimates.iter().map(|it| it.candidates(self.coins)).collect();
        let choice = choose(&candidates, self.coins);
        if self.probe_rounds < PROBE_ROUNDS {
            let wanted = self.next_probes(&candidates, &choice);
            self.queue_probes(wanted);
            self.probe_rounds += 1;
            return;
        }
        let mut purchases = vec![None; self.profiles.len()];
        for ((estimate, candidates), place) in self.estimates.iter().zip(candidates).zip(choice) {
            purchases[estimate.task] =
                Some(candidates[place].purchases.clone()).filter(|it| !it.is_empty());
        }
        let with_options = self.options.iter().flatten().count().max(1);
        let used = self.spent.as_secs_f64() / (self.allowance.as_secs_f64() * with_options as f64);
        let share = if used < 0.5 { 1.0 - used } else { 0.5 };
        self.chosen =
            Some(Chosen { planner: (self.follow_up)(&purchases, share), purchases, share });
    }

    /// The probes to run next, each as an index into the beliefs and a set of purchases. The first
    /// round probes the present choice and its baseline. Later ones probe any new choice, and then
    /// the alternatives that are closest to being chosen.
    fn next_probes(&self, candidates: &[Vec<Candidate>], choice: &[usize]) -> Vec<(usize, String)> {
        let rate = margin(candidates, self.coins);
        let net = |it: &Candidate| it.worth - rate * it.price as f64;
        let (mut required, mut close) = (Vec::new(), Vec::new());
        for (place, (estimate, candidates)) in self.estimates.iter().zip(candidates).enumerate() {
            if self.least_useful_length(estimate.task) > self.allowance.mul_f64(LARGEST_PROBE_SHARE)
            {
                continue;
            }
            let (chosen, weight) = (&candidates[choice[place]], estimate.options.valuation.weight);
            let is_new = |it: &&Candidate| !estimate.probes.contains_key(&it.purchases);
            let alternatives =
                candidates.iter().filter(is_new).filter(|it| it.purchases != chosen.purchases);
            let alternatives = alternatives.filter(|it| it.price <= self.coins);
            let nearest = alternatives.map(|it| ((net(chosen) - net(it)) / weight, it));
            let nearest = nearest.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(gap, _)| *gap < NEAR);
            if chosen.price > 0 || nearest.is_some() {
                let mut needed: Vec<_> =
                    [&candidates[0], chosen].into_iter().filter(is_new).collect();
                needed.dedup_by_key(|it| it.price);
                required.extend(needed.iter().map(|it| (place, it.purchases.clone())));
                let nearest = nearest.filter(|(_, it)| it.price > 0);
                close.extend(nearest.map(|(gap, it)| (gap, place, it.purchases.clone())));
            }
        }
        close.sort_by(|a, b| a.0.total_cmp(&b.0));
        let most = (PROBES_PER_ROUND * self.estimates.len() as f64).ceil() as usize;
        let close = close.into_iter().take(most.saturating_sub(required.len()));
        required.into_iter().chain(close.map(|(_, place, purchases)| (place, purchases))).collect()
    }

    fn queue_probes(&mut self, wanted: Vec<(usize, String)>) {
        let sizes = self.estimates.iter().map(|estimate| self.area(estimate.task).powf(AREA_POWER));
        let usual_size = sizes.sum::<f64>() / self.estimates.len() as f64;
        for (place, purchases) in wanted {
            let task = self.estimates[place].task;
            let limit = self.probe_length(task, usual_size);
            self.estimates[place].long_trial_gain =
                GAIN_PER_E_FOLD * self.allowance.div_duration_f64(limit).max(1.0).ln();
            self.spent += limit;
            self.queue.push_back(Trial {
                variant: Some(purchases).filter(|it| !it.is_empty()),
                work: self.is_work.then_some(limit.as_micros() as u64),
                ..Trial::new(task, self.profiles[task].first().solver, Purpose::Probe, limit)
            });
        }
    }
}

impl<F: FnMut(&[Option<String>], f64) -> Box<dyn Planner> + Send> Planner for ProbingPlanner<F> {
    fn next(&mut self, now: Moment) -> Next {
        loop {
            if let Some(Chosen { purchases, share, planner }) = &mut self.chosen {
                let mut next = planner.next(now);
                if let Next::Run(trial) = &mut next {
                    trial.variant.clone_from(&purchases[trial.task]);
                    let work = (self.allowance.as_micros() as f64 * *share).ceil() as u64;
                    trial.work =
                        (self.is_work && self.options[trial.task].is_some()).then_some(work);
                }
                return next;
            } else if let Some(mut trial) = self.queue.pop_front() {
                self.running += 1;
                trial.limit = trial.limit.min(now.left.unwrap_or(Duration::MAX));
                return Next::Run(trial);
            } else if self.running > 0 {
                return Next::Wait(None);
            }
            self.advance();
        }
    }

    fn observe(&mut self, trial: &Trial, seen: &Observation, now: Moment) {
        if let Some(chosen) = &mut self.chosen {
            return chosen.planner.observe(trial, seen, now);
        }
        self.running -= 1;
        let time = |score: &Option<_>| score.as_ref().and_then(Score::value);
        if let (Purpose::FirstAnswer, Some(options)) = (trial.purpose, &self.options[trial.task]) {
            self.estimates.push(TaskEstimate::new(
                trial.task,
                options.clone(),
                time(&seen.record.own),
            ));
        } else if let Ok(place) = self.estimates.binary_search_by_key(&trial.task, |it| it.task) {
            let found = time(&seen.record.own)
                .or(time(&seen.record.kept).filter(|_| seen.record.failure.is_none()));
            let purchases = trial.variant.clone().unwrap_or_default();
            self.estimates[place].probes.insert(purchases, found.map(|time| time.max(1.0).ln()));
        }
    }
}
