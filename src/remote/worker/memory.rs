//! Shares a host's memory budget among its jobs, which are separate processes.
//!
//! The budget has one part for each slot, and each part is a lock file. A trial holds as many as
//! it needs. The system frees them however its job ends.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use crate::base::Digest;
use crate::remote::bundle::Unpacked;
use crate::remote::messages::Site;
use crate::solve::{Cancel, MemoryPool};

const WAIT_STEP: Duration = Duration::from_millis(20);

pub(super) struct HostMemory {
    folder: PathBuf,
    budget: u64,
    parts: u64,
}

pub(super) struct Reserved {
    pub(super) bytes: u64,
    pub(super) is_all: bool,
    _locks: Vec<File>,
}

impl HostMemory {
    /// `granted` is what the engine has set aside for this job alone.
    pub(super) fn new(bundle: &Unpacked, site: &Site, granted: Option<u64>) -> Self {
        let folder = bundle.folder().join(format!("memory-{}", Digest::of([site.host.as_bytes()])));
        let of_the_host =
            || bundle.manifest.memory_budget.unwrap_or_else(MemoryPool::default_bytes);
        match granted {
            Some(budget) => Self { folder, budget, parts: 0 },
            None => Self { folder, budget: of_the_host(), parts: site.slots.max(1) as u64 },
        }
    }

    /// Waits for at least one part, and for all if `bytes` is more. Returns at once on a stop.
    pub(super) fn reserve(&self, bytes: u64, stop: &Cancel) -> Reserved {
        let mut locks = Vec::new();
        if self.parts == 0 {
            return Reserved { bytes: self.budget, is_all: true, _locks: locks };
        }
        let part = (self.budget / self.parts).max(1);
        let needed = bytes.div_ceil(part).clamp(1, self.parts);
        let _ = fs::create_dir_all(&self.folder);
        // Only one job collects parts at a time, or two could wait for each other's.
        let (mut turn, mut free) = (None, Vec::from_iter(0..self.parts));
        while !stop.is_cancelled() && self.parts - (free.len() as u64) < needed {
            turn = turn.or_else(|| self.lock("turn"));
            let mut held = self.parts - free.len() as u64;
            free.retain(|number| {
                let is_wanted = turn.is_some() && held < needed;
                let lock = is_wanted.then(|| self.lock(&number.to_string())).flatten();
                held += u64::from(lock.is_some());
                lock.map(|lock| locks.extend(lock)).is_none()
            });
            if held < needed {
                thread::sleep(WAIT_STEP);
            }
        }
        let is_all = needed == self.parts;
        Reserved { bytes: if is_all { self.budget } else { needed * part }, is_all, _locks: locks }
    }

    /// None while another job holds it. A disk without locks grants everything.
    fn lock(&self, name: &str) -> Option<Option<File>> {
        let Ok(file) = File::create(self.folder.join(name)) else { return Some(None) };
        (!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(Some(file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jobs_of_a_host_never_hold_more_than_its_budget() {
        let folder = tempfile::tempdir().unwrap();
        let memory = HostMemory { folder: folder.path().into(), budget: 400, parts: 4 };
        let stop = Cancel::default();
        let (small, large) = (memory.reserve(0, &stop), memory.reserve(150, &stop));
        assert_eq!((small.bytes, large.bytes, large.is_all), (100, 200, false));
        thread::scope(|scope| {
            let waiting = scope.spawn(|| memory.reserve(9000, &stop));
            thread::sleep(5 * WAIT_STEP);
            assert!(!waiting.is_finished());
            drop((small, large));
            let all = waiting.join().unwrap();
            assert_eq!((all.bytes, all.is_all), (400, true));
        });
    }
}
