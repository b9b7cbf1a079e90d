//! Shares time among arms, as a multi-armed bandit does. An **arm** is one solver on one task.
//!
//! A trial either **exploits**, by running an arm that has gained lately, or **explores**, by
//! running a solver on the task where it has waited longest. Time is divided in proportion to
//! **weight**. An arm's weight is the square of its [`GainRate`]. The weight of a solver's exploring
//! comes from the rate of its exploring trials, which estimates what any of its arms may gain.
//!
//! Each solver also keeps a minimum share for exploring, which is large until it has been tried for
//! long enough. Its arms on tasks without an answer form a separate [`Group`], since finding a
//! first answer says little about improving one.
//!
//! A trial's expected time is charged when it starts, and corrected when it ends. So the shares
//! hold however many trials are running and however late their results come. Each step takes time
//! linear in the number of solvers and logarithmic in the number of arms.

use std::collections::BTreeSet;

use super::weights::Weights;
use crate::base::Rng;
use crate::plan::trial::SolverProfile;
use crate::store::GainRate;

/// The share of the time that is always spent on exploring.
const LEAST_EXPLORING: f64 = 0.12;
/// A solver has had a **fair trial** after this part of the night and at least this many trials. If
/// it has not gained by then, its minimum share has fallen to half of its even share.
const FAIR_PART_OF_NIGHT: f64 = 0.25;
const FAIR_TRIALS: f64 = 10.0;
/// The factor on the rate of an arm that starts from nothing. Its trials are independent, so each
/// new best makes the next one less likely.
const CONSTRUCTOR_WEIGHT: f64 = 0.4;
/// A solver's usual time is about the mean of this many of its latest trials.
const TIMED_TRIALS: f64 = 5.0;
/// From this many failures in a row, each further one halves a solver's share, down to 1 in 64.
const FAILURES_WITHOUT_PENALTY: u32 = 3;
const MOST_HALVINGS: u32 = 6;
/// The unit of [`Group::factor_sum`], which is a whole number so that rounding errors do not build up.
const FIXED_POINT_ONE: f64 = (1u64 << 40) as f64;

pub(super) struct Shares {
    arms: Vec<Arm>,
    groups: Vec<Group>,
    /// The seconds by which each **account** is behind its share of the time. There is one for each
    /// group's exploring, and the last is for exploiting.
    credits: Vec<f64>,
    /// The number of trials that have started.
    clock: u64,
    /// How long the latest trial took, as a guess for a solver that has not run tonight.
    last_seconds: f64,
    /// Each arm's weight, and its chance in the draw, which is its weight over its time for one
    /// trial.
    weights: Weights,
    draw_weights: Weights,
    rng: Rng,
}

struct Arm {
    solver: usize,
    takes_best: bool,
    rate: GainRate,
    /// When it last started, by [`Shares::clock`]. 0 puts it before those that have been tried.
    last_started: u64,
    /// How long its last trial took.
    seconds: Option<f64>,
    priority: Option<Priority>,
}

/// The priority of an arm that can run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Priority {
    /// Whether it goes before all else, as a task's first answer does.
    pub(super) is_urgent: bool,
    /// Whether it is in search of its task's first answer.
    pub(super) is_unsolved: bool,
    /// Breaks ties between arms that have waited equally long.
    pub(super) order: u64,
    /// How many trials are running on its task. Only one of them can give the best answer.
    pub(super) running_on_task: u32,
}

/// An arm's sort key in its group's queue: whether it is not urgent, [`Arm::last_started`],
/// [`Priority::order`], and its index.
type QueueKey = (bool, u64, u64, usize);

/// One solver on all tasks that have an answer, or on all that have none.
#[derive(Clone, Default)]
struct Group {
    is_unsolved: bool,
    /// Its arms that can run, and the sum of their [`Arm::concurrency_factor`].
    queue: BTreeSet<QueueKey>,
    factor_sum: u64,
    /// The gain rate of its exploring trials.
    rate: GainRate,
    /// How long its trials have taken lately.
    seconds: Option<f64>,
    trials: f64,
    /// Whether it has gained tonight, or earlier runs have left one of its arms a rate.
    has_gained: bool,
    failures_in_a_row: u32,
}

