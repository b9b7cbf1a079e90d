//! The caller's handles on its keepers.
//!
//! Starting a keeper costs more than an instant solver does, so one whose program has ended waits
//! for the next. There are never more keepers than there were programs running at once.

use std::ffi::OsString;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{env, mem, process, thread};

use parking_lot::{Mutex, RwLock};
use rustix::process::{Pid, Signal, kill_process};

use super::tree::Reach;
use super::wire::{self, Order};
use super::{keeper, rebirth};

static IDLE: Mutex<Vec<Keeper>> = Mutex::new(Vec::new());
/// Every keeper's socket. Held for reading to write to one, and for writing to write to all.
static SOCKETS: RwLock<Vec<Weak<UnixStream>>> = RwLock::new(Vec::new());

/// Ends the keepers that wait for work. Call it after a run: it leaves no process behind, and only
/// then does the system count the programs' CPU time as this process's children's.
pub(crate) fn dismiss_idle_keepers() {
    let idle = mem::take(&mut *IDLE.lock());
    idle.iter().for_each(Keeper::hang_up);
}

/// Stops every program, and lets none start, until `meanwhile` returns.
pub(super) fn while_paused(meanwhile: impl FnOnce()) {
    let sockets = SOCKETS.write();
    let tell_all = |order| {
        for socket in sockets.iter().filter_map(Weak::upgrade) {
            let _ = wire::send_order(&socket, &order);
        }
    };
    tell_all(Order::Pause);
    meanwhile();
    tell_all(Order::Resume);
}

/// Dropping it ends the keeper, and waits for that.
pub(super) struct Keeper {
    socket: Arc<UnixStream>,
    /// None for a thread of this process.
    process: Option<process::Child>,
    /// Ours when it was started, which it hands on to its programs.
    environment: Vec<(OsString, OsString)>,
}

impl Keeper {
    /// A keeper that has been given `order`.
    pub(super) fn hire(order: &Order) -> io::Result<Self> {
        let next_idle = || IDLE.lock().pop();
        while let Some(keeper) = next_idle() {
            // It may have been outdated or killed while it waited.
            if env::vars_os().eq(keeper.environment.iter().cloned()) && keeper.tell(order).is_ok() {
                return Ok(keeper);
            }
        }
        let keeper = Self::in_process()?.map_or_else(Self::in_thread, Ok)?;
        keeper.tell(order).map(|()| keeper)
    }

    /// None where this executable cannot be run as a keeper.
    fn in_process() -> io::Result<Option<Self>> {
        let (ours, theirs) = UnixStream::pair()?;
        let Some(process) = rebirth::spawn(theirs)? else { return Ok(None) };
        let keeper = Self::new(ours, Some(process));
        let has_greeted = keeper.socket().read_exact(&mut [0]).is_ok();
        Ok(has_greeted.then_some(keeper))
    }

    /// The same work on a thread, which reaches only the program's process group.
    pub(super) fn in_thread() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let service = keeper::Service::new(theirs, Reach::Group)?;
        thread::Builder::new().name("keeper".into()).spawn(|| service.serve())?;
        Ok(Self::new(ours, None))
    }

    fn new(socket: UnixStream, process: Option<process::Child>) -> Self {
        let socket = Arc::new(socket);
        let mut sockets = SOCKETS.write();
        sockets.retain(|socket| socket.strong_count() > 0);
        sockets.push(Arc::downgrade(&socket));
        Self { socket, process, environment: env::vars_os().collect() }
    }

    /// Lets it wait for another program.
    pub(super) fn release(self) {
        IDLE.lock().push(self);
    }

    pub(super) fn id(&self) -> Option<rustix::process::Pid> {
        self.process.as_ref().map(rustix::process::Pid::from_child)
    }

    pub(super) fn socket(&self) -> &UnixStream {
        &self.socket
    }

    pub(super) fn tell(&self, order: &Order) -> io::Result<()> {
        let _not_paused = SOCKETS.read();
        wire::send_order(&self.socket, order)
    }

    /// Whether it has something to say, or has died, before `wait` is over.
    pub(super) fn speaks_within(&self, wait: Duration) -> bool {
        let since = Instant::now();
        loop {
            let left = wait.saturating_sub(since.elapsed());
            if wire::readable([Some(self.socket.as_fd())], left) == [true] {
                return true;
            } else if since.elapsed() >= wait {
                return false;
            }
        }
    }

    /// Undoes a stray SIGSTOP, before a wait that has no limit.
    pub(super) fn rouse(&self) {
        if let Some(process) = &self.process {
            let _ = kill_process(Pid::from_child(process), Signal::CONT);
        }
    }

    fn hang_up(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.hang_up();
        self.rouse();
        self.process.as_mut().map(process::Child::wait);
    }
}
