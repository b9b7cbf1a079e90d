//! The memory budget of a run. A search leases bytes from it before it allocates them.
//!
//! Each core is guaranteed an equal share, and may borrow memory that is free. Borrowed memory is
//! not taken back, so the total can exceed the budget if the other cores then claim their shares.
//! To limit the excess, optional memory is borrowed from only half of the pool.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::base::machine;

/// The memory size assumed if the system does not report one.
const UNKNOWN_MEMORY: u64 = 4 << 30;
/// How often a search that waits for memory checks whether it should give up.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The memory of a run. Clones share it.
#[derive(Debug, Clone)]
pub(crate) struct MemoryPool(Arc<Pool>);

#[derive(Debug)]
struct Pool {
    bytes: u64,
    share: u64,
    leased: Mutex<Leased>,
    returned: Condvar,
}

#[derive(Debug, Default)]
struct Leased {
    total: u64,
    to_searches: u64,
}

impl MemoryPool {
    /// Call this before the run's threads start, because it also limits the allocator's arenas.
    pub(crate) fn new(bytes: u64, cores: usize) -> Self {
        machine::limit_arenas();
        Self::of(bytes, cores)
    }

    pub(super) fn unlimited() -> Self {
        Self::of(u64::MAX, 1)
    }

    fn of(bytes: u64, cores: usize) -> Self {
        let share = bytes / cores.max(1) as u64;
        Self(Arc::new(Pool { bytes, share, leased: Mutex::default(), returned: Condvar::new() }))
    }

    /// Half of what the process may use. The rest is headroom for borrowed memory, for answers
    /// that are waiting to be saved, and for other programs.
    pub(crate) fn default_bytes() -> u64 {
        machine::usable_memory().unwrap_or(UNKNOWN_MEMORY) / 2
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.bytes
    }

    /// The bytes guaranteed to each core.
    pub(crate) fn share(&self) -> u64 {
        self.0.share
    }

    /// Leases memory for work outside a search. Up to a share is always granted, and more if free.
    pub(crate) fn lease(&self, bytes: u64) -> Option<Lease> {
        let account = Account { is_search: false, ..self.account() };
        account.take(&mut self.leased(), bytes, self.0.bytes).then(|| Lease { account, bytes })
    }

    pub(super) fn account(&self) -> Account {
        Account { pool: self.clone(), held: Arc::default(), is_search: true }
    }

    fn leased(&self) -> MutexGuard<'_, Leased> {
        self.0.leased.lock()
    }
}

/// One thread's leases, which count together against its share.
#[derive(Debug, Clone)]
pub(super) struct Account {
    pool: MemoryPool,
    /// Changed only under the pool's lock.
    held: Arc<AtomicU64>,
    is_search: bool,
}

impl Account {
    pub(super) fn share(&self) -> u64 {
        self.pool.share()
    }

    pub(super) fn empty_lease(&self) -> Lease {
        Lease { account: self.clone(), bytes: 0 }
    }

    /// Waits for `bytes` while `goes_on` returns true. Fails at once if waiting cannot help.
    pub(super) fn wait_for(&self, bytes: u64, mut goes_on: impl FnMut() -> bool) -> Option<Lease> {
        let pool = &*self.pool.0;
        let mut leased = self.pool.leased();
        loop {
            let held = self.held.load(Ordering::Relaxed);
            let could_fit = held.saturating_add(bytes) <= pool.bytes;
            // If no other search holds memory, the rest is leased outside searches, perhaps for
            // tasks that are waiting here. It might never be released, so the request is granted.
            let ceiling =
                if could_fit && leased.to_searches == held { u64::MAX } else { pool.bytes };
            if self.take(&mut leased, bytes, ceiling) {
                return Some(Lease { account: self.clone(), bytes });
            }
            // A thread that holds memory must not wait: two such threads could deadlock.
            if !could_fit || held > 0 || !goes_on() {
                return None;
            }
            pool.returned.wait_for(&mut leased, POLL_INTERVAL);
        }
    }

    /// Takes `bytes` if they fit the share, or leave the pool's total within `ceiling`.
    fn take(&self, leased: &mut Leased, bytes: u64, ceiling: u64) -> bool {
        let Some(total) = leased.total.checked_add(bytes) else { return false };
        let fits_share = self.held.load(Ordering::Relaxed) + bytes <= self.pool.share();
        let is_granted = fits_share || total <= ceiling;
        if is_granted {
            self.held.fetch_add(bytes, Ordering::Relaxed);
            leased.total = total;
            leased.to_searches += if self.is_search { bytes } else { 0 };
        }
        is_granted
    }

    fn release(&self, bytes: u64) {
        let mut leased = self.pool.leased();
        self.held.fetch_sub(bytes, Ordering::Relaxed);
        leased.total -= bytes;
        leased.to_searches -= if self.is_search { bytes } else { 0 };
        self.pool.0.returned.notify_all();
    }
}

/// A reservation of memory, released when dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct Lease {
    account: Account,
    bytes: u64,
}

impl Lease {
    /// Extends the lease to at least `bytes`, and returns whether that was granted. Never waits.
    pub(crate) fn grow_to(&mut self, bytes: u64) -> bool {
        if bytes > self.bytes {
            let pool = &self.account.pool;
            let ceiling = pool.0.bytes.min(pool.share().saturating_add(pool.0.bytes / 2));
            if self.account.take(&mut pool.leased(), bytes - self.bytes, ceiling) {
                self.bytes = bytes;
            }
        }
        bytes <= self.bytes
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.account.release(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spare(account: &Account, bytes: u64) -> Option<Lease> {
        let mut lease = account.empty_lease();
        lease.grow_to(bytes).then_some(lease)
    }

    #[test]
    fn a_share_is_always_granted_and_more_only_while_memory_is_free() {
        let pool = MemoryPool::new(800, 8);
        assert!(pool.lease(801).is_none());
        let loan = pool.lease(800).unwrap();
        assert!(pool.lease(100).is_some() && pool.lease(101).is_none());
        drop(loan);
        assert!(pool.lease(800).is_some());
    }

    #[test]
    fn a_threads_leases_count_together_and_borrow_from_half_the_pool() {
        let pool = MemoryPool::new(800, 8);
        let (first, second) = (pool.account(), pool.account());
        assert!(spare(&first, 501).is_none());
        let _loan = spare(&first, 500).unwrap();
        let _most = spare(&second, 60).unwrap();
        assert!(spare(&second, 40).is_some() && spare(&second, 41).is_none());
    }

    #[test]
    fn a_thread_waits_until_another_returns_its_memory() {
        let pool = MemoryPool::new(800, 8);
        let loan = pool.account().wait_for(800, || false).unwrap();
        assert!(pool.account().wait_for(700, || false).is_none());
        let (is_waiting, heard) = std::sync::mpsc::channel();
        std::thread::scope(|scope| {
            let thread =
                scope.spawn(|| pool.account().wait_for(700, || is_waiting.send(()).is_ok()));
            heard.recv().unwrap();
            drop(loan);
            assert!(thread.join().unwrap().is_some());
        });
    }

    #[test]
    fn no_thread_waits_for_memory_that_cannot_become_free() {
        let pool = MemoryPool::new(800, 8);
        let never = || panic!("it waits");
        assert!(pool.account().wait_for(801, never).is_none());
        let _for_tasks = pool.lease(700).unwrap();
        let (first, second) = (pool.account(), pool.account());
        let _leases = [first.wait_for(300, never).unwrap(), second.wait_for(50, never).unwrap()];
        assert!(second.wait_for(200, never).is_none());
    }
}
