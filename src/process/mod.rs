//! Runs a program that may hang, use too much memory, flood its output or leave children behind.
//!
//! Each running program has a **supervisor**, which starts it, drains its pipes and enforces its
//! limits, even while the caller is busy. The invariant: the program's process tree has ended by
//! the time its [`Exit`] is returned, and it also ends when the supervisor's socket closes.
//! `docs/platforms.md` says how far that reaches on each platform.
//!
//! This file, `pool` and `suspend` run in the caller; `supervisor` and `watch` in the supervisor.
//! `platform` lists what `linux` and `macos` each provide, and the rest is portable.

mod capture;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod platform;
mod pool;
mod protocol;
mod sampler;
mod spawn;
mod supervisor;
mod suspend;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod tree;
mod types;
mod watch;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

pub(crate) use self::capture::abridge;
use self::pool::Supervisor;
pub use self::pool::enable_supervisor_processes;
pub(crate) use self::pool::shut_down_idle_supervisors;
use self::protocol::{Reply, Request};
pub(crate) use self::supervisor::is_ignored;
pub(crate) use self::suspend::{suspend, time_suspended};
pub(crate) use self::types::{Cause, Exit, Launch, Usage};

/// How often [`Child::wait`] asks whether to give up.
const GIVE_UP_INTERVAL: Duration = Duration::from_millis(20);

/// A running program. Dropping it ends its whole tree.
pub(crate) struct Child {
    /// None once the program has ended.
    supervisor: Option<Supervisor>,
    /// The program's id, which is also that of its process group.
    id: Option<Pid>,
    started: Instant,
    /// How it ended. The initial value stands if the supervisor dies without a report.
    exit: Exit,
}

impl Child {
    /// Fails as `Command::spawn` does, or if the input cannot be opened.
    pub(crate) fn spawn(launch: &Launch) -> io::Result<Self> {
        Self::once_started(Supervisor::acquire(&Request::launch(launch))?)
    }

    /// Waits until `supervisor`, which has been sent a launch, has started the program.
    fn once_started(supervisor: Supervisor) -> io::Result<Self> {
        let id = match supervisor.receive(Duration::MAX) {
            Ok(Some(Reply::Started(id))) => Pid::from_raw(id),
            Ok(Some(Reply::CannotStart(code))) => {
                supervisor.release();
                return Err(io::Error::from_raw_os_error(code));
            }
            // The supervisor has died. The program may have run, so `poll` reports this as its end.
            _ => None,
        };
        let (cause, usage) = (Cause::Signalled(libc::SIGKILL), Usage::default());
        let exit = Exit { cause, output: Vec::new(), errors: Vec::new(), usage };
        Ok(Self { supervisor: Some(supervisor), id, started: Instant::now(), exit })
    }

    /// Returns as soon as the program has ended, or None after `wait`. The output is given once.
    pub(crate) fn poll(&mut self, wait: Duration) -> Option<Exit> {
        let began = Instant::now();
        while let Some(supervisor) = &self.supervisor {
            match supervisor.receive(wait.saturating_sub(began.elapsed())) {
                Ok(None) => return None,
                Ok(Some(Reply::Echo(bytes))) => {
                    let _ = io::stderr().write_all(&bytes);
                    if began.elapsed() >= wait {
                        return None;
                    }
                }
                Ok(Some(Reply::Ended { exit, is_tree_gone })) => {
                    self.exit = exit;
                    // A process that cannot be killed must not be charged to the next program.
                    if let Some(supervisor) = self.supervisor.take().filter(|_| is_tree_gone) {
                        supervisor.release();
                    }
                }
                _ => {
                    // The supervisor has died, so only the process group can still be found.
                    self.id.map(|group| kill_process_group(group, Signal::KILL));
                    self.exit.usage.wall = self.started.elapsed();
                    self.supervisor = None;
                }
            }
        }
        let Exit { cause, usage, output, errors } = &mut self.exit;
        let (output, errors) = (std::mem::take(output), std::mem::take(errors));
        Some(Exit { cause: *cause, output, errors, usage: *usage })
    }

    /// The memory that the tree holds now. None if it has ended, or changed too fast to be measured.
    pub(crate) fn resident_bytes(&self) -> Option<u64> {
        let members = self.supervisor.as_ref()?.tracker(self.id?).members();
        platform::resident_bytes(&members, 0)
    }

    /// Sends SIGTERM, and SIGKILL to what is left after the launch's `grace`.
    pub(crate) fn stop(mut self) -> Exit {
        self.end(&Request::Stop)
    }

    /// Waits for the end, or stops the program once `give_up` says so.
    pub(crate) fn wait(mut self, give_up: impl Fn() -> bool) -> Exit {
        loop {
            if let Some(exit) = self.poll(GIVE_UP_INTERVAL) {
                return exit;
            } else if give_up() {
                return self.stop();
            }
        }
    }

    fn end(&mut self, request: &Request) -> Exit {
        if let Some(supervisor) = &self.supervisor {
            supervisor.resume();
            // Sending fails only if the supervisor has died, which `poll` finds too.
            let _ = supervisor.send(request);
        }
        self.poll(Duration::MAX).expect("a wait without a limit ends only with the program")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end(&Request::Kill);
    }
}
