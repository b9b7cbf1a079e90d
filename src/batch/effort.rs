//! How to solve: the settings that a run shares with the `solve` command.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::thread;
use std::time::Duration;

use crate::solve::MemoryPool;

const DEFAULT_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug, Clone)]
pub(crate) struct Effort {
    pub(crate) limit: Option<Duration>,
    pub(crate) work: Option<u64>,
    pub(crate) cores: usize,
    /// Bytes for all cores together; by default, fitted to the machine.
    pub(crate) memory_budget: Option<u64>,
    pub(crate) strategy: String,
    pub(crate) seed: u64,
}

impl Default for Effort {
    fn default() -> Self {
        let (strategy, seed) = ("auto".into(), fresh_seed());
        Self { limit: None, work: None, cores: cpus(), memory_budget: None, strategy, seed }
    }
}

impl Effort {
    pub(crate) fn limit(&self) -> Duration {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub(super) fn memory_pool(&self, threads: usize) -> MemoryPool {
        MemoryPool::new(self.memory_budget.unwrap_or_else(MemoryPool::default_bytes), threads)
    }
}

/// How many CPUs the process may use.
pub(super) fn cpus() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Differs from call to call, and from machine to machine.
pub(super) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) >> 33
}
