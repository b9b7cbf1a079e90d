//! Anneals one plan on several threads.
//!
//! In each round the leader partitions the routes into contiguous parts. Every thread improves its
//! part against a snapshot of the others, and the leader joins the results. Two threads may both
//! drop a square that each expects the other to cover. It is then penalised like any uncovered
//! square.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::snapshot::Snapshot;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::construct::{InitialPlan, initial_plan};
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Coverage, Frozen, Plan, Route, Solution};
use crate::puzzles::wrappers::optimise::tuning::{Annealing, RerouteParams, TUNING};

/// The fewest steps in a part. Smaller parts cost more to hand over than they save.
const MIN_PART_STEPS: usize = 400;

enum Job {
    InitialPlan { allowance: u64, reply: Sender<Option<InitialPlan>> },
    Part { start: Arc<Snapshot>, part: Vec<Frozen>, work: Arc<Work>, reply: Sender<Plan> },
}

/// The function that a helper runs on its part.
type Work = dyn Fn(&mut Solution, &mut Context) + Send + Sync;

/// A leader's queue of jobs for its helper threads. With no helpers, the leader does all the work.
pub(crate) struct Team {
    jobs: (Sender<Job>, Receiver<Job>),
    helpers: AtomicUsize,
    has_leader: AtomicBool,
    is_released: AtomicBool,
}

/// Releases the helpers when dropped, so that they do not wait for a leader that has panicked.
pub(crate) struct LeaderGuard<'a>(&'a Team);

impl Drop for LeaderGuard<'_> {
    fn drop(&mut self) {
        self.0.release_helpers();
    }
}

impl Default for Team {
    fn default() -> Self {
        Self {
            jobs: unbounded(),
            helpers: AtomicUsize::new(0),
            has_leader: AtomicBool::new(false),
            is_released: AtomicBool::new(false),
        }
    }
}

impl Team {
    /// Makes the calling thread the leader, unless there already is one.
    pub(crate) fn claim_lead(&self) -> Option<LeaderGuard<'_>> {
        (!self.has_leader.swap(true, Ordering::Relaxed)).then(|| LeaderGuard(self))
    }

    pub(crate) fn has_helpers(&self) -> bool {
        self.helpers.load(Ordering::Relaxed) > 0
    }

    /// Makes [`Team::help`] return on every helper. The leader's earlier writes are visible to
    /// them.
    fn release_helpers(&self) {
        self.is_released.store(true, Ordering::Release);
    }

    /// Runs the leader's jobs until the helpers are released or the budget ends.
    pub(crate) fn help(&self, empty_coverage: &Coverage, context: &mut Context) {
        self.helpers.fetch_add(1, Ordering::Relaxed);
        while !self.is_released.load(Ordering::Acquire)
            && !context.budget.is_cancelled()
            && context.budget.progress() < 1.0
        {
            // Sending fails only if the leader no longer wants the reply, so errors are ignored.
            match self.jobs.1.recv_timeout(Duration::from_millis(2)) {
                Ok(Job::InitialPlan { allowance, reply }) => {
                    drop(reply.send(initial_plan(empty_coverage, allowance, false, context)))
                }
                Ok(Job::Part { start, part, work, reply }) => {
                    let mut solution = Solution { frozen: part, ..start.restore(empty_coverage) };
                    work(&mut solution, context);
                    drop(reply.send(solution.plan));
                }
                Err(_) => {}
            }
        }
        self.helpers.fetch_sub(1, Ordering::Relaxed);
    }

    /// Constructs one initial plan on each thread, and returns the one with the best estimate.
    pub(crate) fn initial_plan(
        &self,
        empty_coverage: &Coverage,
        allowance: u64,
        context: &mut Context,
    ) -> Option<InitialPlan> {
        let helpers = 0..self.helpers.load(Ordering::Relaxed);
        let replies: Vec<_> =
            helpers.map(|_| self.post(|reply| Job::InitialPlan { allowance, reply })).collect();
        let own = initial_plan(empty_coverage, allowance, false, context);
        self.withdraw_jobs();
        let others = replies.iter().filter_map(|reply| reply.recv().ok()?);
        others.chain(own).min_by(|one, other| one.estimate.total_cmp(&other.estimate))
    }

    /// Runs [`Annealing::search`] in parallel. The helpers stop when the leader does.
    pub(crate) fn search(
        &self,
        solution: &mut Solution,
        annealing: &Annealing,
        progress: f32,
        context: &mut Context,
    ) {
        let is_over = Arc::new(AtomicBool::new(false));
        let (walking_only, signal) =
            (Annealing { links_use_boosters: false, ..*annealing }, Arc::clone(&is_over));
        let helpers = move |solution: &mut Solution, context: &mut Context| {
            walking_only.search(solution, progress, context, |_| !signal.load(Ordering::Relaxed));
        };
        let before = context.budget.spent();
        let was_divided =
            self.run_in_parts(solution, context, Arc::new(helpers), |solution, context| {
                annealing.search(solution, progress, context, |is_enough| !is_enough);
                is_over.store(true, Ordering::Relaxed);
            });
        if was_divided {
            let spent = context.budget.spent();
            let until = spent + ((spent - before) as f32 * TUNING.budget.solo_share) as u64;
            annealing.relink(solution, progress, context, |spent| spent < until);
        }
    }

    /// Runs [`Solution::sweep`] in parallel.
    pub(crate) fn sweep(
        &self,
        solution: &mut Solution,
        params: RerouteParams,
        context: &mut Context,
    ) {
        let sweep =
            move |solution: &mut Solution, context: &mut Context| solution.sweep(&params, context);
        self.run_in_parts(solution, context, Arc::new(sweep), sweep);
    }

    /// Runs `helpers` on the helpers' parts and `own` on the leader's, then joins the parts.
    /// Returns false if the plan was not divided.
    fn run_in_parts(
        &self,
        solution: &mut Solution,
        context: &mut Context,
        helpers: Arc<Work>,
        own: impl FnOnce(&mut Solution, &mut Context),
    ) -> bool {
        let threads = (1 + self.helpers.load(Ordering::Relaxed))
            .min(solution.plan.step_count() / MIN_PART_STEPS);
        if threads < 2 {
            own(solution, context);
            return false;
        }
        let (start, mut parts) =
            (Snapshot::of(solution), partition(&solution.plan, threads, &mut context.rng));
        solution.frozen = parts.swap_remove(context.rng.below(threads));
        let job = |part: &Vec<Frozen>, reply| Job::Part {
            start: Arc::clone(&start),
            part: part.clone(),
            work: Arc::clone(&helpers),
            reply,
        };
        let replies: Vec<_> =
            parts.iter().map(|part| self.post(|reply| job(part, reply))).collect();
        own(solution, context);
        self.withdraw_jobs();
        let workers = solution.plan.routes.len();
        let own_part = std::mem::replace(&mut solution.frozen, vec![Frozen::NOTHING; workers]);
        let mut results = vec![(own_part, solution.plan.clone())];
        for (part, reply) in parts.into_iter().zip(replies) {
            results.push((part, reply.recv().unwrap_or_else(|_| start.plan().clone())));
        }
        solution.plan.routes = (0..workers).map(|worker| join(&results, worker)).collect();
        solution.coverage.recount(&solution.plan);
        true
    }

    fn post<T>(&self, job: impl FnOnce(Sender<T>) -> Job) -> Receiver<T> {
        let (reply, replies) = bounded(1);
        self.jobs.0.send(job(reply)).expect("the team holds both ends of its queue");
        replies
    }

    /// Drops the jobs that no helper has taken, which ends the wait for their replies.
    fn withdraw_jobs(&self) {
        self.jobs.1.try_iter().for_each(drop);
    }
}

