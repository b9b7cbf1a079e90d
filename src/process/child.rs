//! The caller's handle on a running program. The program's process tree never outlives the handle.

use std::io::{self, Write};
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::platform;
use super::pool::Supervisor;
use super::protocol::{Reply, Request};
use super::types::{Cause, Exit, Launch, Usage};

/// How often [`Child::wait`] asks whether to give up.
const GIVE_UP_INTERVAL: Duration = Duration::from_millis(20);

/// A running program. Dropping it ends its whole tree.
pub(crate) struct Child {
    /// None once the program has ended.
    pub(super) supervisor: Option<Supervisor>,
    /// The program's id, which is also that of its process group.
    pub(super) id: Option<Pid>,
    pub(super) started: Instant,
    /// How it ended. The initial value is reported if the supervisor dies without a report.
    exit: Exit,
}

impl Child {
    /// Fails as `Command::spawn` does, or if the input cannot be opened.
    pub(crate) fn spawn(launch: &Launch) -> io::Result<Self> {
        Self::once_started(Supervisor::acquire(&Request::launch(launch))?)
    }

    /// Waits until `supervisor`, which has been sent a launch, has started the program.
    pub(super) fn once_started(supervisor: Supervisor) -> io::Result<Self> {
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
        let exit =
            Exit { cause, output: Vec::new(), errors: Vec::new(), usage, progress: Vec::new() };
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
                    // A supervisor is reused only if its tree is gone, or a leftover process would
                    // count against the next program.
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
        let Exit { cause, usage, output, errors, progress } = &mut self.exit;
        let (output, errors) = (std::mem::take(output), std::mem::take(errors));
        Some(Exit {
            cause: *cause,
            output,
            errors,
            usage: *usage,
            progress: std::mem::take(progress),
        })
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

    /// Readable when [`Self::poll`] has something to do. None once the program has ended.
    pub(super) fn as_fd(&self) -> Option<BorrowedFd<'_>> {
        self.supervisor.as_ref().map(Supervisor::as_fd)
    }

    pub(super) fn request(&self, request: &Request) {
        if let Some(supervisor) = &self.supervisor {
            supervisor.resume();
            // Sending fails only if the supervisor has died, which `poll` finds too.
            let _ = supervisor.send(request);
        }
    }

    fn end(&mut self, request: &Request) -> Exit {
        self.request(request);
        self.poll(Duration::MAX).expect("a wait without a limit ends only with the program")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end(&Request::Kill);
    }
}
