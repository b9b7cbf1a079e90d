//! A solver behind a contest's tester, each with a supervisor of its own.
//!
//! The tester is given a [relay](super::relay) to start. The solver runs from then on, so its
//! exit, time, memory and standard error are its own. The tester's time limit does not run meanwhile.

use std::io;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::capture::abridge;
use super::child::Child;
use super::pool;
use super::protocol::Request;
use super::relay::{Relay, RelayFolder};
use super::types::{Cause, Exit, Launch, Usage};

/// How long a solver that its tester has ended may still write to standard error.
const LAST_LINES_TIME: Duration = Duration::from_millis(50);

/// How a tester ended. Its solver has ended too.
#[derive(Debug)]
pub(crate) struct TesterExit {
    pub(crate) exit: Exit,
    pub(crate) has_started_solver: bool,
    /// The solver outlived it, and so may have failed only because its pipes were closed.
    pub(crate) has_ended_first: bool,
}

/// A running tester. Dropping it ends both trees.
pub(crate) struct Tested<'a> {
    tester: Child,
    tester_exit: Option<Exit>,
    relays: RelayFolder,
    launch: Launch,
    spawn: &'a dyn Fn(&Launch) -> io::Result<Child>,
    /// A tester may start the solver several times.
    solvers: Vec<(Child, Relay)>,
    /// The combined exit of the solvers that have ended.
    exit: Option<Exit>,
    has_ended_first: bool,
}

impl<'a> Tested<'a> {
    /// Makes the command that a tester is to start.
    pub(crate) fn relay() -> io::Result<RelayFolder> {
        let lack = "a tester needs runner::enable_supervisor_processes, and on Linux /proc";
        RelayFolder::new(&pool::helper_executable().ok_or_else(|| io::Error::other(lack))?)
    }

    /// `spawn` is called with `launch` whenever `tester` starts the command of `relays`.
    pub(crate) fn new(
        (tester, relays): (Child, RelayFolder),
        launch: Launch,
        spawn: &'a dyn Fn(&Launch) -> io::Result<Child>,
    ) -> Self {
        let (tester_exit, solvers, exit) = (None, Vec::new(), None);
        Self { tester, tester_exit, relays, launch, spawn, solvers, exit, has_ended_first: false }
    }

    /// Returns whether the tester and the solver have ended within `wait`. Fails if the solver
    /// cannot start.
    pub(crate) fn has_ended(&mut self, wait: Duration) -> io::Result<bool> {
        let began = Instant::now();
        loop {
            let (is_asked, are_killed) = self.wait_for_event(wait.saturating_sub(began.elapsed()));
            let had_solvers = !self.solvers.is_empty();
            for (solver, is_killed) in std::mem::take(&mut self.solvers).into_iter().zip(are_killed)
            {
                self.follow(solver, is_killed);
            }
            if had_solvers && self.solvers.is_empty() {
                self.tester.request(&Request::Hold(false));
            }
            if let Some(Ok((relay, path))) = is_asked.then(|| self.relays.accept()) {
                self.tester.request(&Request::Hold(true));
                let solver = (self.spawn)(&Launch { relay: Some(path), ..self.launch.clone() })?;
                self.solvers.push((solver, relay));
            }
            if self.tester_exit.is_none() {
                self.tester_exit = self.tester.poll(Duration::ZERO);
            }
            let has_ended = self.tester_exit.is_some() && self.solvers.is_empty();
            if has_ended || began.elapsed() >= wait {
                return Ok(has_ended);
            }
        }
    }

    /// The memory that the solver holds now.
    pub(crate) fn resident_bytes(&self) -> Option<u64> {
        self.solvers.iter().map(|(solver, _)| solver.resident_bytes()).sum()
    }

    /// Stops what still runs, and returns the solver's exit and the tester's.
    pub(crate) fn finish(mut self) -> (Exit, TesterExit) {
        for (solver, _relay) in std::mem::take(&mut self.solvers) {
            self.add(solver.stop());
        }
        let (has_started_solver, has_ended_first) = (self.exit.is_some(), self.has_ended_first);
        let (cause, usage) = (Cause::Exited(0), Usage::default());
        let mut solver = self.exit.unwrap_or(Exit {
            cause,
            output: Vec::new(),
            errors: Vec::new(),
            usage,
            progress: Vec::new(),
        });
        let exit = self.tester_exit.unwrap_or_else(|| {
            solver.cause = Cause::Stopped;
            self.tester.stop()
        });
        (solver, TesterExit { exit, has_started_solver, has_ended_first })
    }

    /// Returns whether a new relay asks for a solver, and for each solver whether its relay is dead.
    fn wait_for_event(&self, wait: Duration) -> (bool, Vec<bool>) {
        let relays = self.solvers.iter().map(|(_, relay)| relay.as_fd());
        let children = self.solvers.iter().map(|(solver, _)| solver).chain([&self.tester]);
        let sources =
            [self.relays.as_fd()].into_iter().chain(relays).chain(children.flat_map(Child::as_fd));
        let mut sources: Vec<_> =
            sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let _ = poll(&mut sources, Some(&Timespec::try_from(wait).unwrap_or_default()));
        let mut are_ready = sources.iter().map(|source| !source.revents().is_empty());
        (are_ready.next() == Some(true), are_ready.take(self.solvers.len()).collect())
    }

    /// Records the solver's end, or puts it back among the running ones.
    ///
    /// Testers kill a solver after a wrong answer, and some after its last line. That is no crash.
    fn follow(&mut self, (mut solver, relay): (Child, Relay), is_killed: bool) {
        let age = solver.started.elapsed();
        let mut exit = match solver.poll(Duration::ZERO) {
            Some(exit) => exit,
            None if is_killed => {
                let mut exit = solver.poll(LAST_LINES_TIME).unwrap_or_else(|| solver.stop());
                exit.usage.wall = exit.usage.wall.min(age);
                exit
            }
            None => return self.solvers.push((solver, relay)),
        };
        match relay.finish(exit.cause) {
            Some(has_tester) => self.has_ended_first |= !has_tester && self.exit.is_none(),
            None if exit.cause == Cause::OverMemory => {}
            None if self.launch.time_limit.is_some_and(|limit| exit.usage.wall >= limit) => {}
            None => exit.cause = Cause::Exited(0),
        }
        self.add(exit);
    }

    /// Combines the exits of several starts: the first failure counts, and the longest time.
    fn add(&mut self, new: Exit) {
        let Some(all) = &mut self.exit else { return self.exit = Some(new) };
        if all.cause == Cause::Exited(0) {
            all.cause = new.cause;
        }
        all.errors = abridge(&[&all.errors[..], &new.errors].concat());
        all.usage = Usage {
            wall: all.usage.wall.max(new.usage.wall),
            cpu: all.usage.cpu.max(new.usage.cpu),
            peak_bytes: all.usage.peak_bytes.max(new.usage.peak_bytes),
        };
    }
}