/// An arm that was chosen for a trial.
#[derive(Debug)]
pub(super) struct Pick {
    pub(super) arm: usize,
    group: usize,
    is_urgent: bool,
    /// Which account pays, and the seconds that it has been charged.
    account: usize,
    charged: f64,
    /// Each account's share at the time, so that a charge which proves wrong is undone exactly.
    shares: Vec<f64>,
}

impl Pick {
    pub(super) fn seeks_a_first_answer(&self) -> bool {
        self.group % 2 == 1
    }
}

/// What came of a trial.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    pub(super) seconds: f64,
    /// None if it says nothing of further gains.
    pub(super) points: Option<f64>,
    pub(super) has_failed: bool,
}

impl Arm {
    fn group(&self) -> usize {
        2 * self.solver + usize::from(self.priority.is_some_and(|priority| priority.is_unsolved))
    }

    fn queue_key(&self, number: usize) -> Option<QueueKey> {
        self.priority
            .map(|priority| (!priority.is_urgent, self.last_started, priority.order, number))
    }

    /// The factor on its weight for the trials that are already running on its task. It falls
    /// steeply, since trials that run at once cannot build on each other. In simulated nights the
    /// fifth power did better than the cube.
    fn concurrency_factor(&self) -> f64 {
        self.priority.map_or(0.0, |priority| f64::from(1 + priority.running_on_task).powi(-5))
    }

    fn weight(&self) -> f64 {
        let factor = if self.takes_best { 1.0 } else { CONSTRUCTOR_WEIGHT };
        weight(self.rate.per_second() * factor) * self.concurrency_factor()
    }
}

fn weight(points_a_second: f64) -> f64 {
    points_a_second.powi(2).min(1e200)
}

impl Group {
    fn is_urgent(&self) -> bool {
        self.queue.first().is_some_and(|(can_wait, ..)| !can_wait)
    }

    /// The factor by which failures in a row reduce its share.
    fn failure_factor(&self) -> f64 {
        let halvings = self.failures_in_a_row.saturating_sub(FAILURES_WITHOUT_PENALTY);
        1.0 / f64::from(1 << halvings.min(MOST_HALVINGS))
    }

    /// Its weight when nothing is known. This lies between equal trials and equal time: a quick
    /// solver gets more trials than a slow one, and a slow one more time.
    fn even_weight(&self) -> f64 {
        self.queue.len() as f64
            * self.seconds.unwrap_or(1.0).max(1e-4).sqrt()
            * self.failure_factor()
    }

    /// The fraction of its even share that it keeps, whatever the others gain. Their gains say
    /// nothing about how large its own may be, so until its first gain this shrinks only as the
    /// night passes and it gets trials.
    fn least_part(&self, part_of_night: f64) -> f64 {
        let fair_trials = (part_of_night / FAIR_PART_OF_NIGHT).min(self.trials / FAIR_TRIALS);
        match (self.is_unsolved, self.has_gained) {
            (true, _) => 1.0,
            (_, true) => LEAST_EXPLORING,
            _ => (1.0 / (1.0 + fair_trials.powi(2))).max(LEAST_EXPLORING),
        }
    }

    /// The total weight of its arms, estimated from its exploring trials.
    fn weight(&self) -> f64 {
        weight(self.rate.per_second()) * self.factor_sum as f64 / FIXED_POINT_ONE
            * self.failure_factor()
    }
}

