//! A program and every process that it has started: finding, signalling and reaping them.
//!
//! No process outside the tree is ever signalled or reaped.

use std::collections::HashSet;
use std::mem;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use super::platform;
use super::spawn::{Method, Mode};
use super::types::Cause;

/// How many times a pause looks again for processes that were forked while it stopped the others.
const PAUSE_ROUNDS: usize = 16;

/// Finds the processes of a tree.
pub(super) enum Tracker {
    /// The descendants of a supervisor that adopts orphans. This misses nothing.
    Descendants(Pid),
    /// The processes in these sessions, and their descendants. This misses a process that starts a
    /// session and loses its parent before the next call of `members`.
    Sessions(Vec<Pid>),
}

impl Tracker {
    pub(super) fn new(adopter: Option<Pid>, program: Pid) -> Self {
        adopter.map_or_else(|| Self::Sessions(vec![program]), Self::Descendants)
    }

    pub(super) fn members(&mut self) -> Vec<Pid> {
        let sessions = match self {
            Self::Descendants(supervisor) => {
                return with_descendants(platform::children(*supervisor));
            }
            Self::Sessions(sessions) => sessions,
        };
        // SAFETY: `getsid` takes and returns a number.
        let session = |id: Pid| Pid::from_raw(unsafe { libc::getsid(id.as_raw_pid()) }.max(0));
        let mut found = platform::all_processes();
        found.retain(|&id| session(id).is_some_and(|it| sessions.contains(&it)));
        let mut members = with_descendants(found);
        members.retain(|&id| platform::is_alive(id));
        // An empty session is forgotten, since its number can be given to another process.
        let is_ours = |id, it: &Pid| *it == id || sessions.contains(it);
        let ours = members.iter().filter_map(|&id| session(id).filter(|it| is_ours(id, it)));
        *sessions = ours.collect::<HashSet<_>>().into_iter().collect();
        members
    }
}

fn with_descendants(mut waiting: Vec<Pid>) -> Vec<Pid> {
    let mut seen = HashSet::new();
    while let Some(id) = waiting.pop() {
        if seen.insert(id) {
            waiting.extend(platform::children(id));
        }
    }
    seen.into_iter().collect()
}

pub(super) struct Tree {
    mode: Mode,
    method: Method,
    /// The program, which leads a process group of its own.
    pub(super) root: Pid,
    pub(super) tracker: Tracker,
    has_children: bool,
    /// How the program ended, once it is reaped.
    pub(super) end: Option<Cause>,
    /// The CPU time of the processes reaped so far, and of those that they reaped.
    pub(super) cpu: Duration,
    /// The highest peak memory of any one of those, where the system's figure is its own.
    pub(super) largest_bytes: u64,
    /// An estimate of that peak from page faults, which leaves out most library code.
    pub(super) touched_bytes: u64,
}

impl Tree {
    pub(super) fn new(root: Pid, mode: Mode, method: Method) -> Self {
        let tracker = Tracker::new((mode == Mode::Subreaper).then(getpid), root);
        let (cpu, largest_bytes, touched_bytes) = (Duration::ZERO, 0, 0);
        Self {
            mode,
            method,
            root,
            tracker,
            has_children: true,
            end: None,
            cpu,
            largest_bytes,
            touched_bytes,
        }
    }

    /// Sends `signal` to each process once, and returns those outside the program's group.
    pub(super) fn signal(&mut self, signal: Signal) -> Vec<Pid> {
        // SAFETY: `getpgid` takes and returns a number.
        let is_in_group =
            |id: &Pid| unsafe { libc::getpgid(id.as_raw_pid()) } == self.root.as_raw_pid();
        let (group, others): (Vec<_>, _) =
            self.tracker.members().into_iter().partition(is_in_group);
        // Once the group is empty, its number can in time be given to another process.
        if self.end.is_none() || !group.is_empty() || self.mode != Mode::Subreaper {
            let _ = kill_process_group(self.root, signal);
        }
        for &id in &others {
            let _ = kill_process(id, signal);
        }
        others
    }

    /// Stops every process, until SIGCONT.
    pub(super) fn pause(&mut self) {
        let mut stopped = HashSet::new();
        for _ in 0..PAUSE_ROUNDS {
            let known = stopped.len();
            stopped.extend(self.signal(Signal::STOP));
            if stopped.len() == known {
                break;
            }
        }
    }

    /// Collects the supervisor's children that have ended, without waiting.
    pub(super) fn reap(&mut self) {
        let root = self.root.as_raw_pid();
        let whom = if self.mode == Mode::Subreaper { -1 } else { root };
        while self.has_children {
            // SAFETY: all zeros is a valid `rusage`, and the call writes only to the two locals.
            let (id, status, usage) = unsafe {
                let (mut status, mut usage) = (0, mem::zeroed::<libc::rusage>());
                (libc::wait4(whom, &mut status, libc::WNOHANG, &mut usage), status, usage)
            };
            if id == 0 {
                return;
            } else if id < 0 {
                // A host that reaps every child of its own may have taken the program's status.
                self.end.get_or_insert(Cause::Signalled(libc::SIGKILL));
                self.has_children = false;
                return;
            }
            self.add_usage(&usage);
            if id == root && self.end.is_none() {
                let status = ExitStatus::from_raw(status);
                let signalled = Cause::Signalled(status.signal().unwrap_or(0));
                self.end = Some(status.code().map_or(signalled, Cause::Exited));
                self.has_children = self.mode == Mode::Subreaper;
            }
        }
    }

    /// Whether no process was left at the last `reap`.
    pub(super) fn is_gone(&mut self) -> bool {
        !self.has_children && (self.mode == Mode::Subreaper || self.tracker.members().is_empty())
    }

    fn add_usage(&mut self, usage: &libc::rusage) {
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        let peak = usage.ru_maxrss as u64 * platform::MAXRSS_UNIT;
        if self.method == Method::Fork && self.mode != Mode::Thread
            || !platform::may_be_inherited_peak(peak)
        {
            self.largest_bytes = self.largest_bytes.max(peak);
        }
        let touched = usage.ru_minflt as u64 * rustix::param::page_size() as u64;
        self.touched_bytes = self.touched_bytes.max(touched.min(peak));
    }
}
