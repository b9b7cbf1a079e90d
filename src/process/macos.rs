//! The platform functions for macOS, which reads processes through `libproc`.
//!
//! CI only type-checks this file, so it does as little as it can.

use std::ffi::{c_int, c_void};
use std::path::PathBuf;
use std::{env, mem};

use rustix::process::Pid;

pub(super) const MAXRSS_UNIT: u64 = 1;

/// macOS gives out process ids below this number.
const MOST_PROCESSES: usize = 100_000;

pub(super) fn own_executable() -> Option<PathBuf> {
    env::current_exe().ok()
}

/// macOS gives every orphan to `launchd`.
pub(super) fn adopt_orphans() -> bool {
    false
}

/// A process cannot be renamed, and each program leaves the terminal by starting a session.
pub(super) fn prepare_supervisor(_name: &str) {}

/// The allocator of macOS does this by itself.
pub(super) fn trim_heap() {}

pub(super) fn may_be_inherited_peak(bytes: u64) -> bool {
    // SAFETY: all zeros is a valid `rusage`, and the call writes only to it.
    unsafe {
        let mut own: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut own);
        bytes <= own.ru_maxrss as u64
    }
}

/// macOS has no signal for the death of a parent.
pub(super) fn die_with_parent() {}

/// Threads do not take their stack size from the limit, which must be a whole number of pages.
pub(super) fn usable_stack(wanted: u64) -> Option<u64> {
    Some(wanted - wanted % rustix::param::page_size() as u64)
}

pub(super) fn all_processes() -> Vec<Pid> {
    // SAFETY: the call writes at most `bytes` bytes to `buffer`.
    list(|buffer, bytes| unsafe { libc::proc_listallpids(buffer, bytes) })
}

pub(super) fn children(parent: Pid) -> Vec<Pid> {
    // SAFETY: the call writes at most `bytes` bytes to `buffer`.
    list(|buffer, bytes| unsafe { libc::proc_listchildpids(parent.as_raw_pid(), buffer, bytes) })
}

/// Calls `fill`, which returns how many ids it wrote, with larger buffers until they all fit.
fn list(fill: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<Pid> {
    let mut ids: Vec<libc::pid_t> = vec![0; 1 << 10];
    loop {
        let count = fill(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as c_int).max(0) as usize;
        if count < ids.len() || ids.len() > MOST_PROCESSES {
            return ids.into_iter().take(count).filter_map(Pid::from_raw).collect();
        }
        ids.resize(4 * ids.len(), 0);
    }
}

pub(super) fn is_alive(id: Pid) -> bool {
    usage(id).is_some_and(|usage| usage.ri_proc_exit_abstime == 0)
}

/// The sum of the physical footprints, which Activity Monitor shows as "Memory". A footprint leaves
/// out libraries, and includes pages that the system has compressed.
pub(super) fn resident_bytes(members: &[Pid], _known_peak: u64) -> Option<u64> {
    let running =
        members.iter().filter_map(|&id| usage(id)).filter(|it| it.ri_proc_exit_abstime == 0);
    Some(running.map(|usage| usage.ri_phys_footprint).sum())
}

fn usage(id: Pid) -> Option<libc::rusage_info_v0> {
    // SAFETY: all zeros is a valid `rusage_info_v0`, the structure that this flavour fills.
    unsafe {
        let mut usage: libc::rusage_info_v0 = mem::zeroed();
        let code =
            libc::proc_pid_rusage(id.as_raw_pid(), libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
        (code == 0).then_some(usage)
    }
}
