//! The platform functions for Linux, which reads processes from `/proc`.
//!
//! A process that has just ended gives None, or nothing.

use std::collections::HashMap;
use std::ffi::CString;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use procfs::process::{Process, Stat, StatFlags, StatM, Task};
use rustix::process::{self, Pid, Resource, Signal, getpid, getrlimit};

use crate::base::machine::physical_memory;

/// The bytes in one unit of `rusage::ru_maxrss`.
pub(super) const MAXRSS_UNIT: u64 = 1 << 10;

/// A process with more file pages than this maps more than the usual libraries.
const LIBRARIES: u64 = 8 << 20;
/// A process with no more private memory than this, such as a shell, is not checked for sharing.
const SMALL: u64 = 1 << 20;

/// False if `/proc` is missing, or is another namespace's, whose ids would name other processes.
static HAS_PROC: LazyLock<bool> =
    LazyLock::new(|| Process::myself().is_ok_and(|it| it.pid == getpid().as_raw_pid()));
/// Not every kernel is built with these lists.
static HAS_CHILD_LISTS: LazyLock<bool> =
    LazyLock::new(|| Path::new("/proc/thread-self/children").exists());

/// A path that runs this executable. This one works even after the file has been replaced.
pub(super) fn own_executable() -> Option<PathBuf> {
    HAS_PROC.then(|| "/proc/self/exe".into())
}

/// Makes this process the parent of its descendants' orphans. Returns whether that is possible.
pub(super) fn adopt_orphans() -> bool {
    process::set_child_subreaper(Some(getpid())).is_ok()
}

/// Names this process, and gives up its controlling terminal.
pub(super) fn prepare_supervisor(name: &str) {
    let _ = CString::new(name).map(|name| rustix::thread::set_name(&name));
    // `setsid` would also start a new scheduling group, in which the runner's `nice` has no effect.
    if let Ok(terminal) = File::open("/dev/tty") {
        // SAFETY: this request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY) };
    }
}

/// Returns freed memory to the system.
pub(super) fn trim_heap() {
    // SAFETY: it touches only memory that has been freed.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Whether a child's peak of `bytes` may be only this process's own, which `exec` passes on.
pub(super) fn may_be_inherited_peak(bytes: u64) -> bool {
    /// The kernel's counts lag by some pages on each CPU.
    const MARGIN: u64 = 512 << 10;
    // A peak only grows, so it is read again only when the known one does not settle the question.
    static OWN_PEAK: AtomicU64 = AtomicU64::new(0);
    if bytes > OWN_PEAK.load(Ordering::Relaxed) {
        let kib = Process::myself().and_then(|it| it.status()).ok().and_then(|it| it.vmhwm);
        OWN_PEAK.store(kib.map_or(u64::MAX, |kib| (kib << 10) + MARGIN), Ordering::Relaxed);
    }
    bytes <= OWN_PEAK.load(Ordering::Relaxed)
}

/// Asks for SIGKILL when the thread that forked this process ends. Safe between `fork` and `exec`.
pub(super) fn die_with_parent() {
    let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
}

/// The stack limit to set when `wanted` is asked for, or None to keep the inherited one.
///
/// glibc reserves as much as the limit for every thread. That is free, unless one reservation is
/// larger than the machine's memory, or reservations count against a limit.
pub(super) fn usable_stack(wanted: u64) -> Option<u64> {
    static LARGEST: LazyLock<Option<u64>> = LazyLock::new(|| {
        let is_strict = fs::read("/proc/sys/vm/overcommit_memory").is_ok_and(|it| it == b"2\n");
        let is_limited =
            [Resource::As, Resource::Data].iter().any(|&it| getrlimit(it).current.is_some());
        physical_memory().filter(|_| !is_strict && !is_limited).map(|all| all / 2)
    });
    LARGEST.map(|largest| wanted.min(largest))
}

pub(super) fn all_processes() -> Vec<Pid> {
    // `procfs::process::all_processes` would open each of them.
    let entries = fs::read_dir("/proc").into_iter().filter(|_| *HAS_PROC).flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)).collect()
}

pub(super) fn children(parent: Pid) -> Vec<Pid> {
    if !*HAS_CHILD_LISTS {
        return children_by_scan(parent);
    }
    let ids = threads(parent).flat_map(|thread| thread.children().unwrap_or_default());
    ids.filter_map(|id| Pid::from_raw(id as i32)).collect()
}

fn children_by_scan(parent: Pid) -> Vec<Pid> {
    let is_child = |&id: &Pid| stat(id).is_some_and(|it| it.ppid == parent.as_raw_pid());
    all_processes().into_iter().filter(is_child).collect()
}

