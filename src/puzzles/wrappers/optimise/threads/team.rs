//! Several cores on one plan.
//!
//! The first thread leads. For each round it deals the routes out in unbroken shares; every thread
//! improves its share against the others as they stood, and the shares are joined again. Two threads
//! may both drop a square that each thinks the other wraps, but that is only a gap like any other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::Snapshot;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::cooling::Cooling;
use crate::puzzles::wrappers::optimise::model::{Cover, Draft, Frozen, Plan, Route};
use crate::puzzles::wrappers::optimise::moves::Terms;
use crate::puzzles::wrappers::optimise::start::{Sketch, sketch};
use crate::puzzles::wrappers::optimise::tools::Tools;
use crate::puzzles::wrappers::optimise::tuning::TUNING;

/// Shorter shares cost more to hand over than they save.
const LEAST_SHARE: usize = 400;

enum Job {
    Sketch { allowance: u64, reply: Sender<Option<Sketch>> },
    Share { start: Arc<Snapshot>, share: Vec<Frozen>, work: Arc<Work>, reply: Sender<Plan> },
}

/// What a helper does with its share.
type Work = dyn Fn(&mut Draft, &mut Tools) + Send + Sync;

/// A new team has no helpers, and serves a thread that works alone.
pub(crate) struct Team {
    jobs: (Sender<Job>, Receiver<Job>),
    helpers: AtomicUsize,
    has_leader: AtomicBool,
    is_dismissed: AtomicBool,
}

/// Dismisses the helpers when dropped, so that a leader that fails leaves nobody waiting.
pub(crate) struct Leadership<'a>(&'a Team);

impl Drop for Leadership<'_> {
    fn drop(&mut self) {
        self.0.dismiss();
    }
}

impl Default for Team {
    fn default() -> Self {
        Self {
            jobs: unbounded(),
            helpers: AtomicUsize::new(0),
            has_leader: AtomicBool::new(false),
            is_dismissed: AtomicBool::new(false),
        }
    }
}

