//! Finds the most memory that a tree holds at once, by sampling it.
//!
//! The system gives each process's own peak exactly, but not whether two peaks coincided. Samples
//! take CPU time from the solvers, so they are rarer while the size is steady or they are costly.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use super::platform;
use super::tree::Tracker;

/// The first and shortest interval. A program that ends sooner is never sampled.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(4);
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);
/// The sampling rates while the tree's size changes, and while it does not.
const CHANGING: Rate = Rate { interval: Duration::from_millis(20), cost_factor: 8 };
const STEADY: Rate = Rate { interval: Duration::from_millis(50), cost_factor: 50 };

struct Rate {
    /// The interval is a tenth of the tree's age, up to this.
    interval: Duration,
    /// The interval is also at least this many times the CPU time of the last sample.
    cost_factor: u32,
}

pub(super) struct Sampler {
    pub(super) peak: u64,
    /// The tree's age at the next sample.
    pub(super) due: Duration,
    last: u64,
}

impl Sampler {
    pub(super) fn new() -> Self {
        Self { peak: 0, due: SHORTEST_INTERVAL, last: 0 }
    }

    pub(super) fn sample(&mut self, tracker: &mut Tracker, age: Duration) {
        let (began, cpu_before) = (Instant::now(), cpu_time());
        let bytes = platform::resident_bytes(&tracker.members(), self.peak);
        let is_steady = bytes.is_some_and(|bytes| bytes.abs_diff(self.last) <= bytes / 50);
        self.last = bytes.unwrap_or(self.last);
        self.peak = self.peak.max(self.last);
        let rate = if is_steady { STEADY } else { CHANGING };
        let for_cost = cpu_time().saturating_sub(cpu_before) * rate.cost_factor;
        let interval = (age / 10).min(rate.interval).max(for_cost);
        self.due = age + began.elapsed() + interval.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
