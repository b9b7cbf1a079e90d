//! Shares time among arms, as a multi-armed bandit does. An **arm** is one solver on one task.
//!
//! A trial either **explores** or **exploits**. Exploring goes round all arms in turn. Exploiting
//! draws an arm with a share of the time that is in proportion to the square of its [`GainRate`].
//! Exploring has a rate too, which stands for what any arm may be worth, and so sets how the two
//! share the time. When all gains have dried up, only exploring is left: equal shares.
//!
//! Each step takes time by the logarithm of the number of arms.

use std::collections::BTreeSet;

use super::weights::Weights;
use crate::base::Rng;
use crate::store::GainRate;

/// The share of the time that is always spent on exploring.
const LEAST_EXPLORING: f64 = 0.12;
/// How much a solver's earlier trials count after each new one.
const SOLVER_MEMORY: f64 = 0.98;
/// A solver that gains less often than another is passed over in exploring, but keeps this part
/// of its turns.
const LEAST_ADMISSION: f64 = 0.25;
/// From this many failures in a row, each further one halves a solver's turns, down to 1 in 64.
const FAILURES_FORGIVEN: u32 = 3;
const MOST_HALVINGS: u32 = 6;

pub(super) struct Shares {
    arms: Vec<Arm>,
    solvers: Vec<Solver>,
    /// The arms that can run, in the order of their turns to be explored.
    queue: BTreeSet<(Turn, usize)>,
    /// The latest turn that was taken.
    clock: f64,
    exploring: GainRate,
    /// The seconds by which exploring is behind its share.
    credit: f64,
    /// Each arm's squared rate, and its chance of being drawn.
    worths: Weights,
    chances: Weights,
    rng: Rng,
}

/// Lowest first: whether it can wait, the bits of [`Arm::turn`], and [`Access::order`].
type Turn = (bool, u64, u64);

struct Arm {
    solver: usize,
    rate: GainRate,
    /// It grows by the square root of each exploring trial's time. So a quick solver gets more
    /// turns than a slow one, and a slow one more time.
    turn: f64,
    /// How long its last trial took.
    seconds: Option<f64>,
    access: Option<Access>,
}

/// How an arm that can run stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Access {
    /// Whether it goes before all else, as a task's first answer does.
    pub(super) is_urgent: bool,
    /// Breaks ties between turns.
    pub(super) order: u64,
    /// The trials that are out on its task. Only one of them can give the best answer.
    pub(super) rivals: u32,
}

/// How a solver has done on all tasks.
#[derive(Clone, Default)]
struct Solver {
    /// Of its latest exploring trials.
    trials: f64,
    gains: f64,
    seconds: Option<f64>,
    failures_in_a_row: u32,
}

/// An arm that was chosen for a trial.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pick {
    pub(super) arm: usize,
    is_exploring: bool,
    /// What a second of the trial adds to the credit, and the seconds that have been charged.
    credit: f64,
    charged: f64,
}

/// What came of a trial.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    pub(super) seconds: f64,
    /// None if it says nothing of further gains, as a task's first answer does not.
    pub(super) points: Option<f64>,
    pub(super) has_failed: bool,
}

impl Shares {
    /// Each arm has the number of its solver, and its rate on earlier nights. None can run yet.
    pub(super) fn new(arms: impl Iterator<Item = (usize, GainRate)>, seed: u64) -> Self {
        let arm = |(solver, rate)| Arm { solver, rate, turn: 0.0, seconds: None, access: None };
        let arms: Vec<_> = arms.map(arm).collect();
        let solvers = arms.iter().map(|arm| arm.solver + 1).max().unwrap_or(0);
        Self {
            solvers: vec![Solver::default(); solvers],
            queue: BTreeSet::new(),
            clock: 0.0,
            exploring: GainRate::default(),
            credit: 0.0,
            worths: Weights::new(arms.len()),
            chances: Weights::new(arms.len()),
            rng: Rng::new(seed),
            arms,
        }
    }

    /// Says how an arm stands, or with None that it cannot run.
    pub(super) fn set_access(&mut self, arm: usize, access: Option<Access>) {
        let clock = self.clock;
        if self.arms[arm].access != access {
            // An arm that comes back does not make up for the turns that it has missed.
            self.change(arm, |arm| (arm.access, arm.turn) = (access, arm.turn.max(clock)));
        }
    }

    /// The arm for the next trial, if any can run.
    pub(super) fn pick(&mut self) -> Option<Pick> {
        let &((can_wait, ..), _) = self.queue.first()?;
        let unknown = self.queue.len() as f64 * self.exploring.per_second().powi(2);
        let drawn = self.chances.draw(self.rng.unit().into()).filter(|_| can_wait);
        let Some(drawn) = drawn else {
            return Some(Pick {
                arm: self.next_in_turn()?,
                is_exploring: true,
                credit: 0.0,
                charged: 0.0,
            });
        };
        let share = (unknown / (unknown + self.worths.total())).max(LEAST_EXPLORING);
        let is_exploring = self.credit > 0.0;
        let arm = if is_exploring { self.next_in_turn()? } else { drawn };
        Some(Pick { arm, is_exploring, credit: share - f64::from(is_exploring), charged: 0.0 })
    }

