//! Finds the most memory that a tree holds at once, by looking at it now and then.
//!
//! The system gives each process's own peak exactly, but not whether two peaks met. Adding up
//! resident sizes would count a shared page many times, and dividing each page among its sharers
//! takes milliseconds a gigabyte. So that is done only where it could change the result.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::procfs::{self, Footprint, Member};

/// The least time between two looks. It grows as a tenth of the tree's age, up to a pace's own.
const FIRST_INTERVAL: Duration = Duration::from_millis(4);
/// While the tree's size changes, and while it does not. Each look takes CPU time from the solvers.
const BRISK: Pace = Pace { interval: Duration::from_millis(20), rest: 8 };
const CALM: Pace = Pace { interval: Duration::from_millis(50), rest: 50 };
/// However long a look seemed to take on a busy machine.
const LONGEST_REST: Duration = Duration::from_secs(1);
/// More files than this in a process are more than the usual libraries.
const LIBRARIES: u64 = 8 << 20;
/// A process with no more memory of its own than this, such as a shell, is not worth a close look.
const SMALL: u64 = 1 << 20;

type Sizes = HashMap<Pid, Footprint>;

struct Pace {
    interval: Duration,
    /// After a costly look, the gauge rests this many times as long.
    rest: u32,
}

pub(super) struct Gauge {
    pub(super) peak: u64,
    /// The tree's age at the next look.
    pub(super) due: Duration,
    last_sum: u64,
}

impl Gauge {
    pub(super) fn new() -> Self {
        Self { peak: 0, due: FIRST_INTERVAL, last_sum: 0 }
    }

    /// Looks at every descendant of this process.
    pub(super) fn look(&mut self, age: Duration) {
        let (began, cpu_before) = (Instant::now(), cpu_time());
        let members = procfs::descendants();
        let sizes = footprints(&members);
        let sum: u64 = sizes.values().map(|size| size.resident).sum();
        if sum > self.peak {
            let held = held(&sizes);
            if held > self.peak && (sizes.len() == 1 || has_stayed(&sizes, &footprints(&members))) {
                self.peak = held;
            }
        }
        let pace = if sum.abs_diff(self.last_sum) > sum / 50 { BRISK } else { CALM };
        let rest = (cpu_time().saturating_sub(cpu_before) * pace.rest).min(LONGEST_REST);
        self.due =
            age + began.elapsed() + (age / 10).clamp(FIRST_INTERVAL, pace.interval).max(rest);
        self.last_sum = sum;
    }
}

/// What the descendants of `root` hold now.
pub(super) fn resident_below(root: Pid) -> u64 {
    let members = procfs::descendants_of(root);
    held(&footprints(&members))
}

fn cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.try_into().unwrap_or_default()
}

/// Leaves out a child of `vfork`, which shows its parent's memory as its own.
fn footprints(members: &[Member]) -> Sizes {
    let mut sizes = Sizes::new();
    for &Member { id, parent } in members {
        let Some(size) = procfs::footprint(id) else { continue };
        let is_borrowed = sizes.get(&parent).is_some_and(|&parents| {
            may_share_with_parent(id, &size) && (parents == size || procfs::may_be_in_vfork(parent))
        });
        if !is_borrowed {
            sizes.insert(id, size);
        }
    }
    sizes
}

fn own(size: &Footprint) -> u64 {
    size.resident.saturating_sub(size.shareable)
}

fn may_share_with_parent(id: Pid, size: &Footprint) -> bool {
    own(size) > SMALL && procfs::is_forked_only(id)
}

/// What the members hold together.
fn held(sizes: &Sizes) -> u64 {
    let Some(largest) = sizes.values().max_by_key(|size| size.resident) else { return 0 };
    let may_share = sizes.values().filter(|size| size.shareable > LIBRARIES).count() > 1
        || sizes.len() > 1 && sizes.iter().any(|(&id, size)| may_share_with_parent(id, size));
    if may_share {
        let share = |(&id, size)| procfs::proportional_bytes(id).unwrap_or_else(|| own(size));
        largest.resident.max(sizes.iter().map(share).sum())
    } else {
        // The libraries of the others are taken to be among those of the largest.
        sizes.values().map(own).sum::<u64>() + largest.shareable
    }
}

/// Sizes are not read at one moment, so memory that a member has let go of since may have been
/// counted twice.
fn has_stayed(before: &Sizes, after: &Sizes) -> bool {
    let lost =
        |(id, size): (&Pid, &Footprint)| own(size).saturating_sub(after.get(id).map_or(0, own));
    before.iter().map(lost).sum::<u64>() <= before.values().map(own).sum::<u64>() / 20
}
