//! The simulated tunings whose figures are in `docs/tuning.md`. They drive a [`Tuner`] with the
//! `smooth` and `sized` solvers of `scripts/bench/tuning.py`, and start no process.
//!
//! They take minutes, so they run only with `--ignored`. `TUNINGS` is the count for each figure.

use std::collections::VecDeque;
use std::ops::Range;

use rustix::time::{ClockId, clock_gettime};

use super::space::normal;
use super::tests::{HIGHER, drive_late};
use super::*;
use crate::base::Rng;
use crate::results::confirm;

const TASKS: usize = 100;
const NOISE: f64 = 0.03;
const DIMENSIONS: [Dimension; 5] = {
    let log = Dimension::Range { min: 0.001, max: 10.0, is_log: true, is_whole: false };
    let unit = Dimension::Range { min: 0.0, max: 1.0, is_log: false, is_whole: false };
    [
        log,
        unit,
        Dimension::Range { min: 20.0, max: 600.0, is_log: false, is_whole: true },
        log,
        unit,
    ]
};

/// How the score falls along one parameter.
struct Peak {
    /// Its position where N is 100, and how far that moves with the logarithm of N.
    optimum: f64,
    slope: f64,
    weight: f64,
    skew: f64,
}

/// Its optima are lopsided, its first two parameters interact, and its last does nothing.
struct Solver {
    seed: u64,
    /// Whether its first three optima move with N. Each is then half a kink too.
    is_sized: bool,
    peaks: Vec<Peak>,
    ridge: f64,
    /// By task: N, in rising order, and the best score.
    features: Vec<f64>,
    sizes: Vec<f64>,
}

fn uniform(low: f64, high: f64, rng: &mut Rng) -> f64 {
    low + (high - low) * f64::from(rng.unit())
}

fn either_sign(low: f64, high: f64, rng: &mut Rng) -> f64 {
    uniform(low, high, rng) * if rng.one_in(2) { 1.0 } else { -1.0 }
}

impl Solver {
    fn new(is_sized: bool, seed: u64) -> Self {
        let rng = &mut Rng::new(seed << 32);
        let edge = if is_sized { 0.3 } else { 0.12 };
        let peak = |axis| Peak {
            optimum: uniform(edge, 1.0 - edge, rng),
            slope: if is_sized && axis < 3 { either_sign(0.06, 0.11, rng) } else { 0.0 },
            weight: uniform(0.08, 0.38, rng),
            skew: either_sign(1.0, 3.5, rng),
        };
        let peaks = (0..4).map(peak).collect();
        let feature = |_| (20.0 * 25f64.powf(uniform(0.0, 1.0, rng))).round();
        let mut features: Vec<_> = (0..TASKS).map(feature).collect();
        features.sort_by(f64::total_cmp);
        let sizes = (0..TASKS).map(|_| (13.0 + 1.5 * normal(rng)).exp()).collect();
        Self { seed, is_sized, peaks, ridge: either_sign(0.8, 1.4, rng), features, sizes }
    }

    /// The expected score, against that at the task's optimum.
    fn share(&self, setting: &[f64], task: usize) -> f64 {
        let (mut drop, mut offsets) = (0.0, Vec::new());
        for (axis, &Peak { optimum, slope, weight, skew }) in self.peaks.iter().enumerate() {
            let optimum = optimum + slope * (self.features[task] / 100.0).ln();
            let offset = DIMENSIONS[axis].position(setting[axis]) - optimum;
            let smooth = 2.0 * weight / skew.powi(2) * ((skew * offset).exp_m1() - skew * offset);
            let pointed = weight / 4.0 * (offset.abs() + skew / 6.0 * offset);
            drop += if self.is_sized { (smooth + pointed) / 2.0 } else { smooth };
            offsets.push(offset);
        }
        let steepness = if self.is_sized { 0.05 } else { 0.1 };
        (-drop - steepness * (offsets[0] + self.ridge * offsets[1]).powi(2)).exp()
    }

    fn score(&self, setting: &[f64], task: usize, rng: &mut Rng) -> f64 {
        let luck = normal(&mut Rng::new(rng.bits() ^ self.seed));
        self.sizes[task] * self.share(setting, task) * (NOISE * luck).exp()
    }

    /// A tuner for some of the tasks, whose defaults are the middle of each range.
    fn tuner(&self, part: Range<usize>, is_by_n: bool) -> (Tuner, Space, Tasks) {
        let mut space = Space { dimensions: DIMENSIONS.into(), defaults: Vec::new() };
        space.defaults = space.setting(&[0.5; 5]);
        let tasks = Tasks {
            features: self.features[part].iter().map(|&it| [("N".into(), it)].into()).collect(),
            by: Vec::from_iter(is_by_n.then(|| "N".parse().unwrap())),
            ..Tasks::default()
        };
        (Tuner::new(space.clone(), HIGHER, tasks.clone(), self.seed, &[]), space, tasks)
    }