/// False for a zombie.
pub(super) fn is_alive(id: Pid) -> bool {
    stat(id).is_some_and(|it| it.state != 'Z' || it.num_threads > 1)
}

/// The memory that `members` hold together, or None if it changed too much while it was read. A
/// result up to `known_peak` may be too high, since such a sample is not worth making exact.
///
/// A sum of resident sizes counts a shared page many times, but dividing each page among the
/// processes that share it takes milliseconds a gigabyte. So that is done only where it matters.
pub(super) fn resident_bytes(members: &[Pid], known_peak: u64) -> Option<u64> {
    let sizes = sizes_of(members);
    let sum = sizes.values().map(|size| size.resident).sum();
    if sum <= known_peak || sizes.len() == 1 {
        return Some(sum);
    }
    let largest = sizes.values().max_by_key(|size| size.resident)?;
    let private: u64 = sizes.values().map(|size| size.private).sum();
    let may_share = sizes.values().filter(|it| it.resident - it.private > LIBRARIES).count() > 1
        || sizes.iter().any(|(&id, size)| forked_from(id, size).is_some());
    let total = if may_share {
        let share = |(&id, size): (_, &Size)| proportional_bytes(id).unwrap_or(size.private);
        largest.resident.max(sizes.iter().map(share).sum())
    } else {
        // The libraries of the other processes are taken to be among those of the largest.
        private + largest.resident - largest.private
    };
    // Memory that one process freed and another took during the reading was counted twice.
    let after = sizes_of(members);
    let freed = |(id, size): (_, &Size)| {
        size.private.saturating_sub(after.get(id).map_or(0, |it| it.private))
    };
    (sizes.iter().map(freed).sum::<u64>() <= private / 20).then_some(total)
}

/// A process's memory, in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Size {
    mapped: u64,
    resident: u64,
    /// The part of `resident` that is neither files nor shared memory.
    private: u64,
}

/// Leaves out a child of `vfork`, which shows its parent's memory as its own.
fn sizes_of(members: &[Pid]) -> HashMap<Pid, Size> {
    let all: HashMap<_, _> = members.iter().filter_map(|&id| Some((id, size_of(id)?))).collect();
    // `vfork` holds the parent's thread in an uninterruptible sleep.
    let is_in_vfork = |id| threads(id).any(|thread| thread.stat().is_ok_and(|it| it.state == 'D'));
    let is_borrowed = |id, size: &Size| {
        let parent = forked_from(id, size).and_then(|parent| all.get_key_value(&parent));
        parent.is_some_and(|(&parent, parents_size)| parents_size == size || is_in_vfork(parent))
    };
    all.iter()
        .map(|(&id, &size)| (id, size))
        .filter(|(id, size)| all.len() == 1 || !is_borrowed(*id, size))
        .collect()
}

fn size_of(id: Pid) -> Option<Size> {
    let has_memory = |pages: &StatM| pages.size > 0;
    // A process whose first thread has ended shows its memory only under the other threads.
    let of_threads = || threads(id).filter_map(|it| it.read("statm").ok()).find(has_memory);
    let pages = open(id)?.statm().ok().filter(has_memory).or_else(of_threads)?;
    let [mapped, resident, shared] =
        [pages.size, pages.resident, pages.shared].map(|it| it * procfs::page_size());
    Some(Size { mapped, resident, private: resident.saturating_sub(shared) })
}

/// The parent, if `id` may share much memory with it because it has not called `exec`.
fn forked_from(id: Pid, size: &Size) -> Option<Pid> {
    let stat = (size.private > SMALL).then(|| stat(id))??;
    Pid::from_raw(stat.ppid).filter(|_| stat.flags & StatFlags::PF_FORKNOEXEC.bits() != 0)
}

/// Resident bytes, with each page divided among the processes that share it.
fn proportional_bytes(id: Pid) -> Option<u64> {
    let process = open(id)?;
    let maps = process.smaps_rollup().map(|it| it.memory_map_rollup).or_else(|_| process.smaps());
    maps.ok()?.iter().filter_map(|map| map.extension.map.get("Pss").copied()).reduce(|a, b| a + b)
}

fn open(id: Pid) -> Option<Process> {
    Process::new(id.as_raw_pid()).ok()
}

fn stat(id: Pid) -> Option<Stat> {
    open(id)?.stat().ok()
}

fn threads(id: Pid) -> impl Iterator<Item = Task> {
    open(id).and_then(|process| process.tasks().ok()).into_iter().flatten().flatten()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_scan_finds_children_without_the_kernels_lists() {
        let mut child = Command::new("sleep").arg("600").spawn().unwrap();
        let id = Pid::from_child(&child);
        let (ours, its) = (children_by_scan(getpid()), children_by_scan(id));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(ours.contains(&id) && its.is_empty());
    }
}