/// Concatenates the routes in random order and cuts them into nearly equal parts. The cuts are
/// random, so that no step is always at a border.
fn partition(plan: &Plan, threads: usize, rng: &mut Rng) -> Vec<Vec<Frozen>> {
    let mut order: Vec<usize> = (0..plan.routes.len()).collect();
    rng.shuffle(&mut order);
    let size = plan.step_count() / threads;
    let mut borders: Vec<usize> =
        (1..threads).map(|thread| thread * size - size / 8 + rng.below(size / 4)).collect();
    borders.push(usize::MAX);
    let all_frozen = |route: &Route| Frozen { head: route.len(), tail: 0, has_end: false };
    let mut parts = vec![plan.routes.iter().map(all_frozen).collect::<Vec<_>>(); threads];
    let (mut thread, mut passed) = (0, 0);
    for worker in order {
        let route = &plan.routes[worker];
        let mut head = 1;
        // A border inside a boost would let two threads change its length.
        while let Some(border) = (borders[thread].saturating_sub(passed).max(head + 1)..route.len())
            .find(|&at| route[at].is_plain())
        {
            parts[thread][worker] = Frozen { head, tail: route.len() - border, has_end: false };
            (thread, head) = (thread + 1, border);
        }
        parts[thread][worker] = Frozen { head, tail: 0, has_end: true };
        passed += route.len();
    }
    parts
}

/// Reassembles a worker's route from each thread's part of it.
fn join(results: &[(Vec<Frozen>, Plan)], worker: usize) -> Route {
    let mut pieces: Vec<_> =
        results.iter().map(|(part, plan)| (part[worker], &plan.routes[worker])).collect();
    pieces.sort_by_key(|(frozen, _)| frozen.head);
    let steps =
        pieces.iter().flat_map(|(frozen, route)| &route[frozen.head..route.len() - frozen.tail]);
    pieces[0].1[..1].iter().chain(steps).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzles::wrappers::optimise::model::Grid;
    use crate::puzzles::wrappers::optimise::testing::{
        context, empty_coverage, generated, initial_solution, true_cost,
    };

    #[test]
    fn several_threads_each_improve_their_part_of_one_plan() {
        let grid = Grid::new(&generated(2, 100, "CC"));
        let (team, mut own_context) = (Team::default(), context(&grid, 0));
        let mut solution = initial_solution(&grid, &mut own_context);
        let before = true_cost(&solution);
        let (report, reports) = unbounded();
        let sweep = move |solution: &mut Solution, context: &mut Context| {
            let before = true_cost(solution);
            solution.sweep(&TUNING.reroute.sweep, context);
            report.send(before - true_cost(solution)).unwrap();
        };
        let mut gains = Vec::new();
        std::thread::scope(|scope| {
            let _leadership = team.claim_lead();
            for seed in 1..3 {
                let (team, grid) = (&team, &grid);
                scope.spawn(move || team.help(&empty_coverage(grid), &mut context(grid, seed)));
            }
            while team.helpers.load(Ordering::Relaxed) < 2 {
                std::thread::yield_now();
            }
            team.run_in_parts(
                &mut solution,
                &mut own_context,
                Arc::new(sweep.clone()),
                |solution, context| {
                    sweep(solution, context);
                    gains.extend(
                        (0..3).map(|_| reports.recv_timeout(Duration::from_secs(60)).unwrap()),
                    );
                },
            );
        });
        // The joined plan has more than any two of the three gains.
        gains.sort_by(f32::total_cmp);
        assert!(gains[0] > 0.0 && before - true_cost(&solution) > gains[1] + gains[2], "{gains:?}");
    }
}
