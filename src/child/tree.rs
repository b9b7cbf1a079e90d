//! A program and all that it has started: signalling them, reaping them and adding up their usage.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, PipeWriter};
use std::mem;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{
    Pid, Signal, getpgid, kill_process, kill_process_group, test_kill_process_group,
};

use super::{Cause, Launch, procfs};

/// How many times to look again for members that were forked while the others were being stopped.
const FREEZING_ROUNDS: usize = 16;

/// Which processes a keeper can find.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// The keeper is a process that adopts orphans, so the tree is exactly its descendants.
    Descendants,
    /// The keeper is a thread, and knows only the program's process group.
    Group,
}

/// How a program is started. The system starts its peak memory from the size of what it replaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// By `fork`, which copies only the keeper's few private pages.
    Exact,
    /// By `posix_spawn`, which borrows all of the keeper's, and saves about 0.3 ms.
    Quick,
}

pub(super) struct Tree {
    reach: Reach,
    /// The program, which leads a process group of its own.
    pub(super) root: Pid,
    /// How the program ended, once it is reaped.
    pub(super) end: Option<Cause>,
    /// Of the members reaped so far, with those that they reaped.
    pub(super) cpu: Duration,
    /// The highest peak of any one of those.
    pub(super) largest_bytes: u64,
}

impl Tree {
    pub(super) fn start(
        launch: &Launch,
        start: Start,
        reach: Reach,
        pipes: [PipeWriter; 2],
    ) -> io::Result<Self> {
        let [output, errors] = pipes;
        let input = launch.input.as_ref().map(File::open).transpose()?;
        let mut command = Command::new(&launch.program);
        command.args(&launch.arguments).envs(launch.environment.iter().cloned()).process_group(0);
        command.stdin(input.map_or_else(Stdio::null, Stdio::from)).stdout(output).stderr(errors);
        if let Some(folder) = &launch.folder {
            command.current_dir(folder);
        }
        let quick = (start == Start::Quick && reach == Reach::Descendants).then(|| command.spawn());
        // Only the slower way hands a script without a `#!` line to the shell.
        let child = quick.and_then(Result::ok).map_or_else(|| fork(&mut command), Ok)?;
        let root = Pid::from_child(&child);
        Ok(Self { reach, root, end: None, cpu: Duration::ZERO, largest_bytes: 0 })
    }

    /// Sends `signal` to each member once, and returns those outside the program's group.
    pub(super) fn signal(&self, signal: Signal) -> Vec<Pid> {
        let mut strays = match self.reach {
            Reach::Descendants => procfs::descendants().iter().map(|member| member.id).collect(),
            Reach::Group => Vec::from_iter(self.end.is_none().then_some(self.root)),
        };
        // The group's number can be given to a stranger only after its last member is reaped.
        let members = strays.len();
        strays.retain(|&id| getpgid(Some(id)) != Ok(self.root));
        if self.end.is_none() || strays.len() < members || self.reach == Reach::Group {
            let _ = kill_process_group(self.root, signal);
        }
        for &id in &strays {
            let _ = kill_process(id, signal);
        }
        strays
    }

    /// Stops every member, until SIGCONT.
    pub(super) fn freeze(&self) {
        let mut frozen = HashSet::new();
        for _ in 0..FREEZING_ROUNDS {
            let known = frozen.len();
            frozen.extend(self.signal(Signal::STOP));
            if frozen.len() == known {
                break;
            }
        }
    }

    /// Collects the members that have ended, without waiting. Returns whether none is left.
    pub(super) fn reap(&mut self) -> bool {
        let whom = if self.reach == Reach::Group { self.root.as_raw_pid() } else { -1 };
        while self.reach == Reach::Descendants || self.end.is_none() {
            // SAFETY: all zeros is a valid `rusage`, and the call writes only to the two locals.
            let (id, status, usage) = unsafe {
                let (mut status, mut usage) = (0, mem::zeroed::<libc::rusage>());
                (libc::wait4(whom, &mut status, libc::WNOHANG, &mut usage), status, usage)
            };
            if id == 0 {
                return false;
            } else if id < 0 {
                // Only a host that reaps every child of its own can have taken the program's status.
                self.end.get_or_insert(Cause::Signalled(libc::SIGKILL));
                break;
            }
            self.charge(&usage);
            if id == self.root.as_raw_pid() && self.end.is_none() {
                let status = ExitStatus::from_raw(status);
                let signalled = Cause::Signalled(status.signal().unwrap_or(0));
                self.end = Some(status.code().map_or(signalled, Cause::Exited));
            }
        }
        self.reach == Reach::Descendants || test_kill_process_group(self.root).is_err()
    }

    fn charge(&mut self, usage: &libc::rusage) {
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1 << 10 };
        self.largest_bytes = self.largest_bytes.max(usage.ru_maxrss as u64 * unit);
    }
}

/// Anything to do before `exec` makes `Command` fork. The request is for when the keeper is killed.
fn fork(command: &mut Command) -> io::Result<Child> {
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    #[cfg(target_os = "linux")]
    unsafe {
        command
            .pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?))
    };
    command.spawn()
}
