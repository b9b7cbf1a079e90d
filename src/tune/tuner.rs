//! The tuner: divides the budget between the search and the final race, and gives the outcome.
//!
//! It is asked for runs and told their results, in any order, with any number in flight.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::confirmation::{Confirmation, Gain, Pair};
use super::policy::{Expressions, Policy, Tasks};
use super::response::Objective;
use super::sampler::Sampler;
use super::search::Search;
use super::space::{Setting, Space};
use crate::base::Rng;

/// A task's first run only shows the task's typical score. So only as many tasks are used as can
/// get this many runs each.
const RUNS_A_TASK: usize = 12;
/// The final choice waits until at most one in this many of the search's runs is still in flight.
const RUNS_FOR_ONE_LATE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Budget {
    /// The total number of runs, including the race and any from before a resume.
    Runs(usize),
    /// The share of the time that is used.
    Time(f64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Search,
    /// The two sides of the race.
    Defaults,
    Challenger,
}

/// One run of the solver.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Probe {
    pub(crate) setting: Setting,
    /// In the race, the solver is given these in place of their values in `setting`, so that what
    /// is raced is the very text that is printed.
    pub(crate) expressions: Expressions,
    pub(crate) task: usize,
    /// Stands for a seed. Only the two runs of a pair in the race share one.
    pub(crate) round: u64,
    pub(crate) role: Role,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ask {
    Run(Probe),
    /// There is no run to start until a result is told.
    Wait,
    Done,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Outcome {
    /// The challenger, unless the search and the race together do not favour it: then the defaults.
    pub(crate) choice: Policy,
    /// The best setting found, other than the defaults.
    pub(crate) challenger: Policy,
    pub(crate) race: Option<Gain>,
    /// Each dimension's share. All are 0 if none was seen to matter.
    pub(crate) importance: Vec<f64>,
    pub(crate) runs: usize,
    pub(crate) failures: usize,
}

/// A pair in the race: the defaults, then the challenger.
struct OpenPair {
    task: usize,
    is_asked: [bool; 2],
    scores: [Option<Option<f64>>; 2],
}

pub(crate) struct Tuner {
    objective: Objective,
    search: Search,
    sampler: Sampler,
    /// Set once the race has begun.
    challenger: Option<Policy>,
    /// By round.
    pairs: BTreeMap<u64, OpenPair>,
    /// The rounds of the pairs with a side that is not yet asked for.
    open: Vec<u64>,
    next_round: u64,
    told: usize,
    failures: usize,
    outstanding: usize,
    rng: Rng,
}

impl Tuner {
    /// `past` holds the runs of an earlier tuner with the same arguments, which this one resumes.
    pub(crate) fn new(
        space: Space,
        objective: Objective,
        tasks: Tasks,
        seed: u64,
        past: &[(Probe, Option<f64>)],
    ) -> Self {
        let sampler = Sampler::new(tasks.count(), &mut Rng::new(seed));
        // A resumed tuner keeps the order of the tasks, but gets a new random stream so that it
        // does not repeat settings.
        let mut rng = Rng::new(!seed.wrapping_add(past.len() as u64));
        let mut tuner = Self {
            objective,
            search: Search::new(space, objective, tasks, Rng::new(rng.bits())),
            sampler,
            challenger: None,
            pairs: BTreeMap::new(),
            open: Vec::new(),
            next_round: past.iter().map(|(probe, _)| probe.round + 1).max().unwrap_or(0),
            told: 0,
            failures: 0,
            outstanding: past.len(),
            rng,
        };
        for (probe, score) in past {
            tuner.tell(probe, *score);
        }
        let open = tuner.pairs.iter().filter(|(_, pair)| pair.is_asked != [true; 2]);
        tuner.open = open.map(|(round, _)| *round).collect();
        if tuner.challenger.is_some() {
            tuner.search.conclude();
        }
        tuner
    }

    /// The next run. It may be called again before earlier results are told.
    pub(crate) fn ask(&mut self, budget: Budget) -> Ask {
        let asked = self.told + self.outstanding;
        let (total, is_spent) = match budget {
            Budget::Runs(runs) => (runs, asked >= runs),
            // The floor keeps the estimate of all runs from being huge in the first moments.
            Budget::Time(used) => (((asked + 1) as f64 / used.max(0.02)) as usize, used >= 1.0),
        };
        let searching = total - 2 * pairs_within(total);
        let is_racing = self.challenger.is_some() || !self.pairs.is_empty() || asked >= searching;
        if is_spent {
            return Ask::Done;
        }
        // Leave a core idle rather than choose while much of the search is in flight.
        if is_racing && self.challenger.is_none() && self.outstanding * RUNS_FOR_ONE_LATE > asked {
            return Ask::Wait;
        }
        self.outstanding += 1;
        Ask::Run(if is_racing { self.race() } else { self.explore(asked, searching) })
    }

    /// Of a budget of `runs`, those that can be asked for before it waits for the search's results.
    pub(crate) fn runs_ahead(&self, runs: usize) -> usize {
        let (asked, searching) = (self.told + self.outstanding, runs - 2 * pairs_within(runs));
        if self.challenger.is_none() { searching } else { runs }.saturating_sub(asked)
    }

    /// Whether the next run is the second of a pair.
    pub(crate) fn has_open_pair(&self) -> bool {
        !self.open.is_empty()
    }

    fn explore(&mut self, asked: usize, searching: usize) -> Probe {
        let point = self.search.propose(searching, self.outstanding);
        let in_use = (asked / 3).min(searching / RUNS_A_TASK).max(2);
        let task = self.sampler.next_to_search(in_use, &self.search.rates, &mut self.rng);
        self.next_round += 1;
        let (setting, expressions) = (self.search.setting_on(point, task), Expressions::new());
        Probe { setting, expressions, task, round: self.next_round - 1, role: Role::Search }
    }

    fn race(&mut self) -> Probe {
        let challenger = self.challenger().clone();
        let round = self.open.pop().unwrap_or_else(|| {
            let task = self.sampler.next_to_race(&self.search.rates, &mut self.rng);
            self.pairs.insert(self.next_round, OpenPair::new(task));
            self.open.push(self.next_round);
            self.next_round += 1;
            self.next_round - 1
        });
        let pair = self.pairs.get_mut(&round).expect("an open round has a pair");
        // Going first may help or hurt, so the sides take turns.
        let first = (round % 2) as usize;
        let side = if pair.is_asked[first] { 1 - first } else { first };
        pair.is_asked[side] = true;
        let (policy, role) = match side {
            0 => (self.search.defaults.clone(), Role::Defaults),
            _ => (challenger, Role::Challenger),
        };
        let setting = self.search.features.setting_on(&self.search.declared, &policy, pair.task);
        Probe { setting, expressions: policy.expressions, task: pair.task, round, role }
    }

    fn challenger(&mut self) -> &Policy {
        self.challenger.get_or_insert_with(|| {
            self.search.conclude();
            self.sampler.end_round();
            self.search.challenger()
        })
    }

    /// Tells a run's result. `score` is `None` if the run crashed, or its answer does not count.
    pub(crate) fn tell(&mut self, probe: &Probe, score: Option<f64>) {
        let score = score.filter(|score| score.is_finite());
        self.outstanding -= 1;
        self.told += 1;
        self.failures += usize::from(score.is_none());
        if probe.role == Role::Search {
            self.sampler.mark_as_seen(probe.task);
            return self.search.tell(&probe.setting, probe.task, score);
        }
        let side = usize::from(probe.role == Role::Challenger);
        let pair = self.pairs.entry(probe.round).or_insert(OpenPair::new(probe.task));
        (pair.is_asked[side], pair.scores[side]) = (true, Some(score));
        if probe.role == Role::Challenger {
            let Search { features, declared, .. } = &self.search;
            let policy = || features.policy(declared, &probe.setting, probe.expressions.clone());
            self.challenger.get_or_insert_with(policy);
        }
    }

    /// In place of [`Tuner::tell`], for a run that was stopped. It costs nothing of the budget.
    pub(crate) fn forget(&mut self) {
        self.outstanding -= 1;
    }

    /// The best setting so far, if the runs show that the parameters matter.
    pub(crate) fn best_setting(&self) -> Option<Policy> {
        self.challenger.clone().or_else(|| self.search.best_setting.clone())
    }

    /// What the runs so far show. `confirm` gives the gain in the race, or None without a pair.
    pub(crate) fn finish(mut self, confirm: fn(&Confirmation) -> Option<Gain>) -> Outcome {
        let challenger = self.challenger().clone();
        let pair = |pair: &OpenPair| {
            let scores = [pair.scores[0]?, pair.scores[1]?];
            Some(Pair { task: pair.task, rate: self.search.rates[pair.task], scores })
        };
        let pairs: Vec<_> = self.pairs.values().filter_map(pair).collect();
        let is_on_unseen_tasks = pairs.iter().all(|pair| !self.sampler.is_seen(pair.task));
        // Ask for more confidence if the search saw no gain, or chose on these very tasks, since a
        // win is then more likely to be luck.
        let estimated_lead = self.search.estimated_lead(&challenger);
        let confidence = if estimated_lead > 2.0 && is_on_unseen_tasks { 0.95 } else { 0.99 };
        let objective = self.objective;
        let race = confirm(&Confirmation { pairs, objective, is_on_unseen_tasks, confidence });
        let is_favoured = match race {
            Some(race) if race.shows_gain() || race.shows_loss() => race.shows_gain(),
            _ => estimated_lead + 0.5 * race.map_or(0.0, |race| race.lead) > 1.0,
        };
        let choice = if is_favoured { &challenger } else { &self.search.defaults }.clone();
        let importance = self.search.importance(&challenger);
        Outcome { choice, challenger, race, importance, runs: self.told, failures: self.failures }
    }
}

impl OpenPair {
    fn new(task: usize) -> Self {
        Self { task, is_asked: [false; 2], scores: [None; 2] }
    }
}

/// A tenth of the runs go to the race, and up to a quarter where that would show nothing.
fn pairs_within(runs: usize) -> usize {
    (runs / 20).max((runs / 8).min(12))
}
