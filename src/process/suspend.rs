//! Ctrl-Z: the terminal stops only its foreground group, so the programs are stopped from here.
//!
//! The programs are paused before this process stops, and continue only after it does.

use std::time::{Duration, Instant};
use std::{mem, ptr};

use parking_lot::Mutex;

use super::pool;

/// Locked throughout a suspension, so that no thread that wakes from one reads the old total.
static SUSPENDED: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// How long this process has been stopped by [`suspend`] in all.
pub(crate) fn time_suspended() -> Duration {
    *SUSPENDED.lock()
}

/// Stops every program and then this process, as SIGTSTP would. Returns when they continue.
pub(crate) fn suspend() {
    pool::while_paused(|| {
        let mut total = SUSPENDED.lock();
        let began = Instant::now();
        // SIGSTOP would be simpler, but it also stops a process that no shell could continue.
        // SAFETY: all zeros is the default action, and the handler is put back as it was.
        unsafe {
            let (default, mut handler): (libc::sigaction, libc::sigaction) = mem::zeroed();
            libc::sigaction(libc::SIGTSTP, &default, &mut handler);
            libc::raise(libc::SIGTSTP);
            libc::sigaction(libc::SIGTSTP, &handler, ptr::null_mut());
        }
        *total += began.elapsed();
    });
}
