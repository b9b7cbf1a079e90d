//! Which task comes next, and for how long.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::attempt::{Job, Progress, Workshop};
use super::clock::NightEnd;
use super::crew::{Crew, Worker};
use super::event::Event;
use super::shares::share_out;
use super::solver::{Solver, Stage};
use crate::store::{Conclusion, History};

/// Long attempts gain most, but a kill loses what an attempt has not yet turned into an answer.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(30 * 60);
/// Shorter attempts would be all set-up.
const SHORTEST_SEARCH: Duration = Duration::from_millis(100);
const SHORTEST_PROGRAM: Duration = Duration::from_secs(1);

/// Gives every task a quick answer, and then spends the time.
pub(super) fn work_through(shop: &Workshop, crew: &Crew, history: impl FnOnce() -> History) {
    let night = shop.options.night;
    // A night must see every task before it can share out its time.
    let is_surveyed = |&task: &usize| night.is_some() || shop.solvers[task].has_quick_pass();
    let limit = shop.options.effort.limit();
    run_stage(shop, crew, (0..shop.tasks.len()).filter(is_surveyed).collect(), |index, worker| {
        let limit = night.map_or(limit, |night| limit.min(night.remaining()));
        if !limit.is_zero() {
            shop.attempt(Job { index, stage: Stage::Quick, round: 0, limit }, worker);
        }
    });
    let runs = recall(shop, &history());
    match night {
        Some(end) => {
            (0..).take_while(|&round| night_round(shop, crew, end, round, runs)).for_each(drop)
        }
        None => {
            let mut open = open_tasks(shop);
            open.sort_by_cached_key(|&task| urgency(shop, task));
            run_stage(shop, crew, open, |index, worker| {
                let limit = limit.saturating_sub(shop.progress(index).quick_time);
                shop.attempt(Job { index, stage: Stage::Main, round: 0, limit }, worker);
            });
        }
    }
}

fn run_stage<J: Send>(
    shop: &Workshop,
    crew: &Crew,
    jobs: Vec<J>,
    work: impl Fn(J, &Worker) + Sync,
) {
    let unless_cancelled = |job, worker: &Worker| {
        if !shop.cancel.is_cancelled() {
            work(job, worker);
        }
    };
    crew.work(jobs, unless_cancelled, |worker, search| {
        shop.tell(match search {
            Some(it) => {
                Event::Working { worker, task: it.index, deadline: it.deadline, best: None }
            }
            None => Event::Idle { worker },
        });
    });
}

/// Notes what earlier runs did for each task, and returns how many there were.
fn recall(shop: &Workshop, history: &History) -> usize {
    let by_name: HashMap<_, _> =
        shop.tasks.iter().map(|task| task.name.as_str()).zip(0..).collect();
    for (number, run) in (1..).zip(&history.runs) {
        for attempt in run.attempts.iter().filter(|attempt| attempt.ending != Conclusion::Quick) {
            let Some(&index) = by_name.get(attempt.task.as_str()) else { continue };
            let mut progress = shop.progress(index);
            if progress.digest.is_some_and(|digest| digest.to_string() != attempt.digest) {
                continue;
            }
            if attempt.ending != Conclusion::Cancelled {
                progress.last_reached = number;
            }
            progress.prospect.learn(attempt.seconds, attempt.start.as_ref(), attempt.kept.as_ref());
        }
    }
    history.runs.len()
}

fn open_tasks(shop: &Workshop) -> Vec<usize> {
    (0..shop.tasks.len()).filter(|&task| !shop.progress(task).settled).collect()
}

/// Lowest first: unsolved tasks, those that end by themselves, and those that have waited longest.
fn urgency(shop: &Workshop, task: usize) -> (bool, bool, usize) {
    let progress = shop.progress(task);
    let is_solved = progress.is_solved.unwrap_or_else(|| shop.tasks[task].slot.path().exists());
    // A task that failed to get an answer tonight must not keep the others waiting.
    (is_solved || progress.attempts > 0, shop.solvers[task].is_open_ended(), progress.last_reached)
}

