//! Starts supervisors, and keeps the idle ones for reuse.
//!
//! Starting a supervisor costs more than an instant solver does, so one whose program has ended
//! waits for the next. There are never more supervisors than there were programs running at once.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{env, mem, thread};

use parking_lot::{Mutex, RwLock};
use rustix::process::{Pid, Signal, getegid, geteuid, getgid, getuid, kill_process};

use super::protocol::{self, Reply, Request};
use super::spawn::Mode;
use super::supervisor::{self, NAME, Service, VERSION};
use super::tree::Tracker;
use super::{platform, relay};

/// The hidden subcommand that makes this executable a supervisor.
const SUBCOMMAND: &str = "__supervise";

/// Whether this executable is known to understand [`SUBCOMMAND`].
static HAS_SUBCOMMAND: AtomicBool = AtomicBool::new(false);
static IDLE: Mutex<Vec<Supervisor>> = Mutex::new(Vec::new());
/// Every supervisor's socket. Locked for reading to send to one, and for writing to send to all.
static SOCKETS: RwLock<Vec<Weak<UnixStream>>> = RwLock::new(Vec::new());

/// Lets the library supervise solvers and judges from separate processes. Call it first in `main`.
///
/// The library then runs your executable again with a hidden argument, and in that copy this
/// function does not return. [`cli_main`](crate::cli_main) calls it itself.
///
/// Without the call, supervisors are threads. Time and memory limits and clean-up still work, but:
/// - if your process is killed, the processes that a solver started keep running;
/// - a daemon that detaches from a solver at once is not found;
/// - programs start more slowly, and a short program's peak memory is only an estimate;
/// - a kind with the key `tester` cannot run.
pub fn enable_supervisor_processes() {
    // A set-user-id host must not run commands for whoever passes the argument.
    if getuid() != geteuid() || getgid() != getegid() {
        return;
    }
    relay::run_if_relay();
    if env::args_os().nth(1).is_some_and(|word| word == SUBCOMMAND) {
        supervisor::run_as_process(platform::adopt_orphans());
    }
    HAS_SUBCOMMAND.store(true, Ordering::Relaxed);
}

/// This executable, if it is known to act as a supervisor and as a relay.
pub(super) fn helper_executable() -> Option<PathBuf> {
    platform::own_executable().filter(|_| HAS_SUBCOMMAND.load(Ordering::Relaxed))
}

/// Ends the supervisors that wait for work. Call it after a run: no process is left behind, the
/// next run sees the environment as it is then, and the system counts the programs' CPU time as
/// that of this process's children.
pub(crate) fn shut_down_idle_supervisors() {
    let idle = mem::take(&mut *IDLE.lock());
    // They all begin to exit before the first is waited for.
    idle.iter().for_each(Supervisor::disconnect);
}

/// Stops every program, and lets none start, until `meanwhile` returns.
pub(super) fn while_paused(meanwhile: impl FnOnce()) {
    let sockets = SOCKETS.write();
    let send_to_all = |request| {
        for socket in sockets.iter().filter_map(Weak::upgrade) {
            let _ = protocol::send(&socket, &request, &[]);
        }
    };
    send_to_all(Request::Pause);
    meanwhile();
    send_to_all(Request::Resume);
}

/// The caller's handle on a supervisor. Dropping it shuts the supervisor down.
pub(super) struct Supervisor {
    socket: Arc<UnixStream>,
    /// None for a thread of this process.
    process: Option<process::Child>,
    adopts_orphans: bool,
}

impl Supervisor {
    /// An idle or new supervisor, to which `request` has been sent.
    pub(super) fn acquire(request: &Request) -> io::Result<Self> {
        let next_idle = || IDLE.lock().pop();
        while let Some(idle) = next_idle() {
            // It may have been killed while it waited.
            if idle.send(request).is_ok() {
                return Ok(idle);
            }
        }
        let process =
            helper_executable().map(|path| Self::start_process(Command::new(path).arg(SUBCOMMAND)));
        let new = process.transpose()?.flatten().map_or_else(Self::start_thread, Ok)?;
        new.send(request).map(|()| new)
    }

    /// None if `command` does not start a supervisor of this version.
    pub(super) fn start_process(command: &mut Command) -> io::Result<Option<Self>> {
        let (ours, theirs) = UnixStream::pair()?;
        // In a process group of its own, it gets none of the signals that are sent to ours.
        command.arg0(NAME).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        let spawned = command.stdin(OwnedFd::from(theirs)).spawn();
        // Close our copy of the supervisor's end of the socket, so that a read shows when the
        // supervisor has died.
        command.stdin(Stdio::null());
        let mut new = match spawned {
            Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                return Ok(None);
            }
            spawned => Self::new(ours, Some(spawned?)),
        };
        let Ok(Some(Reply::Ready { version, adopts_orphans })) = new.receive(Duration::MAX) else {
            return Ok(None);
        };
        new.adopts_orphans = adopts_orphans;
        Ok((version == VERSION).then_some(new))
    }

    pub(super) fn start_thread() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let service = Service::new(theirs, Mode::Thread)?;
        thread::Builder::new().name(NAME.into()).spawn(|| service.serve())?;
        Ok(Self::new(ours, None))
    }

    fn new(socket: UnixStream, process: Option<process::Child>) -> Self {
        let socket = Arc::new(socket);
        let mut sockets = SOCKETS.write();
        sockets.retain(|socket| socket.strong_count() > 0);
        sockets.push(Arc::downgrade(&socket));
        Self { socket, process, adopts_orphans: false }
    }

    /// Returns it to the pool.
    pub(super) fn release(self) {
        IDLE.lock().push(self);
    }

    /// Finds the tree of `program`, which this supervisor is running.
    pub(super) fn tracker(&self, program: Pid) -> Tracker {
        let adopter = self.process.as_ref().filter(|_| self.adopts_orphans);
        Tracker::new(adopter.map(Pid::from_child), program)
    }

    pub(super) fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }

    pub(super) fn send(&self, request: &Request) -> io::Result<()> {
        let _not_paused = SOCKETS.read();
        protocol::send(&self.socket, request, &[])
    }

    /// Its next reply, or None after `wait`. Fails if it has died.
    pub(super) fn receive(&self, wait: Duration) -> io::Result<Option<Reply>> {
        Ok(protocol::receive(&self.socket, wait)?.map(|(mut reply, attachment)| {
            if let Reply::Ended { exit, .. } = &mut reply {
                exit.output = attachment;
            }
            reply
        }))
    }

    /// Undoes a stray SIGSTOP, which would make a wait for the supervisor endless.
    pub(super) fn resume(&self) {
        self.process.as_ref().map(|process| kill_process(Pid::from_child(process), Signal::CONT));
    }

    fn disconnect(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.disconnect();
        self.resume();
        self.process.as_mut().map(process::Child::wait);
    }
}