    /// Also gives the percentage of the score that the choice loses on these tasks. Half of the
    /// runs in flight come back at a time.
    fn tune(&self, part: Range<usize>, plan: Plan) -> (Outcome, f64) {
        let Plan { runs, is_by_n, in_flight } = plan;
        let (mut tuner, space, tasks) = self.tuner(part.clone(), is_by_n);
        drive_late(&mut tuner, runs, (in_flight, in_flight.div_ceil(2)), |probe, rng| {
            Some(self.score(&probe.setting, part.start + probe.task, rng))
        });
        let outcome = tuner.finish(confirm);
        let share =
            |task| self.share(&tasks.setting_on(&space, &outcome.choice, task), part.start + task);
        let earned = (0..part.len()).map(share).sum::<f64>() / part.len() as f64;
        (outcome, 100.0 * (1.0 - earned))
    }
}

#[derive(Clone, Copy)]
struct Plan {
    runs: usize,
    is_by_n: bool,
    in_flight: usize,
}

const PLAIN: Plan = Plan { runs: 2000, is_by_n: false, in_flight: 1 };
const BY_N: Plan = Plan { is_by_n: true, ..PLAIN };

fn solvers(is_sized: bool) -> impl Iterator<Item = Solver> {
    let count = std::env::var("TUNINGS").map_or(20, |count| count.parse().unwrap());
    (0..count).map(move |seed| Solver::new(is_sized, seed))
}

/// Prints the mean of a loss over the solvers, with its standard error, and returns the mean.
fn mean_loss(label: &str, is_sized: bool, loss: impl FnMut(Solver) -> f64) -> f64 {
    let losses: Vec<_> = solvers(is_sized).map(loss).collect();
    let count = losses.len() as f64;
    let mean = losses.iter().sum::<f64>() / count;
    let variance = losses.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
    println!("{label}: {mean:.3}% ± {:.3} in {count} tunings", (variance / count).sqrt());
    mean
}

#[test]
#[ignore = "takes minutes"]
fn benchmark_expressions_lose_less_than_groups() {
    let by_n = mean_loss("--by N", true, |it| it.tune(0..TASKS, BY_N).1);
    let groups = mean_loss("three groups", true, |solver| {
        let third = Plan { runs: PLAIN.runs / 3, ..PLAIN };
        let loss = |part: Range<usize>| part.len() as f64 * solver.tune(part, third).1;
        [0..34, 34..67, 67..TASKS].map(loss).iter().sum::<f64>() / TASKS as f64
    });
    assert!(by_n <= 0.3 && by_n < groups);
}

#[test]
#[ignore = "takes minutes"]
fn benchmark_a_feature_that_does_nothing_gives_constants() {
    let mut constant = 0;
    mean_loss("--by N, which does nothing", false, |solver| {
        let (outcome, loss) = solver.tune(0..TASKS, BY_N);
        constant += usize::from(outcome.challenger.expressions.is_empty());
        loss
    });
    println!("only constants in {constant}");
    assert!(constant * 10 >= solvers(false).count() * 9);
}

/// The losses with 1, 16, 64 and 256 runs in flight.
fn losses_when_late(plan: Plan) -> [f64; 4] {
    [1, 16, 64, 256].map(|in_flight| {
        let loss = |solver: Solver| solver.tune(0..TASKS, Plan { in_flight, ..plan }).1;
        mean_loss(&format!("{} runs, {in_flight} in flight", plan.runs), plan.is_by_n, loss)
    })
}

#[test]
#[ignore = "takes minutes"]
fn benchmark_late_results_cost_little() {
    for (plan, most) in [(Plan { runs: 1000, ..PLAIN }, 0.2), (BY_N, 0.3)] {
        let [local, few, many, _] = losses_when_late(plan);
        assert!(local <= most && few.max(many) <= 1.25 * local);
    }
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// On a simulated clock, a slot that has ended its trial waits for the one thread that calls the
/// tuner, and that call takes the CPU time that it really takes.
#[test]
#[ignore = "measures time"]
fn benchmark_two_thousand_slots_are_kept_busy() {
    const SLOTS: usize = 2000;
    const SECONDS: f64 = 2.0;
    const RUNS: usize = 60_000;
    for is_by_n in [false, true] {
        let (solver, rng) = (Solver::new(true, 0), &mut Rng::new(0));
        let mut tuner = solver.tuner(0..TASKS, is_by_n).0;
        let (mut out, began) = (VecDeque::new(), cpu_seconds());
        let (mut now, mut longest) = (0f64, 0f64);
        loop {
            let before = cpu_seconds();
            let asked = (out.len() < SLOTS).then(|| tuner.ask(Budget::Runs(RUNS)));
            let took = cpu_seconds() - before;
            (now, longest) = (now + took, longest.max(took));
            if let Some(Ask::Run(probe)) = asked {
                out.push_back((now + SECONDS, probe));
            } else if let Some((end, probe)) = out.pop_front() {
                now = now.max(end);
                tuner.tell(&probe, Some(solver.score(&probe.setting, probe.task, rng)));
            } else {
                break;
            }
        }
        let rate = RUNS as f64 / (cpu_seconds() - began);
        let busy = 100.0 * RUNS as f64 * SECONDS / SLOTS as f64 / now;
        println!(
            "--by {is_by_n}: {rate:.0} runs a CPU second, longest ask {longest:.2} s, slots {busy:.0}% busy"
        );
        assert!(rate > SLOTS as f64 / SECONDS);
    }
}