    /// A trial begins with a `limit` in seconds. It is charged its likely time at once, so that the
    /// picks for other cores allow for it.
    pub(super) fn start(&mut self, pick: &mut Pick, limit: f64) {
        self.charge(pick, self.likely_seconds(pick.arm).unwrap_or(limit).min(limit));
    }

    pub(super) fn finish(
        &mut self,
        mut pick: Pick,
        Outcome { seconds, points, has_failed }: Outcome,
    ) {
        self.charge(&mut pick, seconds);
        let solver = &mut self.solvers[self.arms[pick.arm].solver];
        solver.failures_in_a_row = if has_failed { solver.failures_in_a_row + 1 } else { 0 };
        solver.seconds = Some(seconds);
        if let Some(points) = points.filter(|_| pick.is_exploring) {
            solver.trials = solver.trials * SOLVER_MEMORY + 1.0;
            solver.gains = solver.gains * SOLVER_MEMORY + f64::from(points > 0.0);
            self.exploring.add(points, seconds);
        }
        self.change(pick.arm, |arm| {
            arm.seconds = Some(seconds);
            points.into_iter().for_each(|points| arm.rate.add(points, seconds));
        });
    }

    /// The arm has a new answer to start from. Its failures to gain on the old one are forgotten,
    /// and it is explored next.
    pub(super) fn restart(&mut self, arm: usize) {
        let clock = self.clock;
        self.change(arm, |arm| (arm.rate, arm.turn) = (arm.rate.restarted(), clock));
    }

    /// Adds points that others have gained from the arm's latest gain.
    pub(super) fn credit(&mut self, arm: usize, points: f64) {
        self.change(arm, |arm| arm.rate.raise(points));
    }

    fn likely_seconds(&self, arm: usize) -> Option<f64> {
        self.arms[arm].seconds.or(self.solvers[self.arms[arm].solver].seconds)
    }

    fn charge(&mut self, pick: &mut Pick, seconds: f64) {
        let before = std::mem::replace(&mut pick.charged, seconds);
        self.credit += pick.credit * (seconds - before);
        if pick.is_exploring {
            self.change(pick.arm, |arm| {
                arm.turn = (arm.turn + seconds.sqrt() - before.sqrt()).max(0.0)
            });
        }
    }

    /// Passes over some turns of the solvers that fail, or that gain less often than the best.
    fn next_in_turn(&mut self) -> Option<usize> {
        let frequency = |solver: &Solver| (solver.gains + 2.0) / (solver.trials + 4.0);
        let best =
            self.solvers.iter().filter(|it| it.trials > 0.0).map(frequency).fold(0.0, f64::max);
        for _ in 0..1 << MOST_HALVINGS {
            let &((can_wait, ..), arm) = self.queue.first()?;
            let solver = &self.solvers[self.arms[arm].solver];
            let halvings =
                solver.failures_in_a_row.saturating_sub(FAILURES_FORGIVEN).min(MOST_HALVINGS);
            let merit =
                if can_wait { (frequency(solver) / best).clamp(LEAST_ADMISSION, 1.0) } else { 1.0 };
            self.clock = self.clock.max(self.arms[arm].turn);
            if f64::from(self.rng.unit()) <= merit / f64::from(1 << halvings) {
                break;
            }
            let step = self.likely_seconds(arm).unwrap_or(1.0).sqrt();
            self.change(arm, |arm| arm.turn += step);
        }
        self.queue.first().map(|&(_, arm)| arm)
    }

    /// Every change to an arm goes through here, which keeps the queue and the weights in step.
    fn change(&mut self, number: usize, change: impl FnOnce(&mut Arm)) {
        let entry = |arm: &Arm| {
            arm.access.map(|it| ((!it.is_urgent, arm.turn.to_bits(), it.order), number))
        };
        let arm = &mut self.arms[number];
        entry(arm).inspect(|entry| _ = self.queue.remove(entry));
        change(arm);
        self.queue.extend(entry(arm));
        let worth = arm.access.map_or(0.0, |_| arm.rate.per_second().powi(2).min(1e200));
        let crowding = f64::from(1 + arm.access.map_or(0, |access| access.rivals)).powi(2);
        let seconds =
            self.likely_seconds(number).unwrap_or(self.arms[number].rate.seconds_per_gain());
        self.worths.set(number, worth);
        self.chances.set(number, worth / crowding / seconds.max(1e-4));
    }
}