impl Shares {
    /// None of the arms can run yet.
    pub(super) fn new<'a>(arms: impl Iterator<Item = &'a SolverProfile>, seed: u64) -> Self {
        let arm = |&SolverProfile { solver, takes_best, rate, .. }| Arm {
            solver,
            takes_best,
            rate,
            last_started: 0,
            seconds: None,
            priority: None,
        };
        let arms: Vec<_> = arms.map(arm).collect();
        let count = 2 * arms.iter().map(|arm| arm.solver + 1).max().unwrap_or(0);
        let group = |number| Group { is_unsolved: number % 2 == 1, ..Group::default() };
        let mut groups: Vec<_> = (0..count).map(group).collect();
        for arm in &arms {
            groups[arm.group()].has_gained |= arm.rate.per_second() > 0.0;
        }
        Self {
            groups,
            credits: vec![0.0; count + 1],
            clock: 0,
            last_seconds: 1.0,
            weights: Weights::new(arms.len()),
            draw_weights: Weights::new(arms.len()),
            rng: Rng::new(seed),
            arms,
        }
    }

    /// Sets an arm's priority. None means that it cannot run.
    pub(super) fn set_priority(&mut self, arm: usize, priority: Option<Priority>) {
        if self.arms[arm].priority != priority {
            self.change(arm, |arm| arm.priority = priority);
        }
    }

    /// The arm for the next trial, if any can run, when this part of the night is over.
    pub(super) fn pick(&mut self, part_of_night: f64) -> Option<Pick> {
        let shares = self.account_shares(part_of_night);
        let drawn = self.draw_weights.draw(self.rng.unit().into());
        let longest_waiting =
            self.groups.iter().map(|it| it.queue.first().map(|queue_key| queue_key.3));
        // Choose the account whose credit will soonest cover half of its next trial. A solver that
        // has neither run nor gained goes first.
        let candidate = |(account, arm): (usize, Option<usize>)| {
            let arm = arm.filter(|_| shares[account] > 0.0)?;
            let has_gained = self.groups[self.arms[arm].group()].has_gained;
            let seconds = self.likely_seconds(arm).or(has_gained.then_some(self.last_seconds));
            let time_until_due =
                |seconds: f64| (seconds / 2.0 - self.credits[account]) / shares[account];
            Some((seconds.map_or(f64::MIN, time_until_due), account, arm))
        };
        let candidates = longest_waiting.chain([drawn]).enumerate().filter_map(candidate);
        let (_, account, arm) = candidates.min_by(|one, other| one.0.total_cmp(&other.0))?;
        let group = self.arms[arm].group();
        let is_urgent = self.groups[group].is_urgent();
        Some(Pick { arm, group, is_urgent, account, charged: 0.0, shares })
    }

    /// A trial begins with a `limit` in seconds. It is charged its likely time at once, so that the
    /// picks for other cores allow for it.
    pub(super) fn start(&mut self, pick: &mut Pick, limit: f64) {
        self.groups[pick.group].seconds.get_or_insert(limit);
        self.charge(pick, self.likely_seconds(pick.arm).unwrap_or(limit).min(limit));
        self.clock += 1;
        let clock = self.clock;
        self.change(pick.arm, |arm| arm.last_started = clock);
    }

    pub(super) fn finish(
        &mut self,
        mut pick: Pick,
        Outcome { seconds, points, has_failed }: Outcome,
    ) {
        self.charge(&mut pick, seconds);
        self.last_seconds = seconds;
        // First tries on unsolved tasks are left out of the rate: that one found an answer says
        // nothing about the tasks on which the first try failed.
        let is_exploring = pick.account < self.groups.len() && !pick.is_urgent;
        let group = &mut self.groups[pick.group];
        group.failures_in_a_row = if has_failed { group.failures_in_a_row + 1 } else { 0 };
        group.trials += 1.0;
        let (usual, weight) =
            (group.seconds.unwrap_or(seconds), 1.0 / group.trials.min(TIMED_TRIALS));
        group.seconds = Some(usual + (seconds - usual) * weight);
        group.has_gained |= points > Some(0.0);
        if let Some(points) = points.filter(|_| is_exploring) {
            group.rate.add(points, seconds);
        }
        let of_the_arm = points.filter(|_| !group.is_unsolved);
        self.change(pick.arm, |arm| {
            arm.seconds = Some(seconds);
            of_the_arm.into_iter().for_each(|points| arm.rate.add(points, seconds));
        });
    }

    /// The arm has a new answer to start from. Its failures to gain on the old one are forgotten,
    /// and it is the next that its solver explores.
    pub(super) fn restart(&mut self, arm: usize) {
        self.change(arm, |arm| (arm.rate, arm.last_started) = (arm.rate.restarted(), 0));
    }

    /// Adds to the arm's latest gain the points that improvers have since gained from that answer.
    pub(super) fn credit(&mut self, arm: usize, points: f64) {
        self.change(arm, |arm| arm.rate.raise(points));
    }

    fn likely_seconds(&self, arm: usize) -> Option<f64> {
        self.arms[arm].seconds.or(self.groups[self.arms[arm].group()].seconds)
    }

    /// Each account's share of the time. It is 0 for an account with no arm that can run. While any
    /// group has an urgent arm, it is also 0 for all accounts without one.
    fn account_shares(&self, part_of_night: f64) -> Vec<f64> {
        let is_urgent = self.groups.iter().any(Group::is_urgent);
        let takes_part = |group: &&Group| !group.queue.is_empty() && group.is_urgent() == is_urgent;
        let evens: f64 = self.groups.iter().filter(takes_part).map(Group::even_weight).sum();
        let exploiting = if self.draw_weights.total() > 0.0 { self.weights.total() } else { 0.0 };
        let weights = exploiting + self.groups.iter().map(Group::weight).sum::<f64>();
        let share = |group: &Group| match group.even_weight() / evens {
            _ if !takes_part(&group) => 0.0,
            even if is_urgent || weights == 0.0 => even,
            even => (group.weight() / weights).max(even * group.least_part(part_of_night)),
        };
        let mut shares: Vec<_> = self.groups.iter().map(share).collect();
        let exploring: f64 = shares.iter().sum();
        let rest = if is_urgent || exploiting == 0.0 { 0.0 } else { (1.0 - exploring).max(0.0) };
        shares.push(rest);
        shares.iter_mut().filter(|it| **it > 0.0).for_each(|share| *share /= exploring + rest);
        shares
    }

    /// Sets the pick's total charge to `seconds`. Its account pays the difference from the earlier
    /// charge, and every account is credited with its share of that.
    fn charge(&mut self, pick: &mut Pick, seconds: f64) {
        let more = seconds - std::mem::replace(&mut pick.charged, seconds);
        self.credits.iter_mut().zip(&pick.shares).for_each(|(credit, it)| *credit += it * more);
        self.credits[pick.account] -= more;
    }

    /// Every change to an arm goes through here, which keeps the queues and the weights in step.
    fn change(&mut self, number: usize, change: impl FnOnce(&mut Arm)) {
        let arm = &mut self.arms[number];
        let entry = |arm: &Arm| {
            (
                arm.group(),
                arm.queue_key(number),
                (arm.concurrency_factor() * FIXED_POINT_ONE) as u64,
            )
        };
        let (group, queue_key, factor) = entry(arm);
        change(arm);
        let (new_group, new_key, new_factor) = entry(arm);
        if (group, queue_key) != (new_group, new_key) {
            queue_key.inspect(|queue_key| _ = self.groups[group].queue.remove(queue_key));
            self.groups[new_group].queue.extend(new_key);
        }
        self.groups[group].factor_sum -= factor;
        self.groups[new_group].factor_sum += new_factor;
        let weight = arm.weight();
        let seconds =
            self.likely_seconds(number).unwrap_or(self.arms[number].rate.seconds_per_gain());
        self.weights.set(number, weight);
        self.draw_weights.set(number, weight / seconds.max(1e-4));
    }
}
