//! Runs a program that may hang, swell, flood its output or leave children behind.
//!
//! Each running program has a **keeper**: a small process that starts it, drains its pipes, holds it
//! to its limits and adopts its orphans. So the limits hold while the caller is busy, and the whole
//! tree ends even if this process is killed, since the keeper then finds its socket closed.
//!
//! This file, `pool` and `suspend` are the caller's side. `keeper` and what it imports are the other.

mod capture;
mod keeper;
mod memory;
mod pool;
mod procfs;
mod rebirth;
mod suspend;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod tree;
mod wire;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, io};

use rustix::process::{Pid, Signal, kill_process_group};

use self::pool::Keeper;
pub(crate) use self::pool::dismiss_idle_keepers;
pub(crate) use self::suspend::{is_ignored, suspend, time_suspended};
use self::tree::Start;
use self::wire::Order;

/// Between two looks at whether the caller has given up.
const PATIENCE: Duration = Duration::from_millis(20);

/// What to run, and within which limits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Launch {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) folder: Option<PathBuf>,
    /// Added to this process's own.
    pub(crate) environment: Vec<(OsString, OsString)>,
    /// Standard input; None is `/dev/null`.
    pub(crate) input: Option<PathBuf>,
    /// Of running time. The tree then gets SIGTERM, and SIGKILL 0.1 s later.
    pub(crate) time_limit: Option<Duration>,
    /// Bytes resident in the whole tree, past which it is killed.
    pub(crate) memory_limit: Option<u64>,
}

impl Launch {
    /// With the present folder spelled out, as a keeper's own may be out of date.
    fn in_full(&self) -> Self {
        let here = env::current_dir().ok();
        let from_here = |path: &PathBuf| here.as_ref().map_or(path.clone(), |it| it.join(path));
        Self {
            folder: self.folder.as_ref().map(from_here).or_else(|| here.clone()),
            input: self.input.as_ref().map(from_here),
            ..self.clone()
        }
    }
}

/// How a program ended. Its whole tree has ended by then.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Exit {
    pub(crate) cause: Cause,
    /// Standard output, up to 64 MiB.
    pub(crate) output: Vec<u8>,
    /// Standard error. Of a long one, the first 16 KiB and the last 64 KiB.
    pub(crate) errors: Vec<u8>,
    pub(crate) usage: Usage,
}

impl Exit {
    fn silent(cause: Cause, usage: Usage) -> Self {
        Self { cause, output: Vec::new(), errors: Vec::new(), usage }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Exited(i32),
    Signalled(i32),
    OverTime,
    /// Also if it ended by itself before the excess was seen.
    OverMemory,
    TooMuchOutput,
    Stopped,
}

/// What a whole tree used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// Until the program itself ended, less the time suspended.
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    /// The most that was resident at once.
    pub(crate) peak_bytes: u64,
}

/// A running program. Dropping it ends its whole tree.
pub(crate) struct Child {
    /// None once the program has ended.
    keeper: Option<Keeper>,
    group: Option<Pid>,
    started: Instant,
    /// The answer once the keeper has gone, whether it reported or was killed.
    ended: (Cause, Usage),
}

impl Child {
    /// Fails as `Command::spawn` does, or if the input cannot be opened.
    pub(crate) fn spawn(launch: &Launch) -> io::Result<Self> {
        Self::start(launch, Start::Exact)
    }

    /// For a judge. It starts sooner, but a peak memory below about 4 MB is not told from that.
    pub(crate) fn spawn_quickly(launch: &Launch) -> io::Result<Self> {
        Self::start(launch, Start::Quick)
    }

    fn start(launch: &Launch, start: Start) -> io::Result<Self> {
        let keeper = Keeper::hire(&Order::Launch(launch.in_full(), start))?;
        let group = match wire::receive_start(keeper.socket()) {
            Ok(Ok(group)) => Some(group),
            Ok(Err(cause)) => {
                keeper.release();
                return Err(cause);
            }
            // The program may have run, so this is an end, which `poll` will find.
            Err(_) => None,
        };
        let ended = (Cause::Signalled(libc::SIGKILL), Usage::default());
        Ok(Self { keeper: Some(keeper), group, started: Instant::now(), ended })
    }

    /// Returns as soon as the program has ended, or None after `wait`. The output is given once.
    pub(crate) fn poll(&mut self, wait: Duration) -> Option<Exit> {
        self.keeper.as_ref().is_none_or(|keeper| keeper.speaks_within(wait)).then(|| self.collect())
    }

    /// What the tree holds now, where that can be found.
    pub(crate) fn resident_bytes(&self) -> Option<u64> {
        self.keeper.as_ref()?.id().map(memory::resident_below)
    }

    /// SIGTERM, and SIGKILL for what is left 0.1 s later.
    pub(crate) fn stop(mut self) -> Exit {
        self.end(&Order::Stop)
    }

    /// Waits for the end, or stops the program once `give_up` says so.
    pub(crate) fn wait(mut self, give_up: impl Fn() -> bool) -> Exit {
        loop {
            if let Some(exit) = self.poll(PATIENCE) {
                return exit;
            } else if give_up() {
                return self.stop();
            }
        }
    }

    fn end(&mut self, order: &Order) -> Exit {
        if let Some(keeper) = &self.keeper {
            keeper.rouse();
            // A keeper that cannot be told is dead, which `collect` finds too.
            let _ = keeper.tell(order);
        }
        self.collect()
    }

    fn collect(&mut self) -> Exit {
        if let Some(keeper) = self.keeper.take() {
            if let Ok((exit, is_tree_gone)) = wire::receive_exit(keeper.socket()) {
                self.ended = (exit.cause, exit.usage);
                // A member that cannot be killed must not be charged to the next program.
                if is_tree_gone {
                    keeper.release();
                }
                return exit;
            }
            // Somebody killed the keeper. The group is all that can still be found.
            self.group.map(|group| kill_process_group(group, Signal::KILL));
            self.ended.1.wall = self.started.elapsed();
        }
        Exit::silent(self.ended.0, self.ended.1)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end(&Order::Kill);
    }
}