impl Team {
    /// Only the first thread to ask gets it.
    pub(crate) fn claim_lead(&self) -> Option<Leadership<'_>> {
        (!self.has_leader.swap(true, Ordering::Relaxed)).then(|| Leadership(self))
    }

    pub(crate) fn has_helpers(&self) -> bool {
        self.helpers.load(Ordering::Relaxed) > 0
    }

    /// Lets the helpers go their own ways. They see all that the leader did before.
    pub(crate) fn dismiss(&self) {
        self.is_dismissed.store(true, Ordering::Release);
    }

    /// Does the leader's jobs until it is done or the budget ends.
    pub(crate) fn help(&self, blank: &Cover, tools: &mut Tools) {
        self.helpers.fetch_add(1, Ordering::Relaxed);
        while !self.is_dismissed.load(Ordering::Acquire)
            && !tools.budget.is_cancelled()
            && tools.budget.progress() < 1.0
        {
            // A reply that nobody awaits any more is of no concern.
            match self.jobs.1.recv_timeout(Duration::from_millis(2)) {
                Ok(Job::Sketch { allowance, reply }) => {
                    drop(reply.send(sketch(blank, allowance, false, tools)))
                }
                Ok(Job::Share { start, share, work, reply }) => {
                    let mut draft = Draft { frozen: share, ..start.restore(blank) };
                    work(&mut draft, tools);
                    drop(reply.send(draft.plan));
                }
                Err(_) => {}
            }
        }
        self.helpers.fetch_sub(1, Ordering::Relaxed);
    }

    /// The most promising of one sketch from each thread.
    pub(crate) fn sketch(
        &self,
        blank: &Cover,
        allowance: u64,
        tools: &mut Tools,
    ) -> Option<Sketch> {
        let helpers = 0..self.helpers.load(Ordering::Relaxed);
        let replies: Vec<_> =
            helpers.map(|_| self.post(|reply| Job::Sketch { allowance, reply })).collect();
        let own = sketch(blank, allowance, false, tools);
        self.withdraw_jobs();
        let others = replies.iter().filter_map(|reply| reply.recv().ok()?);
        others.chain(own).min_by(|one, other| one.estimate.total_cmp(&other.estimate))
    }

    /// One round of [`Cooling::search`]. The helpers go on for as long as the leader does.
    pub(crate) fn search(
        &self,
        draft: &mut Draft,
        cooling: &Cooling,
        progress: f32,
        tools: &mut Tools,
    ) {
        let is_over = Arc::new(AtomicBool::new(false));
        let (modest, signal) = (Cooling { uses_passages: false, ..*cooling }, Arc::clone(&is_over));
        let helpers = move |draft: &mut Draft, tools: &mut Tools| {
            modest.search(draft, progress, tools, |_| !signal.load(Ordering::Relaxed));
        };
        let before = tools.budget.spent();
        let was_shared = self.share_out(draft, tools, Arc::new(helpers), |draft, tools| {
            cooling.search(draft, progress, tools, |is_enough| !is_enough);
            is_over.store(true, Ordering::Relaxed);
        });
        if was_shared {
            let spent = tools.budget.spent();
            let until = spent + ((spent - before) as f32 * TUNING.budget.solo_share) as u64;
            cooling.relink(draft, progress, tools, |spent| spent < until);
        }
    }

    /// One [`Draft::sweep`].
    pub(crate) fn sweep(&self, draft: &mut Draft, terms: Terms, tools: &mut Tools) {
        let sweep = move |draft: &mut Draft, tools: &mut Tools| draft.sweep(&terms, tools);
        self.share_out(draft, tools, Arc::new(sweep), sweep);
    }

    /// Has the `helpers` work on their shares while the leader does its `own`, and says whether
    /// there were any.
    fn share_out(
        &self,
        draft: &mut Draft,
        tools: &mut Tools,
        helpers: Arc<Work>,
        own: impl FnOnce(&mut Draft, &mut Tools),
    ) -> bool {
        let threads =
            (1 + self.helpers.load(Ordering::Relaxed)).min(draft.plan.step_count() / LEAST_SHARE);
        if threads < 2 {
            own(draft, tools);
            return false;
        }
        let (start, mut shares) = (Snapshot::of(draft), deal(&draft.plan, threads, &mut tools.rng));
        draft.frozen = shares.swap_remove(tools.rng.below(threads));
        let job = |share: &Vec<Frozen>, reply| Job::Share {
            start: Arc::clone(&start),
            share: share.clone(),
            work: Arc::clone(&helpers),
            reply,
        };
        let replies: Vec<_> =
            shares.iter().map(|share| self.post(|reply| job(share, reply))).collect();
        own(draft, tools);
        self.withdraw_jobs();
        let workers = draft.plan.routes.len();
        let own_share = std::mem::replace(&mut draft.frozen, vec![Frozen::NOTHING; workers]);
        let mut parts = vec![(own_share, draft.plan.clone())];
        for (share, reply) in shares.into_iter().zip(replies) {
            parts.push((share, reply.recv().unwrap_or_else(|_| start.plan().clone())));
        }
        draft.plan.routes = (0..workers).map(|worker| join(&parts, worker)).collect();
        draft.cover.recount(&draft.plan);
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

/// Lays the routes end to end in a random order and cuts them into nearly equal shares. The cuts
/// vary, so that no step is always at a border.
fn deal(plan: &Plan, threads: usize, rng: &mut Rng) -> Vec<Vec<Frozen>> {
    let mut order: Vec<usize> = (0..plan.routes.len()).collect();
    rng.shuffle(&mut order);
    let size = plan.step_count() / threads;
    let mut borders: Vec<usize> =
        (1..threads).map(|thread| thread * size - size / 8 + rng.below(size / 4)).collect();
    borders.push(usize::MAX);
    let untouchable = |route: &Route| Frozen { head: route.len(), tail: 0, has_end: false };
    let mut shares = vec![plan.routes.iter().map(untouchable).collect::<Vec<_>>(); threads];
    let (mut thread, mut passed) = (0, 0);
    for worker in order {
        let route = &plan.routes[worker];
        let mut head = 1;
        // A border inside a boost would let two threads change its length.
        while let Some(border) = (borders[thread].saturating_sub(passed).max(head + 1)..route.len())
            .find(|&at| route[at].is_plain())
        {
            shares[thread][worker] = Frozen { head, tail: route.len() - border, has_end: false };
            (thread, head) = (thread + 1, border);
        }
        shares[thread][worker] = Frozen { head, tail: 0, has_end: true };
        passed += route.len();
    }
    shares
}

/// A worker's route, put together from each thread's share of it.
fn join(parts: &[(Vec<Frozen>, Plan)], worker: usize) -> Route {
    let mut pieces: Vec<_> =
        parts.iter().map(|(share, plan)| (share[worker], &plan.routes[worker])).collect();
    pieces.sort_by_key(|(frozen, _)| frozen.head);
    let steps =
        pieces.iter().flat_map(|(frozen, route)| &route[frozen.head..route.len() - frozen.tail]);
    pieces[0].1[..1].iter().chain(steps).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzles::wrappers::optimise::model::Floor;
    use crate::puzzles::wrappers::optimise::testing::{
        blank, generated, sketched, tools, true_cost,
    };

    #[test]
    fn several_threads_each_improve_their_share_of_one_plan() {
        let floor = Floor::new(&generated(2, 100, "CC"));
        let (team, mut own_tools) = (Team::default(), tools(&floor, 0));
        let mut draft = sketched(&floor, &mut own_tools);
        let before = true_cost(&draft);
        let (report, reports) = unbounded();
        let sweep = move |draft: &mut Draft, tools: &mut Tools| {
            let before = true_cost(draft);
            draft.sweep(&TUNING.reroute.sweep, tools);
            report.send(before - true_cost(draft)).unwrap();
        };
        let mut gains = Vec::new();
        std::thread::scope(|scope| {
            let _leadership = team.claim_lead();
            for seed in 1..3 {
                let (team, floor) = (&team, &floor);
                scope.spawn(move || team.help(&blank(floor), &mut tools(floor, seed)));
            }
            while team.helpers.load(Ordering::Relaxed) < 2 {
                std::thread::yield_now();
            }
            team.share_out(&mut draft, &mut own_tools, Arc::new(sweep.clone()), |draft, tools| {
                sweep(draft, tools);
                gains
                    .extend((0..3).map(|_| reports.recv_timeout(Duration::from_secs(60)).unwrap()));
            });
        });
        // The joined plan has more than any two of the three gains.
        gains.sort_by(f32::total_cmp);
        assert!(gains[0] > 0.0 && before - true_cost(&draft) > gains[1] + gains[2], "{gains:?}");
    }
}
