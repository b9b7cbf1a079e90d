//! How to solve: the settings that a run shares with the `solve` command.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::base::machine::cpus;
use crate::program::Parameters;
use crate::solve::MemoryPool;
use crate::tasks::TaskKind;

pub(super) const DEFAULT_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug, Clone)]
pub(crate) struct Effort {
    pub(crate) limit: Option<Duration>,
    pub(crate) work: Option<u64>,
    pub(crate) cores: usize,
    /// Bytes for all cores together; by default, fitted to the machine.
    pub(crate) memory_budget: Option<u64>,
    /// The memory limit in bytes for one trial of the user's solver. It overrides the kind's limit.
    pub(crate) memory_limit: Option<u64>,
    /// The values from `--set`, which override the parameters' defaults.
    pub(crate) parameters: Parameters,
    pub(crate) strategy: String,
    pub(crate) seed: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            limit: None,
            work: None,
            cores: cpus(),
            memory_budget: None,
            memory_limit: None,
            parameters: Parameters::new(),
            strategy: "auto".into(),
            seed: fresh_seed(),
        }
    }
}

impl Effort {
    pub(super) fn memory_limit(&self, kind: &TaskKind) -> Option<u64> {
        self.memory_limit.or(kind.settings().memory_limit)
    }

    pub(super) fn memory_pool(&self, threads: usize) -> MemoryPool {
        MemoryPool::new(self.memory_budget.unwrap_or_else(MemoryPool::default_bytes), threads)
    }
}

/// A new random seed, which differs from call to call and from machine to machine.
pub(super) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) >> 33
}
