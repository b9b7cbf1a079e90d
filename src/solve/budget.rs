//! When a search must stop, and how much memory it may take.
//!
//! Once a budget has run out it stays so. A budget of work never reads the clock, so a seeded
//! search is reproducible.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::memory::{Account, Lease, MemoryPool};

/// Work between two checks of the clock. A unit of work takes roughly a microsecond.
const WORK_PER_POLL: u64 = 256;

/// Stops a run from another thread. Clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// Asks the run to save what it has and return.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.parent.as_deref().is_some_and(Self::is_cancelled)
    }

    /// A flag for one part of the work: cancelled with this one, or by itself.
    pub(crate) fn child(&self) -> Self {
        Self { flag: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }
}

#[derive(Debug, Clone, Copy)]
enum Limit {
    Until(Instant),
    Work(u64),
}

/// One thread's allowance: a deadline or an amount of work, memory, and a cancel flag.
#[derive(Debug, Clone)]
pub(crate) struct Budget {
    limit: Limit,
    cancel: Cancel,
    memory: Account,
    unmet_need: Option<u64>,
    started: Instant,
    spent: u64,
    next_poll: u64,
    exhausted: bool,
}

impl Budget {
    pub(crate) fn until(deadline: Instant, cancel: Cancel) -> Self {
        Self::new(Limit::Until(deadline), cancel)
    }

    /// A budget that never reads the clock, so a seeded search repeats exactly.
    pub(crate) fn of_work(units: u64, cancel: Cancel) -> Self {
        Self::new(Limit::Work(units), cancel)
    }

    fn new(limit: Limit, cancel: Cancel) -> Self {
        let (memory, started) = (MemoryPool::unlimited().account(), Instant::now());
        Self {
            limit,
            cancel,
            memory,
            unmet_need: None,
            started,
            spent: 0,
            next_poll: 0,
            exhausted: false,
        }
    }

    /// Makes this budget lease its memory from `pool`. Without a pool, memory is unlimited.
    pub(crate) fn with_memory(self, pool: MemoryPool) -> Self {
        Self { memory: pool.account(), ..self }
    }

    /// Leases memory for an additional thread on a task, without waiting. More than the thread's
    /// share is granted only if the same amount remains free for the task's first thread.
    pub(crate) fn lease_to_help(&self, bytes: u64) -> Option<Lease> {
        let (mut lease, mut again) = (self.empty_lease(), self.empty_lease());
        let is_granted =
            lease.grow_to(bytes) && (bytes <= self.memory.share() || again.grow_to(bytes));
        is_granted.then_some(lease)
    }

    /// A lease of zero bytes, for a search that extends it with [`Lease::grow_to`].
    pub(crate) fn empty_lease(&self) -> Lease {
        self.memory.empty_lease()
    }

    /// Leases memory that the search needs in order to start. Waits for other threads to release
    /// theirs until the budget runs out.
    pub(crate) fn wait_for_memory(&mut self, bytes: u64) -> Option<Lease> {
        let lease = self.memory.wait_for(bytes, || !self.is_cancelled() && self.progress() < 1.0);
        if lease.is_none() && !self.is_cancelled() {
            self.unmet_need = Some(bytes);
        }
        lease
    }

    /// The bytes that [`Budget::wait_for_memory`] last refused, for the error message.
    pub(crate) fn unmet_need(&self) -> Option<u64> {
        self.unmet_need
    }

    /// Counts `units` of work, and says whether the search may go on. Once false, always false.
    #[inline]
    pub(crate) fn spend(&mut self, units: u64) -> bool {
        self.spent += units;
        if self.spent >= self.next_poll {
            self.next_poll = self.spent + WORK_PER_POLL;
            self.exhausted = self.cancel.is_cancelled() || self.progress() >= 1.0;
        }
        !self.exhausted
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether the user has asked to stop, as opposed to the allowance running out.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// The share of the allowance that is used: 0 at the start, 1 or more at the limit.
    pub(crate) fn progress(&self) -> f64 {
        let used = match self.limit {
            Limit::Until(_) => self.started.elapsed().as_micros() as u64,
            Limit::Work(_) => self.spent,
        };
        (used + 1) as f64 / (self.size() + 1) as f64
    }

    /// The whole allowance in units of work, counting a microsecond as one.
    pub(crate) fn size(&self) -> u64 {
        match self.limit {
            Limit::Until(deadline) => {
                deadline.saturating_duration_since(self.started).as_micros() as u64
            }
            Limit::Work(units) => units.min(u64::MAX - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_limit_ends_at_the_first_poll_past_it() {
        let mut budget = Budget::of_work(1000, Cancel::default());
        while budget.spend(1) {}
        assert!((1000..1000 + WORK_PER_POLL).contains(&budget.spent()));
    }

    #[test]
    fn an_additional_thread_leaves_memory_for_the_first() {
        let pool = MemoryPool::new(800, 2);
        let thread = || Budget::of_work(0, Cancel::default()).with_memory(pool.clone());
        assert!(thread().lease_to_help(401).is_none());
        let _all = thread().wait_for_memory(800).unwrap();
        assert!(thread().lease_to_help(400).is_some());
    }

    #[test]
    fn cancelling_ends_any_budget() {
        let cancel = Cancel::default();
        let mut budget = Budget::of_work(u64::MAX, cancel.clone());
        assert!(budget.spend(1));
        cancel.cancel();
        assert!(!budget.spend(WORK_PER_POLL));
    }
}