/// Plans for all of the time that is left. Caps and early finishes leave some for another round.
/// Returns whether any task was attempted.
fn night_round(shop: &Workshop, crew: &Crew, end: NightEnd, round: u64, runs: usize) -> bool {
    let cores = shop.options.effort.cores;
    let jobs = plan(shop, end.remaining().as_secs_f64() * cores as f64);
    let unspent = jobs.iter().map(|(_, share)| share).sum();
    let ledger =
        Mutex::new(Ledger { unspent, busy_until: vec![Instant::now(); cores], attempts: 0 });
    let ledger = || ledger.lock().unwrap_or_else(PoisonError::into_inner);
    run_stage(shop, crew, jobs, |(index, share), worker| {
        let bounds = bounds(shop, shop.solvers[index], &shop.progress(index));
        let Some(limit) = ledger().draw(worker.index, share, bounds, end.remaining()) else {
            return;
        };
        shop.attempt(Job { index, stage: Stage::Main, round, limit }, worker);
        shop.progress(index).last_reached = runs + 1 + round as usize;
        ledger().busy_until[worker.index] = Instant::now();
    });
    ledger().attempts > 0
}

/// The open tasks in order, each with its share of `seconds`.
fn plan(shop: &Workshop, seconds: f64) -> Vec<(usize, f64)> {
    let open = open_tasks(shop);
    let prospects: Vec<_> = open.iter().map(|&task| shop.progress(task).prospect).collect();
    let equal = seconds / open.len() as f64;
    let mut jobs: Vec<_> = open.into_iter().zip(share_out(&prospects, seconds)).collect();
    for (task, share) in &mut jobs {
        if shop.progress(*task).is_solved != Some(true) {
            *share = share.max(equal);
        }
    }
    // Where attempts cannot shrink, a small share means sitting out this round.
    let largest = jobs.iter().map(|&(_, share)| share).fold(0.0, f64::max);
    jobs.retain(|&(task, share)| {
        let progress = shop.progress(task);
        let least = bounds(shop, shop.solvers[task], &progress).least.as_secs_f64();
        progress.attempts == 0 || 2.0 * share >= least.min(largest)
    });
    // Long attempts go first, so that the short ones fill the cores evenly at the end.
    jobs.sort_by_cached_key(|&(task, share)| (urgency(shop, task), Reverse(share.to_bits())));
    jobs
}

/// How long an attempt may be.
#[derive(Debug, Clone, Copy)]
struct Bounds {
    least: Duration,
    most: Duration,
    /// With less of the night left than this, it is not begun.
    useful: Duration,
}

fn bounds(shop: &Workshop, solver: Solver, progress: &Progress) -> Bounds {
    let given = shop.options.effort.limit;
    let most = given.unwrap_or(LONGEST_ATTEMPT);
    // What ran out of time without a result would do so again in the same time.
    let doubled = progress.too_short * 2;
    match solver {
        // A program with a stated limit may well need all of it.
        Solver::Program(_) => {
            let least = given.unwrap_or(SHORTEST_PROGRAM.max(doubled));
            let useful = progress.last_time.mul_f64(1.2).min(least / 2).max(SHORTEST_SEARCH);
            Bounds { least, most, useful }
        }
        Solver::BuiltIn { anytime: true, .. } => {
            Bounds { least: SHORTEST_SEARCH, most, useful: SHORTEST_SEARCH.min(most) }
        }
        Solver::BuiltIn { anytime: false, .. } => {
            let (least, most) = (SHORTEST_SEARCH.max(doubled), given.unwrap_or(Duration::MAX));
            Bounds { least, most, useful: doubled }
        }
    }
}

/// Scales each share, as its turn comes, to the time that is really left.
struct Ledger {
    /// The shares of the jobs that have not begun.
    unspent: f64,
    busy_until: Vec<Instant>,
    attempts: usize,
}

impl Ledger {
    fn draw(
        &mut self,
        worker: usize,
        share: f64,
        bounds: Bounds,
        left: Duration,
    ) -> Option<Duration> {
        let now = Instant::now();
        let free = |until: &Instant| left.saturating_sub(until.saturating_duration_since(now));
        let free: Duration = self.busy_until.iter().map(free).sum();
        let fraction = (share / self.unspent.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        self.unspent -= share;
        let limit = free.mul_f64(fraction).max(bounds.least).min(bounds.most).min(left);
        if left < bounds.useful || bounds.most < bounds.useful || limit.is_zero() {
            return None;
        }
        self.busy_until[worker] = now + limit;
        self.attempts += 1;
        Some(limit)
    }
}
