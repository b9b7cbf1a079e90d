//! Finds the most memory that a tree holds at once, by looking at it now and then.
//!
//! The system gives each process's own peak exactly, but not whether two peaks met. Adding up
//! resident sizes would count a shared page many times, and dividing each page among its sharers
//! takes milliseconds a gigabyte. So that is done only where it could change the result.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::procfs::{self, Footprint};

/// The least and the most time between two looks. Within them it is a tenth of the tree's age.
const INTERVALS: (Duration, Duration) = (Duration::from_millis(4), Duration::from_millis(20));
/// How many times longer than a look the rest after it is, while the tree changes and while not.
const RESTS: (u32, u32) = (8, 50);
/// However long a look seemed to take on a busy machine.
const LONGEST_REST: Duration = Duration::from_secs(1);
/// More files than this in a process are more than the usual libraries.
const LIBRARIES: u64 = 8 << 20;

pub(super) struct Gauge {
    pub(super) peak: u64,
    /// The tree's age at the next look.
    pub(super) due: Duration,
    last_sum: u64,
}

impl Gauge {
    pub(super) fn new() -> Self {
        Self { peak: 0, due: INTERVALS.0, last_sum: 0 }
    }

    /// Looks at every descendant of this process.
    pub(super) fn look(&mut self, age: Duration) {
        let (began, cpu_before) = (Instant::now(), cpu_time());
        let members = procfs::descendants();
        let sizes = footprints(&members);
        let sum: u64 = sizes.values().map(|size| size.resident).sum();
        if sum > self.peak {
            self.peak = self.peak.max(held(&members, &sizes));
        }
        let rest = if sum.abs_diff(self.last_sum) > sum / 50 { RESTS.0 } else { RESTS.1 };
        let rest = (cpu_time().saturating_sub(cpu_before) * rest).min(LONGEST_REST);
        self.due = age + began.elapsed() + (age / 10).clamp(INTERVALS.0, INTERVALS.1).max(rest);
        self.last_sum = sum;
    }
}

fn cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.try_into().unwrap_or_default()
}

/// Leaves out a child of `vfork`, which shows its parent's memory as its own.
fn footprints(members: &[procfs::Member]) -> HashMap<Pid, Footprint> {
    let mut sizes = HashMap::<Pid, Footprint>::new();
    for member in members {
        let Some(size) = procfs::footprint(member.id) else { continue };
        let is_alias =
            |parent: &Footprint| (parent.mapped, parent.shareable) == (size.mapped, size.shareable);
        if !(sizes.get(&member.parent).is_some_and(is_alias)) {
            sizes.insert(member.id, size);
        }
    }
    sizes
}

/// What the members hold together. Where that is in doubt, the largest member's size.
fn held(members: &[procfs::Member], sizes: &HashMap<Pid, Footprint>) -> u64 {
    let own = |size: &Footprint| size.resident.saturating_sub(size.shareable);
    let Some((_, largest)) = sizes.iter().max_by_key(|(_, size)| size.resident) else { return 0 };
    // The libraries of the others are taken to be among those of the largest.
    let apart = sizes.values().map(own).sum::<u64>() + largest.shareable;
    let is_large = |size: &Footprint| size.resident > LIBRARIES;
    let may_share = sizes.values().filter(|size| size.shareable > LIBRARIES).count() > 1
        || sizes.len() > 1
            && sizes
                .iter()
                .any(|(&id, size)| own(size) > LIBRARIES / 8 && procfs::is_forked_only(id));
    let total = if may_share {
        let share = |(&id, size)| procfs::proportional_bytes(id).unwrap_or_else(|| own(size));
        sizes.iter().map(share).sum()
    } else {
        apart
    };
    // The sizes were not read at one moment. A member that has since let go of its memory may have
    // left it to be counted twice.
    let is_sound = sizes.len() == 1 || {
        let now = footprints(members);
        let has_stayed = |(id, size): (&Pid, &Footprint)| {
            !is_large(size) || now.get(id).is_some_and(|now| now.resident > size.resident / 10 * 9)
        };
        sizes.iter().all(has_stayed)
    };
    largest.resident.max(if is_sound { total } else { 0 })
}
